import type { EventData } from '../events.ts';
import { LIMITS } from '../limits.ts';
import { type Call, manifestOf, nextLabel, type Session, type Turn } from '../state.ts';
import type { Consequences } from './index.ts';

/** Moves the session on wherever that takes no step: ends a turn, starts the next, or closes. */
export function* progress(session: Session): Consequences {
  const { turn } = session;
  if (turn?.stopping) yield* cancelCalls(session, turn);
  const end = turn && endOf(session, turn);
  if (turn && end) yield { type: 'agent.turn.completed', data: { turnId: turn.id, ...end } };
  if (session.turn || session.closed) return;

  const [next] = session.queue;
  if (session.closing) {
    for (const { id } of [...session.queue])
      yield { type: 'agent.turn.completed', data: { turnId: id, outcome: 'stopped' } };
    yield { type: 'agent.session.closed', data: { reason: session.closing } };
  } else if (next && !session.suspended) {
    yield { type: 'agent.turn.started', data: { turnId: next.id, label: nextLabel(session) } };
  }
}

function endOf(session: Session, turn: Turn): Omit<EventData<'agent.turn.completed'>, 'turnId'> | null {
  if (turn.phase === 'ending' || (turn.phase === 'learn' && !turn.reply?.verified)) return { outcome: 'replied' };
  // A turn that has replied is as good as over, so a stop lets it learn.
  if (turn.stopping && turn.phase !== 'tools' && turn.phase !== 'learn') return { outcome: 'stopped' };
  if (turn.phase !== 'model') return null;
  if (turn.refusedRounds >= LIMITS.refusedRoundsInARow) return { outcome: 'failed', failure: 'repeated_refusals' };
  if (turn.modelCalls >= manifestOf(session).maxModelCallsPerTurn) return { outcome: 'failed', failure: 'step_limit' };
  return null;
}

function* cancelCalls(session: Session, turn: Turn): Consequences {
  for (const call of turn.round) {
    if (call.status === 'settled' || mayHaveTakenEffect(session, call)) continue;
    const { id: callId, tool, proposalId } = call;
    if (proposalId) yield { type: 'openclaw.action_withdrawn', data: { proposalId, tool } };
    yield { type: 'agent.tool_cancelled', data: { callId, tool } };
  }
}

/** Such a call outlasts a stop, until its outcome is known or a person has looked into it. */
function mayHaveTakenEffect(session: Session, { status, deadLetterId = '' }: Call): boolean {
  if (status === 'started') return true;
  const letter = session.deadLetters.get(deadLetterId);
  return letter?.reason === 'outcome_unknown';
}
