// Limits the length of an MCP session: it is held in memory whole, and a busy one never reaches its idle timeout.

import { FROM_API, HARNESS_ACTOR } from '../../core/events/index.ts';
import { openConflicts } from '../../core/rules/conflicts.ts';
import { countsWithinSession } from '../../core/session/children.ts';
import { pausedBefore } from '../../core/session/outside.ts';
import { manifestOf, type Session } from '../../core/session/state.ts';
import type { Append } from '../../store/journal.ts';
import { BridleError } from '../../values/errors.ts';

/** Whether the session can be replaced without withdrawing a proposal or lifting a limit, a hold or a hand-over. */
function canGiveWay(session: Session): boolean {
  const { background, suspended, escalation } = session;
  const isHeld = background.length > 0 || suspended || escalation !== null || openConflicts(session).length > 0;
  const hasPaused = pausedBefore(session, new Date(Date.now()).toISOString());
  return hasPaused && !isHeld && !manifestOf(session).tools.some(countsWithinSession);
}

/** Closes an open session that has had `calls` calls, if that is safe. Throws if it is not, and it has had twice as many. */
export async function closeIfLong(session: Session, append: Append, calls: number): Promise<void> {
  if (session.closing || session.calls.size < calls) return;
  if (canGiveWay(session)) {
    const data = { actor: HARNESS_ACTOR, reason: 'requested' } as const;
    await append(FROM_API, { type: 'agent.session.close_requested', data });
  } else if (session.calls.size >= 2 * calls) {
    throw new BridleError(
      'too_large',
      `Session ${session.ref.id} is full, at ${2 * calls} calls. A person must close it, or give the URL a new session name`,
    );
  }
}
