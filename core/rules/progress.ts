import { type EventData, HARNESS_ACTOR } from '../events/index.ts';
import type { Call } from '../session/call.ts';
import { owesReport } from '../session/children.ts';
import type { Consequences } from '../session/rulebook.ts';
import { manifestOf, nextLabel, type Session, turnIdOf } from '../session/state.ts';
import type { Turn } from '../session/turn.ts';
import { fallBack } from './escalation.ts';
import { dropCalls, heldByReview, takeCall } from './outside.ts';
import { needsIntent } from './routing.ts';
import { sessionDocument } from './session-document.ts';

/** Moves the session on wherever that takes no step: ends a turn, starts the next, or closes. */
export function* progress(session: Session): Consequences {
  for (const feature of session.rulebook.features) yield* feature.progress?.(session) ?? [];
  if (isChildDone(session)) yield CLOSE_CHILD;
  do yield* endTurn(session);
  while (session.inbox.length > 0 && (yield* takeCall(session)));
  if (session.closing) yield* cancel(session, session.background);
  else yield* reportOutcomes(session);
  if (session.turn || session.closed) return;

  if (isChildDone(session)) yield CLOSE_CHILD;
  const [next] = session.queue;
  if (session.closing) {
    for (const { id } of [...session.queue])
      yield { type: 'agent.turn.completed', data: { turnId: id, outcome: 'stopped' } };
    const atRest = session.background.every(({ status }) => status === 'settled');
    if (!atRest || owesReport(session)) return;
    yield sessionDocument(session);
    yield { type: 'agent.session.closed', data: { reason: session.closing } };
  } else if (next && !session.suspended && !session.escalation) {
    yield {
      type: 'agent.turn.started',
      data: { turnId: next.id, label: nextLabel(session) },
    };
  }
}

const CLOSE_CHILD = {
  type: 'agent.session.close_requested',
  data: { actor: HARNESS_ACTOR, reason: 'requested' },
} as const;

/** A child ends once it has nothing left to do, or nothing left of its share, which no raise adds to. */
function isChildDone(session: Session): boolean {
  const { identity, closing, suspended, budget, turn, lastTurn, queue, background, escalation } = session;
  if (!identity.child || closing) return false;
  if (suspended) return session.suspendReason === 'budget_exhausted' && budget.exhausted?.scope === 'session';
  return lastTurn !== null && !turn && !escalation && queue.length + background.length === 0;
}

function* endTurn(session: Session): Consequences {
  const { turn } = session;
  if (!turn) return;
  yield* dropCalls(session);
  if (turn.stopping) yield* cancel(session, turn.round);
  if (turn.driver.loop || session.identity.drivenBy) {
    yield* cancel(session, heldByReview(session, turn), 'effect_in_review');
    if (!isSettled(turn)) return;
    if (turn.driver.loop && !turn.stopping) yield* turn.driver.loop.conclude(session, turn);
  }
  if (session.turn && needsIntent(session, turn))
    yield { type: 'agent.judge_asked', data: { turnId: turn.id, kind: 'request' } };
  const end = session.turn && endOf(session, turn);
  if (!end) return;
  if (end.outcome === 'failed') yield* fallBack(session, 'failed');
  yield { type: 'agent.turn.completed', data: { turnId: turn.id, ...end } };
}

function endOf(session: Session, turn: Turn): Omit<EventData<'agent.turn.completed'>, 'turnId'> | null {
  const { cutShort } = turn;
  if (turn.phase === 'blocked') return { outcome: 'failed', failure: turn.failure ?? 'guardrail' };
  if (turn.phase === 'ending' || (turn.phase === 'learn' && !teaches(session, turn)))
    return cutShort ? { outcome: 'cut_short', cutShort } : { outcome: 'replied' };
  // A stop does not cut short a turn that has already replied, so LEARN still runs.
  if (turn.stopping && isSettled(turn) && !turn.reply) {
    return { outcome: session.escalation ? 'handed_over' : 'stopped' };
  }
  if (session.identity.drivenBy) return { outcome: 'served' };
  const failure = turn.phase === 'act' && turn.driver.limitReached(session, turn);
  return failure ? { outcome: 'failed', failure, cutShort } : null;
}

const isSettled = ({ round }: Turn) => round.every(({ status }) => status === 'settled');

/** Whether the turn has anything for LEARN. A tool's schema lessons hold even if the reply failed its checks. */
function teaches(session: Session, { reply, calls }: Turn): boolean {
  const hasSchemas = () => calls.some(({ lessons }) => lessons?.some(({ kind }) => kind === 'schema'));
  return manifestOf(session).learns && (reply?.verified === true || hasSchemas());
}

/** The outcome of a call that went on in the background starts a turn of its own. */
function* reportOutcomes(session: Session): Consequences {
  for (const { id: callId } of session.background.filter(({ status }) => status === 'settled')) {
    yield { type: 'agent.outcome_received', data: { turnId: turnIdOf(session.ref, session.turns.size + 1), callId } };
  }
}

function* cancel(session: Session, calls: Call[], reason?: 'effect_in_review'): Consequences {
  for (const call of calls) {
    if (call.status === 'settled' || call.undo || mayHaveTakenEffect(session, call)) continue;
    const { id: callId, tool, proposalId } = call;
    if (proposalId) yield { type: 'openclaw.action_withdrawn', data: { proposalId, tool } };
    yield { type: 'agent.tool_cancelled', data: { callId, tool, reason } };
  }
}

/** Such a call is not cancelled by a stop. It stays open until its outcome is known or a person has resolved it. */
function mayHaveTakenEffect(session: Session, { status, pause, deadLetterId = '' }: Call): boolean {
  // A client may never answer, and no reviewer could find out what it did.
  if (pause?.awaits === 'result') return false;
  return (
    status === 'started' ||
    status === 'delegated' ||
    session.deadLetters.get(deadLetterId)?.reason === 'outcome_unknown'
  );
}
