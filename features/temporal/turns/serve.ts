import type { ApiServices } from '../../../api/context.ts';
import type { StartUp } from '../../feature.ts';
import { startWorker } from '../worker.ts';
import { turnActivities } from './activities.ts';
import { startSignaller } from './signaller.ts';

/** A task queue is one more way in, so the processes that serve the API poll it, and its turns pass the same limits. */
export async function serveTaskQueues(services: ApiServices, { defer }: StartUp): Promise<void> {
  defer(startSignaller(services).stop);
  for (const [taskQueue, grant] of Object.entries(services.settings.taskQueues)) {
    const activities = turnActivities(services, { ...grant, taskQueue });
    defer((await startWorker(services.temporal, services.logger, { taskQueue, activities })).stop);
  }
}
