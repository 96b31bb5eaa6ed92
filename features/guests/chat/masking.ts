// A guest's conversation as masked providers are shown it.

import {
  passageOf,
  placeholdersIn,
  type Rewrite,
  rewriteMessage,
  rewritePrompt,
  splicer,
} from '../../../core/prompt/masked-transcript.ts';
import { notePage } from '../../../core/session/masks.ts';
import type { Session } from '../../../core/session/state.ts';
import type { Message } from '../../../core/types/transcript.ts';
import type { Masking } from '../../../privacy/schema.ts';
import type { Passage } from '../../../privacy/segments.ts';
import { chatOf } from '../state.ts';
import { type ChatItem, itemsOf } from './conversation.ts';

type Said = Message & { text: string };

interface Quote {
  told: Said;
  start: number;
  end: number;
}

const LABEL = /\[e\d+\] /g;

const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** As it is, and inside a JSON string, which Python writes in ASCII. */
function formsOf(text: string): Set<string> {
  const quoted = JSON.stringify(text).slice(1, -1);
  return new Set(text ? [text, quoted, quoted.replace(/[\x7f-\uffff]/g, escapeUnit)] : []);
}

/** Of any turn, as a guest sends its whole conversation each time, and not always in the same form. */
function resultsLabelledIn(session: Session, text: string): Said[] {
  const labels = new Set(text.match(LABEL));
  if (labels.size === 0) return [];
  return [...session.calls.values()]
    .flatMap(({ interim, result }) => [interim ?? [], result ?? []].flat())
    .filter((result) => labels.has(result.text.slice(0, result.text.indexOf(' ') + 1)))
    .map((result) => {
      const told = { role: 'tool', callId: '', name: '', text: result.text, isError: result.isError } as const;
      notePage(session, told, result);
      return told;
    });
}

/** Where a message holds what the harness has told the guest, in order. They may overlap. */
function quotesIn(session: Session, { role, text }: Said): Quote[] {
  const { messages } = session;
  const unheard = role === 'user' ? messages.slice(messages.findLastIndex((each) => each.role !== 'user') + 1) : [];
  const quotes: Quote[] = [];
  for (const told of [...(unheard as Said[]), ...resultsLabelledIn(session, text)]) {
    for (const form of formsOf(told.text)) {
      for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length)) {
        quotes.push({ told, start, end: start + form.length });
      }
    }
  }
  return quotes.toSorted((one, other) => one.start - other.start || other.end - one.end);
}

/**
 * A guest wraps what it is told in words of its own, and may put it in a JSON string. Each such text is cut out, as
 * it was told, so that its marked fields and its escapes are known as they are in a native turn.
 */
export function passagesAround(session: Session, message: Said): Passage[] {
  const passages: Passage[] = [];
  const answered = () => placeholdersIn(session, chatOf(session).lastWritten);
  const isResult = message.role === 'tool';
  // What is left of a tool's message may be an error, which has no label to find it by.
  const add = (text: string) =>
    text && passages.push({ text, escaped: isResult, answers: isResult ? answered() : undefined });
  let from = 0;
  for (const { told, start, end } of quotesIn(session, message)) {
    if (start < from) continue;
    add(message.text.slice(from, start));
    passages.push(passageOf(session, told, answered));
    from = end;
  }
  add(message.text.slice(from));
  return passages;
}

function rewriteItem(session: Session, { real, passages }: ChatItem, rewrite: Rewrite): ChatItem['real'] {
  if (Array.isArray(real)) return [...rewritePrompt({ system: '', tools: real }, rewrite).tools];
  if (real.role === 'assistant' || !passages) return rewriteMessage(session, real, rewrite);
  return { ...real, text: passages.map(rewrite).join('') };
}

const unmaskedItems = (session: Session) => new Set(itemsOf(chatOf(session)).filter(({ shown }) => !shown));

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
