import type { EventData } from '../../core/events/index.ts';
import { fallBack } from '../../core/rules/escalation.ts';
import type { Consequences } from '../../core/rules/index.ts';
import { startWaiting, waitFor } from '../../core/rules/outage.ts';
import { verify } from '../../core/rules/verify.ts';
import { manifestOf, must, nextId, type Session, type Turn } from '../../core/session/state.ts';

/** Judges a run of a guest that has ended. Its calls have all settled, so what it did is known. */
export function* concludeRun(session: Session, turn: Turn): Consequences {
  const ended = turn.guest?.ended;
  if (turn.phase !== 'tools' || !ended) return;
  if (ended.type === 'agent.guest_failed') return yield* afterFailure(session, turn, ended.data);
  yield* verify(session);
}

/** A guest starts again from its last snapshot, which knows nothing of what it has done since. */
function* afterFailure(
  session: Session,
  { id: turnId, tally, guest }: Turn,
  { code, detail }: EventData<'agent.guest_failed'>,
): Consequences {
  if (code === 'iteration_limit') {
    yield* fallBack(session, 'failed');
    return yield { type: 'agent.turn.completed', data: { turnId, outcome: 'failed', failure: 'step_limit' } };
  }
  const { runtime, retry } = must(manifestOf(session).guest, 'guest');
  const hasActed = tally.writes > 0;
  const isTransient = code === 'crashed' || code === 'interrupted';
  if (isTransient && !hasActed && must(guest, 'guest').failedRuns < retry.attempts)
    return yield { type: 'agent.guest_retried', data: { turnId } };
  const waiting = code === 'model_unavailable' && !hasActed && waitFor(session);
  if (waiting) return yield* startWaiting(session, waiting);
  const warning = hasActed ? 'It has written or proposed in this turn, and could do so again if retried. ' : '';
  yield {
    type: 'agent.model_dead_lettered',
    data: {
      deadLetterId: nextId(session, 'letter'),
      reason: hasActed
        ? 'outcome_unknown'
        : isTransient || code === 'model_unavailable'
          ? 'retries_exhausted'
          : 'permanent_failure',
      detail: `${warning}guest/${runtime} (${code}): ${detail}`,
    },
  };
  yield* fallBack(session, 'failed');
}
