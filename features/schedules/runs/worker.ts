import type { Client } from '@temporalio/client';
import { must } from '../../../core/session/state.ts';
import type { WorkServices } from '../../feature.ts';
import { startSignaller } from '../../temporal/turns/signaller.ts';
import { startWorker } from '../../temporal/worker.ts';
import type { RunActivities } from '../contract.ts';
import { taskQueueOfRuns } from '../temporal.ts';
import { runActivities } from './activities.ts';

interface Host {
  /** Of each config in use, oldest first. There are two for a moment during a reload. */
  served: RunActivities[];
  stop(): Promise<void>;
}

/** A connection may have only one worker on a task queue, so a reloaded config takes over that of the last. */
const hosts = new WeakMap<Client, Host>();

async function startHost(services: WorkServices, first: RunActivities): Promise<Host> {
  const served = [first];
  const newest = () => served.at(-1) ?? first;
  const activities: RunActivities = {
    startRun: (...asked) => newest().startRun(...asked),
    readRun: (...asked) => newest().readRun(...asked),
    abandonRun: (...asked) => newest().abandonRun(...asked),
  };
  const taskQueue = taskQueueOfRuns(services.store);
  const { temporal, logger } = services;
  const worker = await startWorker(temporal, logger, { taskQueue, activities, workflows: '#schedule-workflows' });
  const signaller = startSignaller(services);
  return { served, stop: async () => void (await Promise.all([worker.stop(), signaller.stop()])) };
}

/** Runs the workflows of firings, until the function that it gives is called. */
export async function serveRuns(services: WorkServices): Promise<() => Promise<void>> {
  const own = runActivities(services);
  const earlier = hosts.get(services.temporal);
  if (earlier?.served.length) earlier.served.push(own);
  else {
    await earlier?.stop();
    hosts.set(services.temporal, await startHost(services, own));
  }
  const { served, stop } = must(hosts.get(services.temporal), 'worker');
  return async () => {
    served.splice(served.indexOf(own), 1);
    if (served.length === 0) await stop();
  };
}
