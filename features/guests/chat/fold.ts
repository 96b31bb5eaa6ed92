// What a guest sends its model, and what the model answers.

import type { SessionEvent } from '../../../core/events/index.ts';
import { withoutThinking } from '../../../core/session/masks.ts';
import type { Folds } from '../../../core/session/rulebook.ts';
import { type Session, turnOf } from '../../../core/session/state.ts';
import { type Message, originOf, type Part } from '../../../core/types/transcript.ts';
import { chatOf } from '../state.ts';
import { type Chat, type ChatItem, itemsOf, replyKey } from './conversation.ts';
import { passagesAround } from './masking.ts';
import { neutralMessage, neutralTools } from './neutral.ts';
import type { ChatMessage, ChatTools } from './request.ts';

type Reply = Message & { role: 'assistant' };

const REPLIES_AWAITED = 16;

/** A guest drops signed thinking and has only real values, so the model is given back its reply as it wrote it. */
function asWritten(session: Session, echo: Reply): Reply {
  const [chat, { masks }] = [chatOf(session), session];
  const key = replyKey(echo);
  const reply = chat.replies.get(key) ?? chat.restored.get(key);
  if (!reply) return echo;
  chat.replies.delete(key);
  const withGuestsIds = ({ parts }: Reply): Reply => {
    const calls = echo.parts.filter((part) => part.type === 'call');
    const renamed = (part: Part): Part => {
      const call = part.type === 'call' && calls.shift();
      return call ? { ...part, id: call.id, name: call.name } : part;
    };
    return { ...reply, parts: parts.map(renamed) };
  };
  const [real, written] = [withGuestsIds(reply), masks.written.get(reply)];
  if (written) masks.written.set(real, withGuestsIds(written as Reply));
  return real;
}

function toolCalled({ items }: Chat, callId: string): string {
  const isIt = (part: Part) => part.type === 'call' && part.id === callId;
  const partsOf = (real?: ChatItem['real']) => (real && 'parts' in real ? real.parts : []);
  const call = partsOf(items.findLast(({ real }) => partsOf(real).some(isIt))?.real).find(isIt);
  return call?.type === 'call' ? call.name : 'unnamed';
}

function itemOf(session: Session, json: string): ChatItem {
  const given: ChatTools | ChatMessage = JSON.parse(json);
  const bytes = Buffer.byteLength(json);
  if (Array.isArray(given)) return { json, bytes, real: neutralTools(given) };
  const message = neutralMessage(given, (callId) => toolCalled(chatOf(session), callId));
  if (message.role === 'assistant') {
    const real = asWritten(session, message);
    return { json, bytes: Math.max(bytes, Buffer.byteLength(JSON.stringify(real))), real };
  }
  const passages = passagesAround(session, message);
  const real = { ...message, text: passages.map(({ text }) => text).join('') };
  return { json, bytes, real, passages, isSystem: given.role === 'system' || given.role === 'developer' };
}

/** The guest has changed what came before, for which thinking was signed and tokens were counted. */
function startOver(session: Session): void {
  const [chat, { masks }] = [chatOf(session), session];
  chat.lastCount = null;
  for (const item of itemsOf(chat)) {
    if (!('parts' in item.real && item.real.parts.some(({ type }) => type === 'opaque'))) continue;
    const written = masks.written.get(item.real);
    item.real = withoutThinking(item.real);
    item.shown &&= withoutThinking(item.shown as Message);
    if (written) masks.written.set(item.real, withoutThinking(written));
  }
}

export function noteGuestReply(session: Session, { data }: SessionEvent<'agent.model_responded'>, wasMasked: boolean) {
  const [chat, { masks }] = [chatOf(session), session];
  const origin = originOf(data);
  Object.assign(turnOf(session), { failures: 0, retryAfterMs: null });
  chat.lastCount = data.charged ? { origin, items: chat.request.length, tokens: data.charged.tokens } : null;
  const replyWith = (texts: string[] = []): Reply => {
    const parts = data.parts.flatMap((part, index): Part[] => {
      if (part.type === 'call') return [{ ...part, arguments: (texts[index] ?? part.arguments).trim() || '{}' }];
      return part.type === 'opaque' ? [part] : part.text.trim() ? [{ ...part, text: texts[index] ?? part.text }] : [];
    });
    return { role: 'assistant', origin, parts };
  };
  const reply = replyWith();
  chat.lastWritten = wasMasked ? replyWith(data.written) : undefined;
  if (chat.lastWritten) masks.written.set(reply, chat.lastWritten);
  if (reply.parts.some(({ type }) => type !== 'opaque')) chat.replies.set(replyKey(reply), reply);
  if (chat.lastWritten && data.written) {
    const plain = withoutThinking(reply) as Reply;
    masks.written.set(plain, withoutThinking(chat.lastWritten));
    chat.restored.set(replyKey(plain), plain);
  }
  const [oldest = ''] = chat.replies.keys();
  if (chat.replies.size > REPLIES_AWAITED) chat.replies.delete(oldest);
}

export const chatFolds = {
  'agent.guest_prompted'(session, { data: { kept, items, added, settings } }) {
    const chat = chatOf(session);
    for (const json of added) chat.places.set(json, chat.items.push(itemOf(session, json)) - 1);
    const continues = kept === chat.request.length;
    chat.request = [...chat.request.slice(0, kept), ...items];
    chat.settings = settings;
    if (!continues) startOver(session);
  },
} satisfies Partial<Folds>;
