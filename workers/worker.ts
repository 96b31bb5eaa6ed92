import { setMaxListeners } from 'node:events';
import { createRequire } from 'node:module';
import { type NativeConnection, Worker } from '@temporalio/worker';
import { createActivities } from '../activities/index.ts';
import type { Services } from '../activities/step.ts';
import type { Audience } from '../core/identity.ts';
import { errorFields } from '../core/logger.ts';
import { taskQueueOf } from './dispatcher.ts';

/** The build bundles the workflow, so that starting a worker does not have to. */
export const workflowBundle = () => ({ codePath: createRequire(import.meta.url).resolve('#workflow-bundle') });

/** Runs the workflows and steps of one audience. Stopping hands back model calls and reads, and waits for effects. */
export async function startWorker(
  services: Services,
  temporal: { connection: NativeConnection; namespace: string },
  audience: Audience,
): Promise<{ stop(): Promise<void> }> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const worker = await Worker.create({
    ...temporal,
    taskQueue: taskQueueOf(services.store, audience),
    workflowBundle: workflowBundle(),
    activities: createActivities(services, stopping.signal),
    // Steps mostly wait for a model or a tool.
    maxConcurrentActivityTaskExecutions: 1000,
    maxConcurrentLocalActivityExecutions: 1000,
    // A local activity holds its workflow task for as long as it runs.
    maxConcurrentWorkflowTaskExecutions: 500,
    maxCachedWorkflows: 2000,
    // How long a session waits for a worker that has died before another takes over.
    stickyQueueScheduleToStartTimeout: '2s',
    maxHeartbeatThrottleInterval: '3s',
  });
  const running = worker.run().catch((error) => services.logger.error(errorFields(error), 'The worker has failed'));
  return {
    async stop() {
      if (worker.getState() === 'RUNNING') worker.shutdown();
      stopping.abort();
      await running;
    },
  };
}
