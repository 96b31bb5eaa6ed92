// A database restore loses what happened after the backup, so an effect requested before it may already have run.

import type { Call } from '../core/session/call.ts';
import { callOf, type Session } from '../core/session/state.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { Tool, ToolContext } from '../core/types/tool.ts';
import type { Store } from '../store/index.ts';
import { LATEST } from '../store/journal.ts';
import { type Attempt, fault, succeeded } from '../tools/attempt.ts';
import { messageOf } from '../values/text.ts';
import { withinTime } from '../values/time.ts';
import type { Step } from './step.ts';
import type { Job } from './tool-job.ts';

const seqOf = ({ id }: Call) => Number(id.split('_')[1]);

/** The `seq` of the request that led to the call. A turn that reports an outcome goes back to the request for that. */
function requestSeq(session: Session, call: Call): number {
  const turn = call.from === 'client' ? undefined : session.turns.get(call.turnId);
  if (!turn) return seqOf(call);
  return turn.outcomeOf ? requestSeq(session, callOf(session, turn.outcomeOf)) : turn.seq;
}

/** The restores that came after the request for a call. `isRemade` if the call itself came after the restore. */
async function restoresSince(store: Store, ref: SessionRef, atLeast: number, callId: string) {
  const restores = await store.restores.of(ref);
  if (restores.length === 0) return [];
  const { requested, made, identity } = await store.journal.withSession(ref, atLeast, (session) => {
    const call = callOf(session, callId);
    return { requested: requestSeq(session, call), made: seqOf(call), identity: session.identity };
  });
  const { parentSessionId: id, child } = identity;
  const ofParent: { at: number }[] =
    id && child ? await restoresSince(store, { ...ref, id }, LATEST, child.callId) : [];
  return restores
    .filter(({ at, seq }) => requested <= seq || ofParent.some((each) => each.at === at))
    .map(({ at, seq }) => ({ at, isRemade: made > seq }));
}

/** What to record instead of running an effect that a restore may have forgotten. Null if it may run. */
export async function heldByRestore(
  { store, session: ref, seq }: Step,
  { call, spec }: Job,
  { tool, args, context }: { tool: Tool; args: unknown; context: Omit<ToolContext, 'signal'> },
): Promise<Attempt | null> {
  const restores = await restoresSince(store, ref, seq, call.id);
  if (restores.length === 0) return null;
  const reviewedAt = await store.journal.withSession(ref, seq, ({ deadLetters }) => {
    const letters = [...deadLetters.values()];
    return letters.findLast(({ callId, reason }) => callId === call.id && reason === 'outcome_unknown')?.createdAt;
  });
  const open = restores.filter(({ at }) => reviewedAt === undefined || Date.parse(reviewedAt) < at);
  if (open.length === 0) return null;

  const unknown = (more = '') =>
    fault(
      'interrupted',
      `The database was restored from a backup, and this may have run after that backup.${more}`,
      true,
    );
  // `idempotent` and `reconcile` rely on the idempotency key, and a remade call may not have the lost call's key.
  if (open.some(({ isRemade }) => isRemade)) return unknown();
  if (spec.idempotent) return null;
  try {
    const found = await withinTime(spec.timeoutMs, (signal) => tool.reconcile?.(args, { ...context, signal }));
    if (found?.happened === true) return succeeded(tool, found.result);
    return found?.happened === false ? null : unknown();
  } catch (error) {
    return unknown(` Its reconcile failed: ${messageOf(error)}`);
  }
}
