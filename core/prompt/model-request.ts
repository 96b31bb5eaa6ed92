// What a model is sent. It follows from the log alone, so an auditor can be shown it again.
import { itemsOf, neutralRequest } from '../../features/guests/chat/conversation.ts';
import { limitOf } from '../../features/guests/chat/request.ts';
import { preprocessorRequest } from '../../features/inputs/state.ts';
import type { Masking } from '../../privacy/schema.ts';
import { LIMITS } from '../../values/limits.ts';
import type { EventData } from '../events/index.ts';
import { manifestOf, must, type Session } from '../session/state.ts';
import { isPreprocessor } from '../types/attachments.ts';
import type { ModelRequest } from '../types/model.ts';
import type { Message } from '../types/transcript.ts';
import { compactionCut, summaryRequest } from './compaction.ts';
import { judgeRequest } from './judge-request.ts';
import { splicer } from './masked-transcript.ts';

type Attempt = Pick<EventData<'agent.model_requested'>, 'tier' | 'bypass' | 'maxOutputTokens' | 'mustCall'>;

/** `session` is as of the attempt's `agent.model_requested`. */
export function requestOf(session: Session, { tier, bypass, maxOutputTokens, mustCall }: Attempt): ModelRequest {
  if (isPreprocessor(tier)) return { ...preprocessorRequest(session, tier, !bypass), maxOutputTokens };
  const { system, offered: tools, maskingNote } = manifestOf(session);
  if (tier === 'judge') {
    const request = judgeRequest(session, splicer(bypass ? [] : session.turn?.judging?.spans));
    return { ...request, maxOutputTokens: Math.min(maxOutputTokens ?? Infinity, LIMITS.judgeOutputTokens) };
  }
  if (session.turn?.guest) {
    const limit = Math.min(maxOutputTokens ?? Infinity, limitOf(session.chat.settings));
    const request = neutralRequest(session.chat, bypass ? undefined : maskingNote);
    return { ...request, maxOutputTokens: Number.isFinite(limit) ? limit : undefined };
  }
  const messages = bypass ? session.messages : session.masks.shown;
  if (tier === 'compaction') {
    const request = summaryRequest(session, messages.slice(0, compactionCut(session)));
    return { ...request, system: bypass ? request.system : `${request.system}\n\n${maskingNote}`, maxOutputTokens };
  }
  const prompt = bypass ? { system, tools } : must(session.masks.prompt, 'masked prompt');
  return { ...prompt, messages: [...messages], maxOutputTokens, ...(mustCall && { mustCall }) };
}

/** What a provider adds around a request, and around each message. */
const OVERHEAD = { request: 1000, part: 40 };

/** No tokeniser makes more than one token of a byte. */
export function mostTokensOf(message: Message): number {
  if (message.role !== 'assistant') return Buffer.byteLength(message.text) + OVERHEAD.part;
  return message.parts.reduce((sum, part) => sum + Buffer.byteLength(JSON.stringify(part)) + OVERHEAD.part, 0);
}

/** An upper bound. Of the messages that `origin` has already counted, its own count is taken. */
export function mostInputTokens(session: Session, origin: string, masking: Masking | undefined): number {
  const { judging, guest } = session.turn ?? {};
  let tokens = judging
    ? mostOfQuestion(session)
    : guest
      ? mostOfChat(session, origin)
      : mostOfTranscript(session, origin, masking);
  for (const [, start, end, text] of masking?.spans ?? []) tokens += text.length - (end - start);
  return tokens;
}

function mostOfQuestion(session: Session): number {
  const { system, messages } = judgeRequest(session, ({ text }) => text);
  return messages.reduce((sum, each) => sum + mostTokensOf(each), Buffer.byteLength(system) + OVERHEAD.request);
}

function mostOfChat({ chat }: Session, origin: string): number {
  const counted = chat.lastCount?.origin === origin ? chat.lastCount : undefined;
  const uncounted = itemsOf(chat).slice(counted?.items);
  const settings = Buffer.byteLength(JSON.stringify(chat.settings));
  return uncounted.reduce(
    (sum, { bytes }) => sum + bytes + OVERHEAD.part,
    settings + (counted?.tokens ?? OVERHEAD.request),
  );
}

function mostOfTranscript(session: Session, origin: string, masking: Masking | undefined): number {
  const { messages, masks, budget } = session;
  const counted = budget.lastCount?.origin === origin ? budget.lastCount : undefined;
  let tokens = counted?.tokens ?? manifestOf(session).promptBytes + OVERHEAD.request;
  for (let index = counted?.messages ?? 0; index < messages.length; index++) {
    tokens += mostTokensOf((masking && masks.shown[index]) || (messages[index] as Message));
  }
  return tokens;
}
