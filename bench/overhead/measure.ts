import type { Client } from '@temporalio/client';
import type { Child } from '../child.ts';
import { median } from '../report.ts';
import { historyBytes } from './history-size.ts';

export interface Plan {
  repeats: number;
  warmUpSessions: number;
  sessionsInSeries: number;
  sessionsUnderLoad: number;
}

/** What `driver.mjs` is asked to run, and what it answers. */
interface Load {
  sessions: number;
  atOnce: number;
  rounds: number;
}
interface LoadResult {
  latenciesMs: number[];
  elapsedMs: number;
  cpuMs: number;
  lastWorkflowId: string;
}

export const UNITS = {
  latency_10_rounds: 'ms',
  sessions_per_second: 'sessions/s',
  cpu_per_session: 'ms',
  latency_100_rounds: 'ms',
  history_10_rounds: 'bytes',
  history_100_rounds: 'bytes',
} as const;

export type Metric = keyof typeof UNITS;
export type Sample = Record<Metric, number>;

const AT_ONCE = 32;

export async function warmUp(system: Child, plan: Plan): Promise<void> {
  await run(system, { sessions: 1, atOnce: 1, rounds: 10 });
  await run(system, { sessions: plan.warmUpSessions, atOnce: AT_ONCE, rounds: 10 });
}

export async function measure(system: Child, plan: Plan, temporal: Client): Promise<Sample> {
  const series = await run(system, { sessions: plan.sessionsInSeries, atOnce: 1, rounds: 10 });
  const loaded = await run(system, { sessions: plan.sessionsUnderLoad, atOnce: AT_ONCE, rounds: 10 });
  const long = await run(system, { sessions: 1, atOnce: 1, rounds: 100 });
  return {
    latency_10_rounds: median(series.latenciesMs),
    sessions_per_second: plan.sessionsUnderLoad / (loaded.elapsedMs / 1000),
    cpu_per_session: loaded.cpuMs / plan.sessionsUnderLoad,
    latency_100_rounds: long.elapsedMs,
    history_10_rounds: await historyBytes(temporal, series.lastWorkflowId),
    history_100_rounds: await historyBytes(temporal, long.lastWorkflowId),
  };
}

function run(system: Child, load: Load): Promise<LoadResult> {
  system.send(load);
  return system.receive<LoadResult>();
}
