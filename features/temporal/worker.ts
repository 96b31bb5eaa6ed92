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

async function createWorker(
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

interface SharedWorker {
  /** The activities of each config that uses it, oldest first. */
  users: object[];
  worker: Promise<RunningWorker>;
  stopped?: Promise<void>;
}

const sharedWorkers = new WeakMap<Client, Map<string, SharedWorker>>();

function share(client: Client, logger: Logger, options: WorkerOptions, earlier?: SharedWorker): SharedWorker {
  const { activities: first } = options;
  const users: object[] = [];
  const ofNewest =
    (name: string) =>
    (...given: unknown[]) =>
      Reflect.get(users.at(-1) ?? first ?? {}, name)(...given);
  const activities = first && Object.fromEntries(Object.keys(first).map((name) => [name, ofNewest(name)]));
  const worker = Promise.resolve(earlier?.stopped).then(() => createWorker(client, logger, { ...options, activities }));
  return { users, worker };
}

/**
 * Runs workflows on the client's own connection. Without activities, it polls for none. A connection may have only one
 * worker on a task queue, so a reloaded config takes over that of the last, with its own activities.
 */
export async function startWorker(client: Client, logger: Logger, options: WorkerOptions): Promise<RunningWorker> {
  const byQueue = sharedWorkers.get(client) ?? new Map<string, SharedWorker>();
  const earlier = byQueue.get(options.taskQueue);
  const shared = earlier?.users.length ? earlier : share(client, logger, options, earlier);
  sharedWorkers.set(client, byQueue.set(options.taskQueue, shared));
  const user = { ...options.activities };
  const leave = () => {
    shared.users.splice(0, Number.POSITIVE_INFINITY, ...shared.users.filter((each) => each !== user));
  };
  shared.users.push(user);
  const worker = await shared.worker.catch((error) => {
    leave();
    throw error;
  });
  return {
    async stop() {
      leave();
      if (shared.users.length > 0) return;
      shared.stopped ??= worker.stop();
      await shared.stopped;
    },
  };
}
