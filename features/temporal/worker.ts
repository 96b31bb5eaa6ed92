import { createRequire } from 'node:module';
import type { Client } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { errorFields, type Logger } from '../../core/logger.ts';

export interface RunningWorker {
  stop(): Promise<void>;
}

interface WorkerOptions {
  taskQueue: string;
  activities?: object;
  /** The import that names a bundle of workflows. By default, this feature's. */
  workflows?: `#${string}`;
}

/** Runs workflows on the client's own connection. Without activities, it polls for none. */
export async function startWorker(
  { connection, options: { namespace } }: Client,
  logger: Logger,
  { taskQueue, activities, workflows = '#temporal-workflows' }: WorkerOptions,
): Promise<RunningWorker> {
  if (!(connection instanceof NativeConnection)) throw new TypeError('A worker needs a native connection');
  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue,
    activities,
    workflowBundle: { codePath: createRequire(import.meta.url).resolve(workflows) },
    // Their histories are a few events long, so a cache would save little, and would tie each to a worker that may die.
    maxCachedWorkflows: 0,
  });
  const running = worker
    .run()
    .catch((error) => logger.error({ taskQueue, ...errorFields(error) }, 'A worker has failed'));
  return {
    async stop() {
      if (worker.getState() === 'RUNNING') worker.shutdown();
      await running;
    },
  };
}
