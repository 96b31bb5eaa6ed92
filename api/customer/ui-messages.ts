// A customer's conversation in the Vercel AI SDK's UI message stream protocol.

import type { SessionRef } from '../../core/types/identity.ts';
import {
  type CustomerMessage,
  type CustomerSession,
  newCustomerMessage,
  type UiChat,
} from '../../resources/customer.ts';
import type { Store } from '../../store/index.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import type { ApiServices, Party } from '../context.ts';
import { sendMessage } from '../sessions.ts';
import type { KeepAlive } from '../stream.ts';
import { followConversation, listMessages } from './conversation.ts';

type Chunk =
  | { type: 'start' | 'finish' }
  | { type: 'text-start' | 'text-end'; id: string; providerMetadata?: { bridle: Pick<CustomerMessage, 'role'> } }
  | { type: 'text-delta'; id: string; delta: string }
  | { type: 'message-metadata'; messageMetadata: { seq: number } }
  | { type: 'data-session'; id: 'session'; data: CustomerSession }
  | KeepAlive;

function textOf({ parts }: UiChat['messages'][number]): string {
  const parsed = newCustomerMessage.safeParse({ text: parts.map(({ text }) => text).join('\n') });
  if (parsed.data?.text && parts.every(({ type }) => type === 'text')) return parsed.data.text;
  throw new BridleError(
    'invalid_request',
    `messages: the last may have only text, of 1 to ${LIMITS.customerMessageChars} characters`,
  );
}

/**
 * Sends the last message if it is the customer's, once for each id. Then gives all that they have been told since the
 * `seq` that their chat has seen, or else since their latest message, until the agent is no longer at work.
 */
export async function answerChat(
  services: ApiServices,
  actor: Party,
  session: SessionRef,
  { messages }: UiChat,
  signal: AbortSignal,
) {
  const { store } = services;
  const last = messages.at(-1);
  if (last?.role === 'user') {
    const text = textOf(last);
    const request = last.id ? { key: digestOf([actor.id, 'chat', last.id]), digest: digestOf(text) } : undefined;
    await sendMessage(services, { actor, request }, session, text);
  }
  const seen = messages.findLast(({ metadata }) => metadata?.seq !== undefined)?.metadata?.seq;
  return chunksAfter(store, session, seen ?? (await latestOwnMessage(store, session)), signal);
}

async function latestOwnMessage(store: Store, session: SessionRef): Promise<number> {
  const { items } = await listMessages(store, session, 0, Number.POSITIVE_INFINITY);
  return items.findLast(({ role }) => role === 'user')?.seq ?? 0;
}

async function* chunksAfter(
  store: Store,
  session: SessionRef,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<Chunk> {
  yield { type: 'start' };
  yield { type: 'message-metadata', messageMetadata: { seq: after } };
  for await (const frame of followConversation(store, session, after, signal)) {
    if (frame.type === 'keep-alive') {
      yield frame;
    } else if (frame.type === 'session') {
      const { status, confirmations, inputs } = frame;
      yield { type: 'data-session', id: 'session', data: { status, confirmations, inputs } };
      if (status !== 'working') return yield { type: 'finish' };
    } else if (frame.role !== 'user') {
      const { seq, role, text } = frame;
      yield { type: 'text-start', id: `${seq}`, providerMetadata: { bridle: { role } } };
      yield { type: 'text-delta', id: `${seq}`, delta: text };
      yield { type: 'text-end', id: `${seq}` };
      yield { type: 'message-metadata', messageMetadata: { seq } };
    }
  }
}
