// A guest's conversation as masked providers are shown it.
import { type ChatItem, itemsOf } from '../chat/conversation.ts';
import { notePage } from '../fold/privacy.ts';
import { answerTo } from '../outside.ts';
import { type Session, turnOf } from '../state.ts';
import type { Message } from '../transcript.ts';
import type { Masking } from './schema.ts';
import {
  type Passage,
  passageOf,
  placeholdersIn,
  type Rewrite,
  rewriteMessage,
  rewritePrompt,
  splicer,
} from './transcript.ts';

type Said = Message & { text: string };

/** What the harness has told the guest, and that a new message of this role may therefore quote. */
function toldIn(session: Session, { role, text }: Said): Said[] {
  const { messages } = session;
  if (role === 'user') return messages.slice(messages.findLastIndex((each) => each.role !== 'user') + 1) as Said[];
  const label = /\[e\d+\] /.exec(text)?.[0];
  if (!label) return [];
  return turnOf(session).calls.flatMap((call) => {
    const result = answerTo(call);
    if (!result?.text.startsWith(label)) return [];
    const told = { role: 'tool', callId: '', name: '', text: result.text, isError: result.isError } as const;
    notePage(session, told, result);
    return told;
  });
}

/**
 * A guest wraps what it is told in words of its own, and may put it in a JSON string. Each such text is cut out, as
 * it was told, so that its marked fields and its escapes are known as they are in a native turn.
 */
export function passagesAround(session: Session, message: Said): Passage[] {
  const passages: Passage[] = [];
  const answered = () => placeholdersIn(session, session.chat.lastWritten);
  const isResult = message.role === 'tool';
  // What is left of a tool's message may be an error, which has no label to find it by.
  const add = (text: string) =>
    text && passages.push({ text, escaped: isResult, answers: isResult ? answered() : undefined });
  let rest = message.text;
  for (const told of toldIn(session, message)) {
    const quoted = rest.includes(told.text) ? told.text : JSON.stringify(told.text).slice(1, -1);
    const at = rest.indexOf(quoted);
    if (at < 0) continue;
    add(rest.slice(0, at));
    passages.push(passageOf(session, told, answered));
    rest = rest.slice(at + quoted.length);
  }
  add(rest);
  return passages;
}

function rewriteItem(session: Session, { real, passages }: ChatItem, rewrite: Rewrite): ChatItem['real'] {
  if (Array.isArray(real)) return [...rewritePrompt({ system: '', tools: real }, rewrite).tools];
  if (real.role === 'assistant' || !passages) return rewriteMessage(session, real, rewrite);
  return { ...real, text: passages.map(rewrite).join('') };
}

const unmaskedItems = ({ chat }: Session) => new Set(itemsOf(chat).filter(({ shown }) => !shown));

/** The texts of the latest request that have yet to be masked, in the order by which a `Masking` numbers them. */
export function unmaskedChat(session: Session): Passage[] {
  const passages: Passage[] = [];
  for (const item of unmaskedItems(session)) rewriteItem(session, item, (passage) => String(passages.push(passage)));
  return passages;
}

export function maskChat(session: Session, masking: Masking): void {
  const splice = splicer(masking.spans);
  session.masks.dictionary.add(masking);
  for (const item of unmaskedItems(session)) {
    item.shown = rewriteItem(session, item, splice);
    item.bytes = Math.max(item.bytes, Buffer.byteLength(JSON.stringify(item.shown)));
    item.passages = undefined;
  }
}
