import { setMaxListeners } from 'node:events';
import { createRequire } from 'node:module';
import type { ActivityInterceptorsFactory, NativeConnection } from '@temporalio/worker';
import { consolidationActivities } from '../../activities/consolidation.ts';
import { createActivities } from '../../activities/index.ts';
import type { Services } from '../../activities/step.ts';
import { errorFields } from '../../core/logger.ts';
import type { Audience } from '../../core/types/identity.ts';
import type { Upkeep } from '../../resources/erasure.ts';
import type { Telemetry } from '../../telemetry/index.ts';
import { upkeepActivities } from './audit-upkeep.ts';
import { taskQueueOf } from './dispatcher.ts';
import { createFairIntake } from './fair-intake.ts';
import { SessionWorker } from './session-worker.ts';

/** The build bundles the workflow, so that starting a worker does not have to. */
export const workflowBundle = () => ({ codePath: createRequire(import.meta.url).resolve('#workflow-bundle') });

/** Steps mostly wait for a model or a tool. */
const ACTIVITIES = 1000;
/** A local activity holds its workflow task for as long as it runs. */
const OPEN_WORKFLOW_TASKS = 500;

const fixed = (numSlots: number) => ({ type: 'fixed-size', numSlots }) as const;

type WorkerServices = Services & { upkeep: Upkeep; telemetry: Telemetry };

interface Temporal {
  connection: NativeConnection;
  namespace: string;
}

/**
 * One worker for each audience. Each costs a thread, so it starts only when its audience has a session. With
 * `busyTasks`, each leaves further work in Temporal's queue, where tenants take turns. Each step runs with what
 * `services` holds as it starts.
 */
export function createWorkers(services: WorkerServices, temporal: Temporal, busyTasks?: number) {
  const started = new Map<Audience, ReturnType<typeof startWorker>>();
  const runningSteps = new Set<Promise<unknown>>();
  const trackSteps: ActivityInterceptorsFactory = () => ({
    inbound: {
      execute(input, next) {
        const step = next(input);
        runningSteps.add(step);
        return step.finally(() => runningSteps.delete(step));
      },
    },
  });
  let stopped = false;
  return {
    async serve(audience: Audience): Promise<void> {
      if (!stopped && !started.has(audience))
        started.set(audience, startWorker(services, temporal, audience, { busyTasks, trackSteps }));
      await started.get(audience);
    },
    /** Resolves when one of those started so far stops polling. */
    anyEnded: () => Promise.race([...started.values()].map(async (worker) => (await worker).running)),
    /** Resolves when the steps that are running now have ended. */
    stepsEnded: () => Promise.allSettled(runningSteps),
    /** Hands back model calls and reads, and waits for effects. */
    async stop(): Promise<void> {
      stopped = true;
      await Promise.all([...started.values()].map(async (worker) => (await worker).stop()));
    },
  };
}

async function startWorker(
  services: WorkerServices,
  temporal: Temporal,
  audience: Audience,
  { busyTasks, trackSteps }: { busyTasks?: number; trackSteps: ActivityInterceptorsFactory },
): Promise<{ running: Promise<void>; stop(): Promise<void> }> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const intake = busyTasks === undefined ? undefined : createFairIntake({ busy: busyTasks, open: OPEN_WORKFLOW_TASKS });
  const worker = await SessionWorker.create({
    ...temporal,
    taskQueue: taskQueueOf(services.store, audience),
    workflowBundle: workflowBundle(),
    activities: {
      ...createActivities(services, stopping.signal),
      ...consolidationActivities(services, stopping.signal),
      ...upkeepActivities((asked) => services.upkeep(asked), services, stopping.signal),
    },
    tuner: {
      activityTaskSlotSupplier: fixed(ACTIVITIES),
      localActivityTaskSlotSupplier: fixed(ACTIVITIES),
      workflowTaskSlotSupplier: intake?.slots ?? fixed(OPEN_WORKFLOW_TASKS),
      nexusTaskSlotSupplier: fixed(1),
    },
    interceptors: { activity: intake ? [trackSteps, intake.interceptor] : [trackSteps] },
    // As many workflows as can be at work at once. Those that are waiting are evicted first.
    maxCachedWorkflows: ACTIVITIES + OPEN_WORKFLOW_TASKS,
    // How long a session waits for a worker that has died before another takes over.
    stickyQueueScheduleToStartTimeout: '2s',
    maxHeartbeatThrottleInterval: '3s',
  });
  const running = worker.run().catch((error) => services.logger.error(errorFields(error), 'The worker has failed'));
  return {
    running,
    async stop() {
      if (worker.getState() === 'RUNNING') worker.shutdown();
      stopping.abort();
      await running;
    },
  };
}
