import { WorkflowNotFoundError } from '@temporalio/client';
import type { ApiServices } from '../../../api/context.ts';
import { errorFields } from '../../../core/logger.ts';
import { wakeOnCommits } from '../../../store/wake-ups.ts';
import { TURN_ENDED_SIGNAL } from '../contract.ts';
import { dueWaiters, removeWaiter, type Waiter } from './waiters.ts';

const SIGNAL_WITHIN_MS = 5000;
const AT_ONCE = 100;

/** Signals each workflow whose turn has ended. Several processes may signal one twice. */
export function startSignaller({ store, temporal, logger }: Pick<ApiServices, 'store' | 'temporal' | 'logger'>): {
  stop(): Promise<void>;
} {
  const { database, changes } = store;

  async function signal(waiter: Waiter): Promise<void> {
    const workflow = temporal.workflow.getHandle(waiter.workflowId);
    await temporal
      .withDeadline(Date.now() + SIGNAL_WITHIN_MS, () => workflow.signal(TURN_ENDED_SIGNAL))
      .catch((error) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      });
    await removeWaiter(database, waiter);
  }

  async function signalDue(sessionIds: string[] | null, stopping: AbortSignal): Promise<void> {
    for (let isFull = true; isFull && !stopping.aborted; ) {
      const due = await dueWaiters(database, sessionIds, AT_ONCE);
      const signals = due.map(signal);
      await Promise.allSettled(signals);
      await Promise.all(signals);
      isFull = due.length === AT_ONCE;
    }
  }

  return wakeOnCommits(changes, signalDue, (error) =>
    logger.warn(errorFields(error), 'Could not signal the end of a turn; will retry'),
  );
}
