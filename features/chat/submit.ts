// What a request of `useChat` does to the conversation: a message, an edit, a regeneration, or answers.
import type { ApiServices, Party } from '../../api/context.ts';
import { supplyCredentials } from '../../api/credentials.ts';
import { sendMessage } from '../../api/sessions.ts';
import { FROM_API } from '../../core/events/index.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { LATEST } from '../../store/journal.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import { forkSession } from '../forks/fork.ts';
import { takeAnswers } from './answers.ts';
import type { UserMessage } from './blocks.ts';
import type { Branch, Exchange } from './branch.ts';
import type { Place } from './message-writer.ts';
import type { ChatRequest, SentMessage } from './protocol.ts';
import type { Viewer } from './tool-parts.ts';

export interface Chat {
  actor: Party;
  viewer: Viewer;
  first: SessionRef;
  read(atLeast?: number): Promise<Branch>;
}

/** The text of the last message, if that is the user's. */
export function newTextOf({ messages }: ChatRequest, viewer: Viewer): string | undefined {
  const last = messages.at(-1);
  if (last?.role !== 'user') return undefined;
  const max = viewer === 'staff' ? LIMITS.messageChars : LIMITS.customerMessageChars;
  const text = last.parts.map(({ text }) => text).join('\n');
  if (last.parts.every(({ type }) => type === 'text') && /\S/.test(text) && text.length <= max) return text;
  throw new BridleError('invalid_request', `messages: the last may have only text, of 1 to ${max} characters`);
}

const keyOf = (actor: Party, { id }: SentMessage) => digestOf([actor.id, 'chat', id]);

/** A client knows a message by the id that it chose, or by the turn's id if it restored the chat. */
function exchangeOf({ exchanges }: Branch, actor: Party, sent: SentMessage): Exchange | undefined {
  const key = keyOf(actor, sent);
  return exchanges.find(({ message }) => message?.names.some((name) => name === sent.id || name === key));
}

/** Acts on the request, and gives the branch as it then stands, with the place where the answer starts. */
export async function submit(
  services: ApiServices,
  chat: Chat,
  asked: ChatRequest,
): Promise<{ branch: Branch; place: Place }> {
  const { messages: held, messageId } = asked;
  const text = newTextOf(asked, chat.viewer);
  const last = held.at(-1);
  const before = await chat.read();
  const named = held.find(({ id, role }) => id === messageId && role === 'assistant');

  if (!last || text === undefined || (named && asked.trigger !== 'regenerate-message')) {
    const hasAnswered = await takeAnswers(services, chat.actor, before.session, held);
    // A page that polls sends them each time, so they are stored only when work goes on.
    if (asked.credentials && before.status !== 'closed' && (hasAnswered || before.missing.length > 0))
      await supplyCredentials(services, chat.actor, before.session, asked.credentials);
    const branch = await chat.read();
    const target = named ?? (last?.role === 'assistant' ? last : undefined);
    return { branch, place: { replyId: branch.exchanges.at(-1)?.replyId, held, target } };
  }

  const known = exchangeOf(before, chat.actor, last);
  const turnId = known?.message
    ? await takeAgain(services, chat, before, { ...known, message: known.message }, text, asked)
    : await say(services, chat, before, last, text, asked);
  const branch = await chat.read();
  const exchange = branch.exchanges.find(({ message }) => message?.names.includes(turnId ?? ''));
  if (!exchange) throw new BridleError('not_found', 'messages: an edit has taken the last out of this chat');
  return { branch, place: { replyId: exchange.replyId, held } };
}

async function say(
  services: ApiServices,
  { actor, first }: Chat,
  { session }: Branch,
  sent: SentMessage,
  text: string,
  { messages, context, credentials }: ChatRequest,
): Promise<string | undefined> {
  const request = sent.id ? { key: keyOf(actor, sent), digest: digestOf(text) } : undefined;
  await takeAnswers(services, actor, session, messages, { skipsInvalid: true });
  const accepted = await sendMessage(services, { actor, request }, first, { text, context }, credentials);
  // The message must not queue behind a turn that waits for something the user has chosen not to give.
  await services.store.journal.withSession(accepted.session, LATEST, async ({ turn, queue }, append) => {
    const isStuck = queue.some(({ id }) => id === accepted.turnId) && turn?.round.some(({ pause }) => pause);
    if (isStuck && !turn?.stopping)
      await append(FROM_API, { type: 'agent.session.stop_requested', data: { actor: actor.id } });
  });
  return accepted.turnId;
}

type Known = Exchange & { message: UserMessage };

/** Forks if the request is an edit or a regeneration that has yet to happen. */
async function takeAgain(
  services: ApiServices,
  { actor }: Chat,
  branch: Branch,
  known: Known,
  text: string,
  asked: ChatRequest,
): Promise<string | undefined> {
  const { message } = known;
  const key = digestOf([actor.id, 'chat', asked.trigger ?? null, asked.messages.at(-1)?.id ?? null, text]);
  if (!wantsFork(branch, known, text, asked, message.forkKey === key)) return message.turnId;
  if (!message.isOwn) throw new BridleError('invalid_request', 'messages: only your own can be edited or taken again');
  const { context, credentials } = asked;
  const input = text === message.text ? undefined : text;
  const fork = { turnId: message.turnId, input, context, credentials, replace: true };
  return (await forkSession(services, { actor, request: { key, digest: '' } }, branch.session, fork)).turnId;
}

/** `madeIt` says that the message as it stands came from a request just like this one. */
function wantsFork({ exchanges }: Branch, known: Known, text: string, asked: ChatRequest, madeIt: boolean): boolean {
  const { trigger, messageId, messages } = asked;
  const namesMessage = messageId === messages.at(-1)?.id;
  if (trigger === 'regenerate-message') {
    // A reply's id changes with each fork. Without one, a repeat differs from a second try only in coming early.
    if (messageId?.startsWith('reply_turn_')) return messageId === known.replyId;
    return !(madeIt && known.message.isOpen);
  }
  if (text !== known.message.text) return namesMessage || trigger === undefined;
  // The SDK has dropped the messages after it, though the text is the same.
  return namesMessage && !madeIt && known.replyId !== exchanges.at(-1)?.replyId;
}
