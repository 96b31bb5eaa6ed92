import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import type { ApiServices } from '../../../api/context.ts';
import { errorFields } from '../../../core/logger.ts';
import { EVERY_SESSION } from '../../../store/changes.ts';
import { TURN_ENDED_SIGNAL } from '../contract.ts';
import { dueWaiters, removeWaiter, type Waiter } from './waiters.ts';

/** Commits that come within this time cost one query. */
const GATHER_MS = 50;
const RETRY_MS = 1000;
const SIGNAL_WITHIN_MS = 5000;
const AT_ONCE = 100;

/**
 * Signals each workflow whose turn has ended. A commit's notification wakes it, and it looks at all waiters whenever one
 * may have been missed: at start-up, after a lost connection and after an error. Several processes may signal one twice.
 */
export function startSignaller({ store, temporal, logger }: Pick<ApiServices, 'store' | 'temporal' | 'logger'>): {
  stop(): Promise<void>;
} {
  const { database, changes } = store;
  const stopping = new AbortController();
  const changed = new Set<string>();
  let running: Promise<void> | undefined;

  async function signal(waiter: Waiter): Promise<void> {
    const workflow = temporal.workflow.getHandle(waiter.workflowId);
    await temporal
      .withDeadline(Date.now() + SIGNAL_WITHIN_MS, () => workflow.signal(TURN_ENDED_SIGNAL))
      .catch((error) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      });
    await removeWaiter(database, waiter);
  }

  async function signalDue(sessionIds: string[] | null): Promise<void> {
    for (let isFull = true; isFull && !stopping.signal.aborted; ) {
      const due = await dueWaiters(database, sessionIds, AT_ONCE);
      const signals = due.map(signal);
      await Promise.allSettled(signals);
      await Promise.all(signals);
      isFull = due.length === AT_ONCE;
    }
  }

  async function drain(): Promise<void> {
    for (let pauseMs = GATHER_MS; changed.size > 0; ) {
      await sleep(pauseMs, undefined, { signal: stopping.signal }).catch(() => {});
      if (stopping.signal.aborted) return;
      const sessionIds = changed.has(EVERY_SESSION) ? null : [...changed];
      changed.clear();
      try {
        await signalDue(sessionIds);
        pauseMs = GATHER_MS;
      } catch (error) {
        if (!stopping.signal.aborted) logger.warn(errorFields(error), 'Could not signal the end of a turn; will retry');
        changed.add(EVERY_SESSION);
        pauseMs = RETRY_MS;
      }
    }
    running = undefined;
  }

  function wake(sessionId: string): void {
    changed.add(sessionId);
    running ??= drain();
  }

  const unwatch = changes.watch(EVERY_SESSION, (_, sessionId) => sessionId && wake(sessionId));
  changes.onGap(() => wake(EVERY_SESSION));
  wake(EVERY_SESSION);
  return {
    async stop() {
      unwatch();
      stopping.abort();
      await running;
    },
  };
}
