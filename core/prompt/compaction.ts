// Keeping a long session inside the model's context window.

import { clip } from '../../values/text.ts';
import { manifestOf, type Session, turnOf } from '../session/state.ts';
import type { ModelRequest } from '../types/model.ts';
import { type Message, textsOf } from '../types/transcript.ts';
import { say } from '../wording/index.ts';

/** Low, because JSON and most other languages take more tokens than English prose. */
const CHARS_PER_TOKEN = 3;

/** Shares of the window. */
const FULL = 0.75;
const KEPT = 0.2;
const WORTH_DROPPING = 0.1;
const SUMMARISED = 0.6;
const SUMMARY = 0.15;

export function tokensIn(text: string): number {
  return Math.ceil(text.length / CHARS_PER_TOKEN);
}

export function tokensOf(message: Message): number {
  return textsOf(message).reduce((sum, text) => sum + tokensIn(text), 0);
}

/** Any of the models may be called next, so the transcript must fit the smallest. */
function windowOf(session: Session): number {
  const { fetch, reason, compaction } = manifestOf(session).models;
  return Math.min(...[...fetch, ...reason, ...compaction].map(({ contextWindow }) => contextWindow));
}

/**
 * How many leading messages to replace with a summary before the next model call, or 0. The cut never parts a call
 * from its result. Under the threshold this takes constant time.
 */
export function compactionCut(session: Session): number {
  const { messages, context } = session;
  const turn = turnOf(session);
  const window = windowOf(session);
  const size = context.tokens + Math.max(context.unaccounted, manifestOf(session).promptTokens);
  if (context.compactedAt === turn.cause || (size < window * FULL && !context.overflowed)) return 0;

  // A provider that refused the request may have a smaller window than the configured one.
  const room = Math.min(window, size);
  let cut = messages.length;
  let kept = 0;
  for (let index = messages.length - 1, tail = 0; index > 0; index--) {
    const message = messages[index] as Message;
    tail += tokensOf(message);
    if (tail > room * KEPT) break;
    if (message.role !== 'tool') [cut, kept] = [index, tail];
  }
  const input = turn.message && messages.lastIndexOf(turn.message) < cut ? tokensOf(turn.message) : 0;
  return context.tokens - kept - input > room * WORTH_DROPPING ? cut : 0;
}

/** Each failed attempt halves what is sent, in case its size was the cause. */
export function summaryRequest(session: Session, messages: Message[]): ModelRequest {
  const chars = (windowOf(session) * SUMMARISED * CHARS_PER_TOKEN) / 2 ** turnOf(session).failures;
  const lines = messages
    // Memories are left out. They can be recalled again, and a copy in a summary would outlive their retraction.
    // So are descriptions of tools, which can be found again.
    .filter((message) => message.role !== 'user' || (message.kind !== 'memories' && message.kind !== 'tools'))
    .map((message) => lineOf(session, message));
  const share = fairShare(lines, chars);
  const record = lines.map((line) => clip(line, share)).join('\n');
  const words = Math.min(Math.floor((windowOf(session) * SUMMARY) / 2), 1500);
  return {
    system: say(session, 'system.compaction'),
    tools: [],
    messages: [{ role: 'user', text: say(session, 'summarise', { record, words }) }],
  };
}

export function boundSummary(session: Session, summary: string): string {
  return clip(summary.trim(), Math.floor(windowOf(session) * SUMMARY * CHARS_PER_TOKEN));
}

function lineOf(session: Session, message: Message): string {
  if (message.role === 'user') return say(session, 'recordOfMessage', { text: message.text });
  if (message.role === 'tool') return say(session, 'recordOfResult', { tool: message.name, text: message.text });
  const said = message.parts.flatMap((part) => {
    if (part.type === 'call') return say(session, 'recordOfCall', { tool: part.name, args: part.arguments });
    return part.type === 'text' ? part.text : [];
  });
  return say(session, 'recordOfReply', { text: said.join(' ') });
}

/** The length to cut lines at so that they fit in `chars` together. Short lines stay whole. */
function fairShare(lines: string[], chars: number): number {
  const lengths = lines.map(({ length }) => length).sort((a, b) => a - b);
  let left = chars;
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return Math.max(share, 2);
    left -= length;
  }
  return Number.POSITIVE_INFINITY;
}
