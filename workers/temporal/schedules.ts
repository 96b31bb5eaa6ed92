import { type Client, ScheduleAlreadyRunning } from '@temporalio/client';
import { errorFields, type Logger } from '../../core/logger.ts';
import type { Store } from '../../store/index.ts';
import { taskQueueOf } from './dispatcher.ts';

const DEADLINE_MS = 5000;

const SCHEDULES = [
  { name: 'consolidation', workflowType: 'consolidation', every: '1 hour', route: '/v1/memories/consolidation' },
  { name: 'audit-upkeep', workflowType: 'auditUpkeep', every: '15 minutes', route: '/v1/audit/upkeep' },
] as const;

/** Creates each schedule unless it exists, so that what an operator has changed in it stays. It never rejects. */
export async function createSchedules(store: Store, temporal: Client, logger: Logger): Promise<void> {
  const created = SCHEDULES.map(({ name, workflowType, every, route }) => {
    const create = () =>
      temporal.schedule.create({
        scheduleId: `bridle-${store.installationId}-${name}`,
        spec: { intervals: [{ every }], jitter: '5 minutes' },
        action: { type: 'startWorkflow', workflowType, taskQueue: taskQueueOf(store, 'operator') },
        policies: { overlap: 'SKIP', catchupWindow: '1 hour' },
      });
    return temporal.withDeadline(Date.now() + DEADLINE_MS, create).catch((error) => {
      if (error instanceof ScheduleAlreadyRunning) return;
      logger.warn(errorFields(error), `Could not schedule ${name}: call POST ${route} instead`);
    });
  });
  await Promise.all(created);
}
