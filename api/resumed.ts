// What became of sessions that a cap had paused, once they were resumed. Only a worker knows what their next call needs.
import { statusOf } from '../core/rules/plan.ts';
import type { Session } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { HeldSession } from '../resources/budgets.ts';
import { exhaustedOf } from '../resources/views.ts';
import { changesTo } from '../store/changes.ts';
import type { Store } from '../store/index.ts';
import { LATEST } from '../store/journal.ts';
import { LIMITS } from '../values/limits.ts';

export interface Resumed {
  ref: SessionRef;
  /** The model calls that it had made by then. */
  steps: number;
}

export const asResumed = ({ ref, budget }: Session): Resumed => ({ ref, steps: budget.spent.steps });

/** Those that a cap pauses again before they have made a call. One that no worker takes up in time is not among them. */
export async function heldAgain(store: Store, resumed: Resumed[]): Promise<HeldSession[]> {
  const timeUp = AbortSignal.timeout(LIMITS.resumeWaitMs);
  const held: HeldSession[] = [];
  for (const { ref, steps } of resumed) {
    const wentOn = ({ budget }: Session) => budget.attempt !== null || budget.spent.steps > steps;
    const hasTried = (session: Session) => wentOn(session) || statusOf(session) !== 'running';
    for await (const _ of changesTo(store.changes, ref.id, timeUp))
      if (await store.journal.withSession(ref, LATEST, hasTried)) break;
    const cap = await store.journal.withSession(ref, LATEST, (session) => !wentOn(session) && exhaustedOf(session));
    if (cap) held.push({ sessionId: ref.id, ...cap });
  }
  return held;
}
