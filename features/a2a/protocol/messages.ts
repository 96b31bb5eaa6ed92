// A2A messages, with Bridle's extension: an intent, citations and a signature, which the protocol has no fields for.
import type { KeyObject } from 'node:crypto';
import { Message, Part, type Role } from '@a2a-js/sdk';
import { FlattenedSign, flattenedVerify } from 'jose';
import { z } from 'zod';
import { canonical } from '../../../values/digest.ts';
import { cleanJson, describeIssues, isJsonObject, type Json } from '../../../values/json.ts';
import { A2A_LIMITS, type Content, content, ExchangeFailure, type Heard } from '../schema.ts';

export const EXTENSION = 'urn:bridle:a2a:signed-messages:v1';

/** Keeps a card's signature, or any other by the same key, from passing for a message's. */
const TYPE = 'a2a-message';

const envelope = z.object({
  intent: content.shape.intent.optional(),
  citations: content.shape.citations.default([]),
  issuedAt: z.iso.datetime({ offset: true }).optional(),
  to: z.string().optional(),
  inReplyTo: z.string().optional(),
  signature: z.string().max(4096).optional(),
});

/** A request is bound to the URL that it is sent to, and a reply to the message that it answers. */
type Binding = { to: string } | { inReplyTo: string };

interface Ids {
  messageId: string;
  contextId?: string;
  taskId?: string;
}

export function partsOf({ text, payload }: Pick<Content, 'text' | 'payload'>): Part[] {
  return [
    ...(text || !payload ? [Part.fromJSON({ text, mediaType: 'text/plain' })] : []),
    ...(payload ? [Part.fromJSON({ data: payload, mediaType: 'application/json' })] : []),
  ];
}

export function messageOf(role: Role, said: Content & Ids, more: object = {}): Message {
  const { messageId, contextId = '', taskId = '', intent, citations } = said;
  const metadata = { [EXTENSION]: { intent, citations, ...more } };
  const parts = partsOf(said);
  return { messageId, contextId, taskId, role, parts, metadata, extensions: [EXTENSION], referenceTaskIds: [] };
}

/** The whole message in its JSON form, less the signature. */
function statementOf(message: Message): string {
  const { signature: _, ...signed } = message.metadata?.[EXTENSION] ?? {};
  return canonical(Message.toJSON({ ...message, metadata: { ...message.metadata, [EXTENSION]: signed } }));
}

/** The signature is a detached JWS. */
export async function signedMessage(
  key: KeyObject,
  role: Role,
  said: Content & Ids,
  binding: Binding & { issuedAt: string },
): Promise<Message> {
  const statement = Buffer.from(statementOf(messageOf(role, said, binding)));
  const jws = await new FlattenedSign(statement).setProtectedHeader({ alg: 'EdDSA', typ: TYPE }).sign(key);
  return messageOf(role, said, { ...binding, signature: `${jws.protected}..${jws.signature}` });
}

const invalid = (detail: string) => new ExchangeFailure('invalid_message', detail);

/** Texts are joined. Several data parts, or one that is no object, become `{ parts }`. Files are refused. */
export function wordsIn(parts: Part[]): Pick<Content, 'text' | 'payload'> {
  if (parts.some(({ content }) => content?.$case !== 'text' && content?.$case !== 'data')) {
    throw invalid('parts: only text and data are taken');
  }
  const text = parts.flatMap(({ content }) => (content?.$case === 'text' ? content.value : [])).join('\n');
  const data = parts.flatMap(({ content }): Json[] => (content?.$case === 'data' ? [content.value] : []));
  const [only] = data;
  return {
    text,
    payload: data.length === 0 ? undefined : data.length === 1 && isJsonObject(only) ? only : { parts: data },
  };
}

export interface Trust {
  /** The sender's. It is asked for only if the message is signed. */
  key(): Promise<KeyObject | undefined>;
  required: boolean;
}

/** Throws an `ExchangeFailure` unless the message is well formed, and as well signed as `trust` asks. */
export async function openMessage(message: Message, trust: Trust, binding: Binding): Promise<Heard> {
  const sealed = envelope.safeParse(message.metadata?.[EXTENSION] ?? {});
  if (!sealed.success) throw invalid(`metadata.${EXTENSION}: ${describeIssues(sealed.error.issues)}`);
  const { intent = 'to' in binding ? 'request' : 'response', citations, signature } = sealed.data;
  const said = content.safeParse({ intent, citations, ...wordsIn(message.parts) });
  if (!said.success) throw invalid(describeIssues(said.error.issues));
  const heard = cleanJson({ ...said.data, messageId: message.messageId });

  const key = signature === undefined ? undefined : await trust.key();
  if (!key || signature === undefined) {
    const lack = signature === undefined ? `it has no signature under ${EXTENSION}` : 'no key is known for its sender';
    if (trust.required) throw new ExchangeFailure('signature_required', `The message must be signed, and ${lack}.`);
    return { ...heard, signing: signature === undefined ? 'unsigned' : 'unverified' };
  }
  const statement = statementOf(message);
  if (!(await holds(signature, statement, key))) {
    throw new ExchangeFailure('bad_signature', "The message's signature is not its sender's, or does not cover it.");
  }
  const stale = replayProblem(sealed.data, binding);
  if (stale) throw new ExchangeFailure('replayed', stale);
  return { ...heard, signing: 'verified', statement, signature };
}

async function holds(compact: string, statement: string, key: KeyObject): Promise<boolean> {
  const [header, , signature = ''] = compact.split('.');
  const jws = { protected: header, payload: Buffer.from(statement).toString('base64url'), signature };
  return flattenedVerify(jws, key).then(
    ({ protectedHeader }) => protectedHeader?.typ === TYPE,
    () => false,
  );
}

function replayProblem({ to, inReplyTo, issuedAt = '' }: z.infer<typeof envelope>, binding: Binding): string | null {
  if ('inReplyTo' in binding) return inReplyTo === binding.inReplyTo ? null : 'The reply is to another message.';
  if (to !== binding.to) return `The message was not signed for ${binding.to}.`;
  const isFresh = Math.abs(Date.now() - Date.parse(issuedAt)) <= A2A_LIMITS.clockSkewMs;
  return isFresh ? null : "The message's issuedAt is more than five minutes from now.";
}
