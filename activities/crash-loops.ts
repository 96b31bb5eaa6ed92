// Limits the attempts of a step that crashes its worker, which would otherwise go on to crash every other worker.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { LATEST } from '../store/journal.ts';
import { LIMITS } from '../values/limits.ts';
import { RetryLater, type Step, whenDue } from './step.ts';
import { suspend } from './suspend.ts';

type Run = () => Promise<StepOutcome>;

/** Temporal does not count a local step's attempt if its worker died. Its rerun is known only by starting late. */
export const LATE_MS = 5000;

const isRetry = (step: Step) => step.seq === LATEST;

export const mayFollowCrash = (step: Step, { updatedAt }: Session) =>
  isRetry(step) || Date.now() - Date.parse(updatedAt) > LATE_MS;

/** Well within what Temporal allows an attempt beyond the step's own timeout. */
const WAIT_IN_LINE_MS = 10_000;

/** The line of suspect steps is shared by the whole process, because a crash takes down every worker in it. */
let endOfLine: Promise<unknown> = Promise.resolve();
/** The step whose turn it is. */
let holder: { key: string; over: AbortController } | undefined;

/** Runs one at a time. A step that would wait too long, or whose worker stops meanwhile, is handed back. */
async function alone(step: Step, run: Run): Promise<StepOutcome> {
  const key = `${step.session.id} ${step.id}`;
  // Temporal has given up on the earlier attempt at this step, which may never end, so it loses its turn.
  if (holder?.key === key) holder.over.abort();
  const ahead = endOfLine;
  const over = new AbortController();
  endOfLine = Promise.all([ahead, once(over.signal, 'abort')]).then(() => {});
  try {
    const signal = AbortSignal.any([step.interrupted, over.signal]);
    const patience = sleep(WAIT_IN_LINE_MS, false, { signal }).catch(() => false);
    const isNext = await Promise.race([ahead.then(() => true), patience]);
    if (!isNext || step.interrupted.aborted || step.hasCrashed?.()) throw new RetryLater('awaiting_lost_steps', 500);
    holder = { key, over };
    step.interrupted.addEventListener('abort', () => over.abort(), { signal: over.signal });
    return await run();
  } finally {
    over.abort();
  }
}

/**
 * Runs `giveUp` in place of `run` once too many attempts in a row have been lost with their worker. Steps that were
 * lost together are retried one at a time, so that the next crash counts only against the step that caused it.
 */
export async function unlessItCrashes(step: Step, run: Run, giveUp: Run): Promise<StepOutcome> {
  const { unendedAttempts } = step.store;
  if (await unendedAttempts.beginFirst(step.session, step.id)) return toItsEnd(step, run);
  return alone(step, async () => {
    const lost = await unendedAttempts.begin(step.session, step.id);
    return toItsEnd(step, lost < LIMITS.lostAttempts ? run : giveUp);
  });
}

async function toItsEnd(step: Step, run: Run): Promise<StepOutcome> {
  // If this fails, the count is one too high until the next attempt ends.
  const end = () => step.store.unendedAttempts.end(step.session, step.id).catch(() => {});
  try {
    const outcome = await run();
    await end();
    return outcome;
  } catch (error) {
    // A step that is handed back after an uncaught exception may have thrown it, so its attempt stays counted.
    if (!step.hasCrashed?.()) await end();
    throw error;
  }
}

/** For a step that runs the user's code and has no dead letter of its own to end in. */
export async function suspendIfItCrashes(step: Step, isLocal: boolean, run: Run): Promise<StepOutcome> {
  const isSuspect = isLocal
    ? await step.store.journal.withSession(step.session, step.seq, (session) => mayFollowCrash(step, session))
    : isRetry(step);
  if (!isSuspect) return run();
  return unlessItCrashes(step, run, () =>
    whenDue(
      step,
      () => {},
      () => suspend(step, 'worker_crashed'),
    ),
  );
}

/** Gives the function that tells whether the worker is stopping after an exception that nothing caught. */
export function watchForCrash(stopping: AbortSignal): () => boolean {
  let threw = false;
  const note = () => {
    threw = true;
  };
  process.on('uncaughtExceptionMonitor', note);
  stopping.addEventListener('abort', () => process.off('uncaughtExceptionMonitor', note));
  return () => threw && stopping.aborted;
}
