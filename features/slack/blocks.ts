// What Slack is sent. Whatever a person, a model or a tool wrote goes in a `text` element, which Slack never parses.
import type { Button, KnownBlock, ModalView, RichTextBlock, RichTextElement } from '@slack/web-api';
import { z } from 'zod';
import { clip } from '../../values/text.ts';
import type { Card } from './card.ts';
import type { ShownPart } from './masking.ts';

/** What a button or a form decides. */
export const target = z.object({ id: z.string().regex(/^\w+$/), seen: z.string() });
export type Target = z.infer<typeof target>;

export const REASON = 'reason';

const LIMITS = { header: 150, dialog: 300, standing: 600, reason: 3000 };

const plain = (text: string) => ({ type: 'plain_text', text, emoji: false }) as const;
const literal = (text: string, style?: { bold: true }) => ({ type: 'text', text, style }) as const;
const paragraph = (...elements: RichTextElement[]): RichTextBlock => ({
  type: 'rich_text',
  elements: [{ type: 'rich_text_section', elements }],
});

/** A message's `text`, which notifications show, is markup. */
const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const UNPARSED = { parse: 'none', unfurl_links: false, unfurl_media: false } as const;

const nameOf = (tool: string, count: number) => (count > 1 ? `${count.toLocaleString('en')} × ${tool}` : tool);

function partBlock({ title, text }: ShownPart): RichTextBlock {
  const { elements } = paragraph(literal(title, { bold: true }));
  return {
    type: 'rich_text',
    elements: [...elements, { type: 'rich_text_preformatted', elements: [literal(text || ' ')] }],
  };
}

function buttonsOf({ id, seen, tool, pending }: Card, mayApprove: boolean): Button[] {
  const shared = { type: 'button', value: JSON.stringify({ id, seen } satisfies Target) } as const;
  const all = pending > 1 ? ` all ${pending}` : '';
  const question = plain(clip(`Approve ${nameOf(tool, pending)}?`, LIMITS.dialog));
  const confirm = { title: plain('Approve'), text: question, confirm: plain('Approve'), deny: plain('Cancel') };
  const approve: Button = { ...shared, action_id: 'approve', text: plain(`Approve${all}`), style: 'primary', confirm };
  const reject: Button = { ...shared, action_id: 'reject', text: plain(`Reject${all}`), style: 'danger' };
  return mayApprove ? [approve, reject] : [reject];
}

/** With no parts, it only says that something waits. */
export function messageOf(card: Card, parts: ShownPart[], consoleOrigin: string | undefined) {
  const waits = card.pending > 0;
  const binding = parts.filter(({ isBinding }) => isBinding);
  const mayApprove =
    binding.length > 0 && binding.every(({ isCut, isEdit, isMasked }) => !isCut && !(isEdit && isMasked));
  const title = `${nameOf(card.tool, card.size)} ${waits ? 'needs a decision' : 'no longer waits'}`;
  const notes = [
    waits && !mayApprove && 'Its arguments are not all shown here, so approve it in the console. ',
    parts.some(({ isMasked }) => isMasked) && 'Private values are masked. ',
  ];
  const reference: RichTextElement = consoleOrigin
    ? { type: 'link', url: `${consoleOrigin}/console/review/${card.id}`, text: 'Open it in the console' }
    : { type: 'text', text: card.id, style: { code: true } };
  const blocks: KnownBlock[] = [
    { type: 'header', text: plain(clip(title, LIMITS.header)) },
    paragraph(literal(clip(card.standing, LIMITS.standing))),
    ...parts.map(partBlock),
    paragraph(...notes.flatMap((note) => (note ? literal(note) : [])), reference),
    ...(waits ? [{ type: 'actions' as const, elements: buttonsOf(card, mayApprove) }] : []),
  ];
  return { text: escaped(title), blocks, ...UNPARSED };
}

/** For the message's thread. */
export function announcementOf({ tool, pending, overdue }: Card, escalateTo: string[]) {
  const name = escaped(nameOf(tool, pending));
  if (overdue === 'reminded') return { text: `${name} still needs a decision.`, ...UNPARSED };
  const mentions = escalateTo.map((id) => (id.startsWith('S') ? `<!subteam^${id}>` : `<@${id}>`));
  return { text: [`Escalated: ${name} has waited too long for a decision.`, ...mentions].join(' '), ...UNPARSED };
}

/** For the one person who clicked. */
export const noticeOf = (text: string) => ({ text: escaped(text), blocks: [paragraph(literal(text))] });

export const rejectionForm = (about: Target, channel: string): ModalView => ({
  type: 'modal',
  title: plain('Reject'),
  submit: plain('Reject'),
  close: plain('Cancel'),
  private_metadata: JSON.stringify({ ...about, channel }),
  blocks: [
    {
      type: 'input',
      block_id: REASON,
      optional: true,
      label: plain('Reason, which the agent is told'),
      element: { type: 'plain_text_input', action_id: REASON, multiline: true, max_length: LIMITS.reason },
    },
  ],
});
