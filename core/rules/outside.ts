// The inbox: how calls from outside come to be a turn's round. From the gate on, they are calls like any other.
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import type { EventData } from '../events/index.ts';
import type { Call } from '../session/call.ts';
import { openRunOf, pausedBefore } from '../session/outside.ts';
import type { Consequences } from '../session/rulebook.ts';
import { type Session, turnIdOf, turnOf } from '../session/state.ts';
import type { Turn } from '../session/turn.ts';
import { say } from '../wording/index.ts';
import { readCall, refusal } from './arguments.ts';
import { gate } from './gate.ts';
import { isReadyEffect } from './plan.ts';

/** Throws if the session cannot take an outside call now. The caller is waiting, so nothing is queued for a person. */
export function admitOutsideCall(session: Session, { run }: EventData<'agent.call_received'>, at: string): void {
  const { id } = session.ref;
  if (run === undefined ? !session.identity.drivenBy : run !== openRunOf(session))
    throw new BridleError('forbidden', run === undefined ? `Session ${id} takes no calls` : 'This turn is over');
  if (session.suspended) throw new BridleError('not_ready', `Session ${id} is suspended until a person resumes it`);
  if (session.escalation)
    throw new BridleError('not_ready', `Session ${id} has been handed to a person, who has yet to hand it back`);
  if (session.inbox.length >= LIMITS.waitingCalls)
    throw new BridleError('inbox_full', `${LIMITS.waitingCalls} calls are already waiting in this session`);
  const refused = run === undefined && !pausedBefore(session, at) ? (session.lastTurn?.tally.refusedInARow ?? 0) : 0;
  if (refused >= LIMITS.refusedCallsInARow) {
    const pause = `${LIMITS.clientPauseMs / 1000} seconds`;
    throw new BridleError('rate_limited', `${refused} calls in a row were refused, so none is taken for ${pause}`);
  }
}

/** Drops the waiting calls after a stop, a suspension, or the end of the run that made them. */
export function* dropCalls(session: Session): Consequences {
  const { inbox, turn, suspended } = session;
  if (inbox.length === 0) return;
  const isOver = turn?.driver.loop
    ? openRunOf(session) === null || turn.tally.refusedInARow >= LIMITS.refusedCallsInARow
    : turn?.stopping;
  if (isOver || suspended) yield { type: 'agent.calls_dropped', data: { callIds: inbox.map(({ call }) => call.id) } };
}

/**
 * Takes the next waiting call to the gate, and says whether it could. It joins a round that is under way, so that
 * calls made together run together, unless that round is full or under another configuration.
 */
export function* takeCall(session: Session): Consequences<boolean> {
  const [next] = session.inbox;
  if (!next) return false;
  const { call, manifest, check } = next;
  const round = session.turn?.round ?? [];
  const isUnderWay = round.some(({ status }) => status !== 'settled');
  if (isUnderWay && (round.length >= manifest.budgets.callsPerReply || manifest.id !== session.manifest?.id))
    return false;

  if (!session.turn)
    yield { type: 'agent.turn.started', data: { turnId: turnIdOf(session.ref, session.turns.size + 1) } };
  const { id: turnId, proposed } = turnOf(session);
  yield { type: 'agent.call_taken', data: { turnId, callId: call.id } };
  const { name } = call.wire;
  const read = proposed
    ? refusal('awaiting_approval', `A proposal is waiting, which ends this turn. ${say(session, 'endTurn')}`)
    : readCall(session, { name, arguments: next.arguments });
  yield* gate(session, [{ call, name, read, check }]);
  return true;
}

export const hasEffectInReview = ({ background }: Session) =>
  background.some(({ status, spec }) => status === 'dead' && spec?.tier !== 'read');

/** The ready effects that another effect's review holds up. They would run long after their caller had given up. */
export function heldByReview(session: Session, { round }: Turn): Call[] {
  return hasEffectInReview(session) ? round.filter(isReadyEffect) : [];
}
