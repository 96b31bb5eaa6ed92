// The side of Bridle that does the work: sessions, and the queues that their events fill.

import type { SessionAudience } from '../core/types/identity.ts';
import { type Assembly, replaceableParts } from './assembly.ts';
import { watchForUnserved } from './cluster/unserved.ts';
import { FEATURES } from './features.ts';
import type { Runtime } from './runtime.ts';
import { startDispatcher } from './temporal/dispatcher.ts';
import { startRevival } from './temporal/revival.ts';
import { createSchedules } from './temporal/schedules.ts';
import { createWorkers } from './temporal/worker.ts';

/** Starts the dispatcher. Every process needs one, as workers commit deliveries too. It must stop after all writers. */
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
  const { temporal, tenants, settings } = runtime;
  const added = FEATURES.flatMap((feature) => feature.extendSteps?.(workServicesOf(runtime), assembly) ?? []);
  const extended = ({ services }: Runtime) => ({ ...services, extensions: [...services.extensions, ...added] });
  const services = extended(runtime);
  const busyTasks = tenants.size > 1 ? settings.limits.busyTasksPerWorker : undefined;
  const workers = createWorkers(
    services,
    { connection: temporal.connection, namespace: temporal.namespace },
    busyTasks,
  );
  dispatch(runtime, assembly, onDemand ? workers.serve : watchForUnserved(runtime));
  await services.store.deltas.removeAbandoned();
  const startPart = replaceableParts(assembly);
  let ofFeatures = await startPart((own) => startFeatures(runtime, own));
  assembly.defer(workers.stop);
  await Promise.all(audiences.map(workers.serve));
  assembly.defer(startRevival(services.store, temporal.client, services.logger).stop);
  await createSchedules(services.store, temporal.client, services.logger);
  return {
    ...workers,
    /** Steps that start from now on use `next`. Features' work overlaps for a moment, as it does in a cluster. */
    async switchTo(next: Runtime): Promise<void> {
      const earlier = ofFeatures;
      ofFeatures = await startPart((own) => startFeatures(next, own));
      Object.assign(services, extended(next));
      next.useQueues();
      void earlier.close();
    },
  };
}

const workServicesOf = ({ services, settings, tenants, temporal }: Runtime) => ({
  ...services,
  settings,
  tenants,
  temporal: temporal.client,
});

async function startFeatures(runtime: Runtime, assembly: Assembly): Promise<void> {
  for (const feature of FEATURES) await feature.work?.(workServicesOf(runtime), assembly);
}
