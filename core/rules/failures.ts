import { LIMITS } from '../../values/limits.ts';
import { clip } from '../../values/text.ts';
import type { Draft, EventData } from '../events/index.ts';
import { compactionCut } from '../prompt/compaction.ts';
import { preparationOf } from '../session/driver.ts';
import type { Consequences } from '../session/rulebook.ts';
import { callOf, manifestOf, must, nextId, type Session, specOf, turnOf } from '../session/state.ts';
import type { ModelTier } from '../types/codes.ts';
import { isTier } from '../types/codes.ts';
import { TRANSIENT_MODEL_ERRORS } from '../types/model.ts';
import { OUTAGE_ERRORS } from '../types/outage.ts';
import { backoffMs } from '../types/retry.ts';
import { originOf } from '../types/transcript.ts';
import { escalate, fallBack } from './escalation.ts';
import { callOfStep } from './plan.ts';
import { withdrawal } from './reports.ts';
import { choiceOf, isPinned, routeOf } from './routing.ts';

/** If a provider asks for a longer pause than this, the call is not retried in the usual way. */
const MAX_RETRY_AFTER_MS = 15 * 60_000;

export function* afterModelFailure(session: Session, failure: EventData<'agent.model_failed'>): Consequences {
  const { tier } = failure;
  if (!isTier(tier)) return yield* preparationOf(session).afterFailure(session, failure);
  const turn = turnOf(session);
  // The model is asked again, without the demand for a call.
  if (failure.code === 'request_rejected' && turn.callForced && !failure.filtered) return;
  const { attempts } = choiceOf(manifestOf(session).models, turn, tier).retry;
  const tooLong =
    failure.code === 'context_too_long' &&
    tier !== 'judge' &&
    (turn.driver.loop !== undefined || compactionCut(session) > 0);
  if (tooLong && !turn.driver.loop && failure.tier !== 'compaction') return;
  const transient =
    (tooLong || TRANSIENT_MODEL_ERRORS.has(failure.code)) && (failure.retryAfterMs ?? 0) <= MAX_RETRY_AFTER_MS;
  const isDown = failure.notSent || (turn.outage !== undefined && OUTAGE_ERRORS.has(failure.code));
  if (transient && turn.failures < attempts && !isDown) return;
  yield* giveUp(session, { ...failure, tier }, transient ? 'retries_exhausted' : 'permanent_failure');
}

export function* afterFederalRefusal(
  session: Session,
  refused: EventData<'agent.federal_mode_routing_refused'>,
): Consequences {
  const { tier } = refused;
  if (!isTier(tier)) return yield* preparationOf(session).afterRefusal(session, refused);
  yield* giveUp(
    session,
    { ...refused, tier, code: 'federal_mode', detail: 'Federal mode does not allow it.' },
    'permanent_failure',
  );
}

type Setback = Pick<EventData<'agent.model_failed'>, 'provider' | 'model' | 'detail' | 'filtered'> & {
  tier: ModelTier;
  code: EventData<'agent.model_fell_back'>['cause'];
};

/** Goes on with the tier's next model. After the last, it waits if the fault may pass, and otherwise asks a person. */
function* giveUp(
  session: Session,
  setback: Setback,
  reason: EventData<'agent.model_dead_lettered'>['reason'],
): Consequences {
  const { tier, code: cause, detail } = setback;
  const from = originOf(setback);
  const next = manifestOf(session).models[tier][(turnOf(session).fallbacks[tier] ?? 0) + 1];
  const isHeldToOne = isPinned(session, tier) && next?.origin !== from;
  if (next && !isHeldToOne)
    return yield { type: 'agent.model_fell_back', data: { tier, from, to: next.origin, cause } };
  const why = `${from} (${cause}): ${detail.replace(`${from}: `, '')}`;
  const {
    id: turnId,
    driver: { loop },
    run,
    judging,
  } = turnOf(session);
  const waiting = !run && cause !== 'federal_mode' && waitFor(session);
  if (waiting) return yield* startWaiting(session, waiting);
  if (setback.filtered && !loop && judging?.question.kind !== 'request') {
    yield withdrawal(session);
    yield* fallBack(session, 'failed');
    return yield { type: 'agent.turn.completed', data: { turnId, outcome: 'failed', failure: 'content_filter' } };
  }
  if (judging) return yield { type: 'agent.judged', data: { turnId, kind: judging.question.kind, detail: why } };
  if (loop && run) return yield loop.abandon(session, { mayPass: reason === 'retries_exhausted', detail: why });
  yield {
    type: 'agent.model_dead_lettered',
    data: { deadLetterId: nextId(session, 'letter'), reason, detail: why },
  };
  yield* fallBack(session, 'failed');
}

export function* afterToolFailure(session: Session, failure: EventData<'agent.tool_failed'>): Consequences {
  const { callId, tool, code, outcomeUnknown, detail } = failure;
  const { idempotent, retry } = specOf(callOf(session, callId));
  // The next attempt gets another credential, or pauses.
  if (code === 'credential' && !outcomeUnknown) return;
  const mayRetry = code !== 'crashed' && (idempotent || !outcomeUnknown);
  if (mayRetry && callOf(session, callId).failures < retry.attempts) return;
  const reason = outcomeUnknown ? 'outcome_unknown' : 'retries_exhausted';
  yield {
    type: 'agent.tool_dead_lettered',
    data: { callId, tool, deadLetterId: nextId(session, 'letter'), reason, detail },
  };
  if (!callOf(session, callId).background) yield* fallBack(session, 'failed');
}

export function* afterLateResult(session: Session, late: EventData<'agent.tool_returned_late'>): Consequences {
  if (!late.unaccounted) return;
  const { args, result } = callOf(session, late.callId);
  const what = result?.isError ? 'took effect after it had been given up' : 'may have run twice';
  const detail = `${late.tool} with ${JSON.stringify(args)} ${what}. An attempt that was thought lost has answered: ${late.text}`;
  yield* escalate(session, 'late_effect', clip(detail, LIMITS.errorDetailChars));
}

export function* afterResolution(session: Session, resolved: EventData<'agent.dead_letter_resolved'>): Consequences {
  const { action, result, reason } = resolved;
  if (action === 'retry') return;
  const letter = must(session.deadLetters.get(resolved.deadLetterId), resolved.deadLetterId);
  if (!letter.callId) {
    const { id: turnId, lastFailure, driver } = turnOf(session);
    // A gateway's content filter may refuse in words that are not recognised, so the turn is withdrawn to be safe.
    if (lastFailure?.cause === 'request_rejected' && !driver.loop) yield withdrawal(session);
    return yield { type: 'agent.turn.completed', data: { turnId, outcome: 'failed', failure: 'model_skipped' } };
  }
  const { id: callId, tool } = callOf(session, letter.callId);
  const doubt = letter.reason === 'outcome_unknown' ? ' It may or may not have taken effect.' : '';
  const text = result ?? `The call failed and a person skipped it.${doubt}${reason ? ` Their note: ${reason}` : ''}`;
  yield {
    type: 'agent.tool_returned',
    data: { callId, tool, ok: action === 'supply', source: 'person', durationMs: 0, text },
  };
}

/** How long a step that failed, and is still due, waits before its next attempt. */
export function retryDelayMs(session: Session, stepId: string): number {
  const call = callOfStep(session, stepId);
  if (call) return backoffMs(specOf(call).retry, call.failures);
  const turn = turnOf(session);
  const tier = turn.judging ? 'judge' : stepId.startsWith('compact') ? 'compaction' : routeOf(turn).tier;
  const backoff = backoffMs(choiceOf(manifestOf(session).models, turn, tier).retry, turn.failures);
  return Math.max(backoff, turn.retryAfterMs ?? 0);
}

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
