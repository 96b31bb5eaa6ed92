import type { WorkServices } from '../../feature.ts';
import { startSignaller } from '../../temporal/turns/signaller.ts';
import { startWorker } from '../../temporal/worker.ts';
import { taskQueueOfRuns } from '../temporal.ts';
import { runActivities } from './activities.ts';

/** Runs the workflows of firings, until the function that it gives is called. */
export async function serveRuns(services: WorkServices): Promise<() => Promise<void>> {
  const { temporal, logger, store } = services;
  const options = { taskQueue: taskQueueOfRuns(store), activities: runActivities(services) };
  const worker = await startWorker(temporal, logger, { ...options, workflows: '#schedule-workflows' });
  const signaller = startSignaller(services);
  return async () => void (await Promise.all([worker.stop(), signaller.stop()]));
}
