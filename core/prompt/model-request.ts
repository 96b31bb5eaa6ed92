// What a model is sent. It follows from the log alone, so an auditor can be shown it again.

import type { Masking } from '../../privacy/schema.ts';
import { LIMITS } from '../../values/limits.ts';
import type { ModelAttemptTerms } from '../session/driver.ts';
import { preparationOf } from '../session/driver.ts';
import { manifestOf, must, type Session, turnOf } from '../session/state.ts';
import { isTier } from '../types/codes.ts';
import type { ModelRequest } from '../types/model.ts';
import type { Message } from '../types/transcript.ts';
import { compactionCut, summaryRequest } from './compaction.ts';
import { judgeRequest } from './judge-request.ts';
import { splicer } from './masked-transcript.ts';
import { wrapCalls } from './undeclared.ts';

/** `session` is as of the attempt's `agent.model_requested`. */
export function requestOf(session: Session, attempt: ModelAttemptTerms): ModelRequest {
  const { tier, bypass, maxOutputTokens } = attempt;
  if (!isTier(tier)) return { ...preparationOf(session).request(session, tier, !bypass), maxOutputTokens };
  if (tier !== 'judge') return turnOf(session).driver.request(session, attempt);
  const request = judgeRequest(session, splicer(bypass ? [] : session.turn?.judging?.spans));
  return { ...request, maxOutputTokens: Math.min(maxOutputTokens ?? Infinity, LIMITS.judgeOutputTokens) };
}

export function transcriptRequest(
  session: Session,
  { tier, bypass, maxOutputTokens, mustCall }: ModelAttemptTerms,
): ModelRequest {
  const { system, offered: tools, maskingNote } = manifestOf(session);
  const messages = bypass ? session.messages : session.masks.shown;
  if (tier === 'compaction') {
    const request = summaryRequest(session, messages.slice(0, compactionCut(session)));
    return { ...request, system: bypass ? request.system : `${request.system}\n\n${maskingNote}`, maxOutputTokens };
  }
  const prompt = bypass ? { system, tools } : must(session.masks.prompt, 'masked prompt');
  return {
    ...prompt,
    messages: wrapCalls(manifestOf(session), messages),
    maxOutputTokens,
    ...(mustCall && { mustCall }),
  };
}

/** What a provider adds around a request, and around each message. */
export const OVERHEAD = { request: 1000, part: 40 };

/** No tokeniser makes more than one token of a byte. */
export function mostTokensOf(message: Message): number {
  if (message.role !== 'assistant') return Buffer.byteLength(message.text) + OVERHEAD.part;
  return message.parts.reduce((sum, part) => sum + Buffer.byteLength(JSON.stringify(part)) + OVERHEAD.part, 0);
}

/** An upper bound on the input tokens. For messages that the model `origin` has already counted, its count is used. */
export function mostInputTokens(session: Session, origin: string, masking: Masking | undefined): number {
  const { judging, driver } = turnOf(session);
  let tokens = judging ? mostOfQuestion(session) : driver.mostInputTokens(session, origin, masking);
  for (const [, start, end, text] of masking?.spans ?? []) tokens += text.length - (end - start);
  return tokens;
}

function mostOfQuestion(session: Session): number {
  const { system, messages } = judgeRequest(session, ({ text }) => text);
  return messages.reduce((sum, each) => sum + mostTokensOf(each), Buffer.byteLength(system) + OVERHEAD.request);
}

export function mostOfTranscript(session: Session, origin: string, masking: Masking | undefined): number {
  const { messages, masks, budget } = session;
  const counted = budget.lastCount?.origin === origin ? budget.lastCount : undefined;
  let tokens = counted?.tokens ?? manifestOf(session).promptBytes + OVERHEAD.request;
  for (let index = counted?.messages ?? 0; index < messages.length; index++) {
    tokens += mostTokensOf((masking && masks.shown[index]) || (messages[index] as Message));
  }
  return tokens;
}
