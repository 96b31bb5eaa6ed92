import type { EventData } from '../events.ts';
import { LIMITS } from '../limits.ts';
import { type Call, manifestOf, nextLabel, type Session, type Turn, turnIdOf } from '../state.ts';
import { fallBack } from './escalation.ts';
import type { Consequences } from './index.ts';
import { intentOf } from './routing.ts';
import { sessionDocument } from './session-document.ts';

/** Moves the session on wherever that takes no step: ends a turn, starts the next, or closes. */
export function* progress(session: Session): Consequences {
  const { turn } = session;
  if (turn?.stopping) yield* cancel(session, turn.round);
  const end = turn && endOf(session, turn);
  if (turn && end) {
    if (end.outcome === 'failed') yield* fallBack(session, 'failed');
    yield { type: 'agent.turn.completed', data: { turnId: turn.id, ...end } };
  }
  if (session.closing) yield* cancel(session, session.background);
  else yield* reportOutcomes(session);
  if (session.turn || session.closed) return;

  const [next] = session.queue;
  if (session.closing) {
    for (const { id } of [...session.queue])
      yield { type: 'agent.turn.completed', data: { turnId: id, outcome: 'stopped' } };
    const atRest = session.background.every(({ status }) => status === 'settled');
    if (!atRest) return;
    yield sessionDocument(session);
    yield { type: 'agent.session.closed', data: { reason: session.closing } };
  } else if (next && !session.suspended && !session.escalation) {
    yield {
      type: 'agent.turn.started',
      data: { turnId: next.id, label: nextLabel(session), intent: next.outcomeOf ? 'chat' : intentOf(next.input) },
    };
  }
}

function endOf(session: Session, turn: Turn): Omit<EventData<'agent.turn.completed'>, 'turnId'> | null {
  if (turn.phase === 'blocked') return { outcome: 'failed', failure: 'guardrail' };
  if (turn.phase === 'ending' || (turn.phase === 'learn' && !teaches(session, turn))) return { outcome: 'replied' };
  // A turn that has replied is as good as over, so a stop lets it learn.
  if (turn.stopping && turn.phase !== 'tools' && turn.phase !== 'learn') {
    return { outcome: session.escalation ? 'handed_over' : 'stopped' };
  }
  if (turn.phase !== 'model') return null;
  if (turn.refusedRounds >= LIMITS.refusedRoundsInARow) return { outcome: 'failed', failure: 'repeated_refusals' };
  if (turn.modelCalls >= manifestOf(session).budgets.modelCalls) return { outcome: 'failed', failure: 'step_limit' };
  return null;
}

/** What a tool said of its own schemas holds even if the reply did not. */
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

function* cancel(session: Session, calls: Call[]): Consequences {
  for (const call of calls) {
    if (call.status === 'settled' || call.undo || mayHaveTakenEffect(session, call)) continue;
    const { id: callId, tool, proposalId } = call;
    if (proposalId) yield { type: 'openclaw.action_withdrawn', data: { proposalId, tool } };
    yield { type: 'agent.tool_cancelled', data: { callId, tool } };
  }
}

/** Such a call outlasts a stop, until its outcome is known or a person has looked into it. */
function mayHaveTakenEffect(session: Session, { status, deadLetterId = '' }: Call): boolean {
  return status === 'started' || session.deadLetters.get(deadLetterId)?.reason === 'outcome_unknown';
}
