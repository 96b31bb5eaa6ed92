import type { Draft } from '../events/index.ts';
import type { Consequences } from '../session/rulebook.ts';
import { manifestOf, type Session, turnOf } from '../session/state.ts';
import { isTier } from '../types/codes.ts';
import { OUTAGE_ERRORS } from '../types/outage.ts';
import { fallBack } from './escalation.ts';
import { choiceOf } from './routing.ts';

/** The event that makes the turn wait out an outage, if its last failure may pass by itself and time is left. */
export function waitFor(session: Session): Draft<'agent.model_waiting'> | undefined {
  const turn = turnOf(session);
  const { lastFailure, outage, judging } = turn;
  // The turn does not wait just to have its message classified.
  if (!lastFailure || !OUTAGE_ERRORS.has(lastFailure.cause) || judging?.question.kind === 'request') return undefined;
  const { tier, model, cause, retryAfterMs } = lastFailure;
  if (!isTier(tier)) return undefined;
  const now = Date.parse(session.updatedAt);
  const { outageMs = 0 } = choiceOf(manifestOf(session).models, turn, tier).retry;
  const until = outage?.until ?? new Date(now + outageMs).toISOString();
  if (now + (retryAfterMs ?? 0) >= Date.parse(until)) return undefined;
  return { type: 'agent.model_waiting', data: { turnId: turn.id, tier, model, cause, until } };
}

export function* startWaiting(session: Session, waiting: Draft): Consequences {
  yield waiting;
  if (!turnOf(session).wasToldOfDelay) yield* fallBack(session, 'delayed');
}
