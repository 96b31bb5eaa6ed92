// The side of Bridle that does the work: sessions, and the queues that their events fill.

import type { SessionAudience } from '../core/types/identity.ts';
import type { Assembly } from './assembly.ts';
import { watchForUnserved } from './cluster/unserved.ts';
import { FEATURES } from './features.ts';
import type { Runtime } from './runtime.ts';
import { startDispatcher } from './temporal/dispatcher.ts';
import { startRevival } from './temporal/revival.ts';
import { createSchedules } from './temporal/schedules.ts';
import { createWorkers } from './temporal/worker.ts';

/** Every process needs it, because workers commit deliveries too. It must stop after all else that commits. */
export function dispatch(
  { settings, services: { store, logger }, temporal: { client, indexed }, tenants }: Runtime,
  { defer }: Assembly,
  onAudience: (audience: SessionAudience) => Promise<void>,
): void {
  const { stepsPerRun } = settings.limits;
  defer(
    startDispatcher(store, client, logger, { indexed, stepsPerRun, takesTurns: tenants.size > 1, onAudience }).stop,
  );
}

/** With `onDemand`, any other audience is served too, from its first session on. */
export async function startWork(
  runtime: Runtime,
  { audiences, onDemand }: { audiences: SessionAudience[]; onDemand: boolean },
  assembly: Assembly,
) {
  const { services, temporal, tenants, settings } = runtime;
  const busyTasks = tenants.size > 1 ? settings.limits.busyTasksPerWorker : undefined;
  const work = { ...services, settings, tenants, temporal: temporal.client };
  const added = FEATURES.flatMap((feature) => feature.extendSteps?.(work, assembly) ?? []);
  const workers = createWorkers(
    { ...services, extensions: [...services.extensions, ...added] },
    { connection: temporal.connection, namespace: temporal.namespace },
    busyTasks,
  );
  dispatch(runtime, assembly, onDemand ? workers.serve : watchForUnserved(runtime));
  await services.store.deltas.removeAbandoned();
  for (const feature of FEATURES) await feature.work?.(work, assembly);
  assembly.defer(workers.stop);
  await Promise.all(audiences.map(workers.serve));
  assembly.defer(startRevival(services.store, temporal.client, services.logger).stop);
  await createSchedules(services.store, temporal.client, services.logger);
  return workers;
}
