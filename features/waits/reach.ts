import type { Call } from '../../core/session/call.ts';
import { must, type Session } from '../../core/session/state.ts';
import { awaitedEventOf } from '../../core/session/views.ts';
import { LIMITS } from '../../values/limits.ts';
import type { Reach } from './store.ts';

/**
 * Which of the tenant's events a wait may have. A key says that an event is about this work, so it may be as old as the
 * session. One without a key must be of this turn. A customer can have the model name any key, so only the subject counts.
 */
export function reachOf(session: Session, call: Call): Reach {
  const { subject, audience } = session.identity;
  const turn = must(session.turns.get(call.turnId), call.turnId);
  const began = awaitedEventOf(call)?.key === undefined ? turn.receivedAt : session.startedAt;
  const since = Math.max(Date.parse(began) - LIMITS.eventLeadMs, Date.now() - LIMITS.eventKeptMs);
  const isStaff = audience === 'operator' || audience === 'federal';
  return { subjectId: subject?.id, isStaff, since: new Date(since).toISOString() };
}
