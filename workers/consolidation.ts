import { type Client, ScheduleAlreadyRunning } from '@temporalio/client';
import { errorFields, type Logger } from '../core/logger.ts';
import type { Store } from '../store/index.ts';
import { taskQueueOf } from './dispatcher.ts';

const DEADLINE_MS = 5000;

/** Creates the schedule unless it exists, so that what an operator has changed in it stays. It never rejects. */
export async function scheduleConsolidation(store: Store, temporal: Client, logger: Logger): Promise<void> {
  const create = () =>
    temporal.schedule.create({
      scheduleId: `bridle-${store.installationId}-consolidation`,
      spec: { intervals: [{ every: '1 hour' }], jitter: '5 minutes' },
      action: { type: 'startWorkflow', workflowType: 'consolidation', taskQueue: taskQueueOf(store, 'operator') },
      policies: { overlap: 'SKIP', catchupWindow: '1 hour' },
    });
  await temporal.withDeadline(Date.now() + DEADLINE_MS, create).catch((error) => {
    if (error instanceof ScheduleAlreadyRunning) return;
    logger.warn(errorFields(error), 'Could not schedule consolidation: call POST /v1/memories/consolidation instead');
  });
}
