import { BridleError } from '../../../values/errors.ts';

/** Nothing in it is verified: anyone can write any `from`. */
export interface Email {
  from: string;
  fromName?: string;
  to: string[];
  subject: string;
  date?: string;
  messageId?: string;
  /** The `Message-ID` of the first message of its thread. */
  thread?: string;
  text: string;
  /** By lower-case name. Of a repeated header, the topmost, which is the last server's. */
  headers: Record<string, string>;
}

export interface EmailFile {
  name?: string;
  contentType: string;
  content: Uint8Array;
}

export async function parseEmail(content: Uint8Array): Promise<{ email: Email; files: EmailFile[] }> {
  const parsed = await (await import('postal-mime')).default.parse(content);
  const { from, to = [], subject = '', date, messageId, references, inReplyTo, html } = parsed;
  if (!from?.address) throw new BridleError('invalid_request', 'The body is not a MIME message with a From address');
  const htmlAsText = async () => (await import('html-to-text')).convert(html ?? '', { wordwrap: false });
  const email = {
    from: from.address.toLowerCase(),
    fromName: from.name || undefined,
    to: to.flatMap((each) => each.group ?? each).flatMap(({ address }) => address ?? []),
    ...{ subject, date, messageId },
    thread: /<[^<>]+>/.exec(references ?? inReplyTo ?? messageId ?? '')?.[0],
    text: (parsed.text?.trim() || (await htmlAsText())).trim(),
    headers: Object.fromEntries(parsed.headers.toReversed().map(({ key, value }) => [key, value])),
  };
  // Only the first few are kept, and the logos of signatures come first in a message.
  const isInline = ({ disposition }: { disposition: string | null }) => Number(disposition !== 'attachment');
  const files = parsed.attachments
    .toSorted((one, other) => isInline(one) - isInline(other))
    .map(({ filename, mimeType, content }) => ({
      name: filename ?? undefined,
      contentType: mimeType,
      content: new Uint8Array(content as ArrayBuffer),
    }));
  return { email, files };
}
