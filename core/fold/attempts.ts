// Attempts at model calls: what they are routed to, shown, and charged.

import { sha256 } from '../../values/digest.ts';
import type { EventData, EventType, SessionEvent } from '../events/index.ts';
import { fitsText } from '../prompt/text-digest.ts';
import type { Folds } from '../session/rulebook.ts';
import { must, type Session, turnOf } from '../session/state.ts';
import { type Amounts, type CapUse, dayOf, NOTHING, plus, tidy } from '../types/budget.ts';
import { pauseAfterBilledMs, pauseMs } from '../types/outage.ts';
import { originOf } from '../types/transcript.ts';
import { enterPhase } from './phase.ts';

export const alertKey = ({ scope, measure, cap }: CapUse) => `${scope}/${measure}/${cap}`;

/**
 * What an open attempt holds of shared spend. Its step is never given back, so it is not held. Nor is its time, or one
 * long timeout would keep all other sessions waiting.
 */
export const heldBy = ({ data }: SessionEvent<'agent.model_requested'>): Amounts => ({
  ...data.reserved,
  steps: 0,
  timeMs: 0,
});

/** The charge for an attempt whose usage is unknown: its whole reservation, but only the time that has passed. */
export function inFull({ at, data: { reserved } }: SessionEvent<'agent.model_requested'>, now: string): Amounts {
  return { ...reserved, timeMs: Math.min(reserved.timeMs, Math.max(Date.parse(now) - Date.parse(at), 0)) };
}

/** The only way in which a session's cost grows, so that the costs of its events add up to it. */
export function addCost({ usage, budget, seq }: Session, usd: number): void {
  usage.costUsd = tidy(usage.costUsd + usd);
  budget.costs.set(seq, tidy((budget.costs.get(seq) ?? 0) + usd));
}

export function settleAttempt(session: Session, at: string, charged?: Partial<Amounts>): void {
  const { budget } = session;
  const { attempt } = budget;
  if (!attempt) return;
  const charge = { ...inFull(attempt, at), ...charged };
  budget.attempt = null;
  budget.spent = plus(budget.spent, charge);
  if (attempt.data.priced) addCost(session, charge.usd);
  const used = plus(charge, { ...attempt.data.reserved, timeMs: 0 }, -1);
  budget.moves.push({ day: attempt.data.day, used, held: plus(NOTHING, heldBy(attempt), -1) });
}

type Answered = Pick<EventData<'agent.model_failed'>, 'charged' | 'usage' | 'costUsd'>;

/** Settles an attempt that was answered, whether or not the answer is used. */
export function noteAnswer(
  session: Session,
  { type, at, data }: { type: EventType; at: string; data: Answered },
): void {
  const { turn, budget } = session;
  const isCounted = budget.attempt?.data.priced;
  // A try that fails unbilled during an outage counts as no step, or a long wait would use up the cap on steps.
  const isFreeTry = type === 'agent.model_failed' && turn?.outage && data.charged?.tokens === 0;
  settleAttempt(session, at, isFreeTry ? { ...data.charged, steps: 0 } : data.charged);
  if (turn && type !== 'agent.model_failed') turn.outage = undefined;
  if (data.usage === undefined) return;
  const total = session.usage;
  total.modelCalls += 1;
  total.inputTokens += data.usage?.inputTokens ?? 0;
  total.outputTokens += data.usage?.outputTokens ?? 0;
  total.cacheReadTokens += data.usage?.cacheReadTokens ?? 0;
  total.cacheWriteTokens += data.usage?.cacheWriteTokens ?? 0;
  if (isCounted) return;
  if (typeof data.costUsd === 'number') addCost(session, data.costUsd);
  else total.unpricedCalls += 1;
}

/** Records the first version to answer for each tier and each model. `pin: true` holds the session to it. */
export function noteVersion(
  { versions }: Session,
  { data }: SessionEvent<'agent.model_responded' | 'agent.context_compacted'>,
): void {
  for (const key of [data.tier, originOf(data)]) if (!versions.has(key)) versions.set(key, data.version ?? '');
}

export function chargeTool(session: Session, tool: string, charge: Partial<Amounts>): void {
  const { budget, updatedAt } = session;
  budget.byTool.set(tool, plus(budget.byTool.get(tool) ?? NOTHING, charge));
  const { usd, timeMs } = charge;
  budget.spent = plus(budget.spent, { usd, timeMs });
  if (!usd) return;
  addCost(session, usd);
  budget.moves.push({ day: dayOf(new Date(updatedAt)), used: { ...NOTHING, usd }, held: NOTHING });
}

export const attemptFolds = {
  'agent.model_requested'(session, event) {
    const { at, data } = event;
    settleAttempt(session, at);
    session.budget.attempt = event;
    const turn = turnOf(session);
    turn.callForced = data.mustCall;
    const until = new Date(Date.parse(at) + data.reserved.timeMs).toISOString();
    session.budget.moves.push({ day: data.day, used: { ...data.reserved, timeMs: 0 }, held: heldBy(event), until });
    if (!fitsText(session, data)) {
      // The spans do not fit this text. It stays unmasked, and so is searched again before anything more is sent.
      session.unfitRequests.add(event.seq);
      session.masks.dictionary.add(data.masking ?? {});
    } else if (turn.judging) {
      turn.judging.spans = data.masking?.spans;
      session.masks.dictionary.add(data.masking ?? {});
    } else if (!data.bypass) turn.driver.mask(session, data.masking ?? {});
  },

  'agent.model_fell_back'(session, { data: { tier }, seq }) {
    const turn = turnOf(session);
    turn.fallbacks[tier] = (turn.fallbacks[tier] ?? 0) + 1;
    if (turn.judging) enterPhase(turn, 'judge', seq);
    // The run of an external loop goes on, as the same step.
    else enterPhase(turn, 'act', turn.driver.loop ? turn.cause : seq);
  },

  'agent.federal_mode_routing_refused'() {},

  'agent.anonymization_bypassed'(session, { data }) {
    session.bypassed.add(`${originOf(data)} ${data.reason}`);
  },

  'agent.anonymization_unmapped_placeholder'({ masks }, { data }) {
    for (const placeholder of data.placeholders) masks.dictionary.madeUp.add(placeholder);
  },

  'agent.budget_alert'({ budget }, { data }) {
    budget.alerted.add(alertKey(data));
  },

  'agent.budget_exhausted'(session, { data, at }) {
    settleAttempt(session, at);
    session.budget.exhausted = data;
  },

  'agent.budget_raised'({ budget }, { data }) {
    budget.raised = { ...budget.raised, ...data.caps };
  },
} satisfies Partial<Folds>;

export const outageFolds = {
  'agent.model_waiting'(session, { data: { tier, model, cause, until }, at, seq }) {
    const turn = turnOf(session);
    const { isBilled, retryAfterMs } = must(turn.lastFailure, 'failure');
    const { since = at, billedTries: before = 0 } = turn.outage ?? {};
    // Billed tries lengthen the pause, but only those made since the wait began.
    const billedTries = before + Number(isBilled && turn.outage !== undefined);
    const jitter = Number.parseInt(sha256(`${session.ref.id} ${seq}`).slice(0, 4), 16) / 0xffff;
    const pause =
      billedTries > before ? pauseAfterBilledMs(billedTries) : pauseMs(Date.parse(at) - Date.parse(since), jitter);
    const retryAt = Math.min(Date.parse(at) + Math.max(pause, retryAfterMs ?? 0), Date.parse(until));
    turn.outage = { tier, model, cause, since, until, retryAt, billedTries };
    enterPhase(turn, 'waiting', seq);
  },

  'agent.model_resumed'(session, { data: { choice }, seq }) {
    const turn = turnOf(session);
    const outage = must(turn.outage, 'outage');
    turn.fallbacks[outage.tier] = outage.allowed = choice;
    if (turn.judging) enterPhase(turn, 'judge', seq);
    else enterPhase(turn, 'act', seq);
  },
} satisfies Partial<Folds>;
