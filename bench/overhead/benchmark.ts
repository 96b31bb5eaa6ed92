import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { startDevServer } from '../../workers/temporal/dev-server.ts';
import { type Child, startChild, withoutOwnSettings } from '../child.ts';
import { chooseDatabase } from '../database.ts';
import { installPeers } from '../install-peers.ts';
import { median, progress, type Row } from '../report.ts';
import { type Metric, measure, type Plan, type Sample, UNITS, warmUp } from './measure.ts';

interface Options {
  only: string[];
  quick?: boolean;
  embedded?: boolean;
}

interface System {
  name: string;
  child: Child;
  samples: Sample[];
}

const PEER = 'ai-sdk';
const SCRIPTS = { bridle: 'bridle.mjs', floor: 'floor.mjs', [PEER]: '../peers/ai-sdk.mjs' };
export const SYSTEM_NAMES = Object.keys(SCRIPTS);

const FULL: Plan = { repeats: 5, warmUpSessions: 64, sessionsInSeries: 9, sessionsUnderLoad: 64 };
const QUICK: Plan = { repeats: 1, warmUpSessions: 32, sessionsInSeries: 5, sessionsUnderLoad: 32 };
const THROUGHPUT_TARGET = 2;

export async function overhead({ only, quick, embedded }: Options): Promise<Row[]> {
  const unknown = only.find((name) => !SYSTEM_NAMES.includes(name));
  if (unknown !== undefined) throw new Error(`--only takes ${SYSTEM_NAMES.join(', ')}, not "${unknown}".`);
  if (only.includes(PEER)) installPeers();

  const scratch = mkdtempSync(join(tmpdir(), 'bridle-bench-'));
  process.once('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  const started: { stop?(): Promise<void> }[] = [];
  const stopAtEnd = <Service extends (typeof started)[number]>(service: Service) => {
    started.unshift(service);
    return service;
  };
  try {
    const database = only.includes('bridle') ? stopAtEnd(await chooseDatabase({ embedded })) : undefined;
    const { address } = stopAtEnd(
      await startDevServer({ home: scratch, onProgress: progress, ui: false, preferUsualPorts: false }),
    );
    const connection = await Connection.connect({ address });
    stopAtEnd({ stop: () => connection.close() });
    const model = stopAtEnd(startChild(join(import.meta.dirname, 'mock-model.mjs'), {}));
    const env = {
      ...withoutOwnSettings(process.env),
      TEMPORAL_ADDRESS: address,
      BRIDLE_DATABASE_URL: database?.url,
      BENCH_HOME: join(scratch, 'bridle'),
      BENCH_MODEL_URL: await model.receive<string>(),
    };

    progress(`Node ${process.version}, ${availableParallelism()} cores${database ? `, ${database.description}` : ''}`);
    const systems: System[] = [];
    for (const [name, script] of Object.entries(SCRIPTS).filter(([name]) => only.includes(name))) {
      progress(`Starting ${name}`);
      const child = stopAtEnd(startChild(join(import.meta.dirname, script), env));
      await child.receive<'ready'>();
      systems.push({ name, child, samples: [] });
    }
    await takeSamples(systems, quick ? QUICK : FULL, new Client({ connection }));

    const setting = database ? [{ name: 'bridle.database', value: 1, unit: database.description }] : [];
    return [...setting, ...systems.flatMap(medians), ...ratios(systems)];
  } finally {
    for (const service of started) await service.stop?.();
  }
}

/** The systems take turns, in an order that rotates, so that drift in the machine or the server falls on all alike. */
async function takeSamples(systems: System[], plan: Plan, temporal: Client): Promise<void> {
  for (const { name, child } of systems) {
    progress(`Warming up ${name}`);
    await warmUp(child, plan);
  }
  for (let repeat = 0; repeat < plan.repeats; repeat++) {
    const first = repeat % systems.length;
    for (const { name, child, samples } of [...systems.slice(first), ...systems.slice(0, first)]) {
      const sample = await measure(child, plan, temporal);
      samples.push(sample);
      progress(`Repeat ${repeat + 1} of ${plan.repeats}, ${name}: ${sample.sessions_per_second.toFixed(1)} sessions/s`);
    }
  }
}

function typical(system: System, metric: Metric): number {
  return median(system.samples.map((sample) => sample[metric]));
}

function medians(system: System): Row[] {
  return (Object.keys(UNITS) as Metric[]).map((metric) => ({
    name: `${system.name}.${metric}`,
    value: typical(system, metric),
    unit: UNITS[metric],
  }));
}

/** Every ratio is turned so that more is better for the system named first. */
function ratios(systems: System[]): Row[] {
  const [bridle, floor, peer] = SYSTEM_NAMES.map((name) => systems.find((system) => system.name === name));
  const rows: Row[] = [];
  if (bridle && peer) {
    const throughput = throughputRatio(bridle, peer);
    rows.push(
      { ...throughput, target: THROUGHPUT_TARGET, ok: throughput.value >= THROUGHPUT_TARGET },
      savingRatio(bridle, peer, 'latency_10_rounds', 'x as fast'),
      savingRatio(bridle, peer, 'latency_100_rounds', 'x as fast'),
      savingRatio(bridle, peer, 'history_100_rounds', 'x smaller'),
    );
  }
  if (bridle && floor) rows.push(throughputRatio(bridle, floor));
  if (floor && peer) rows.push(throughputRatio(floor, peer));
  return rows;
}

function throughputRatio(system: System, other: System): Row {
  const metric = 'sessions_per_second';
  const value = typical(system, metric) / typical(other, metric);
  return { name: `${system.name}_vs_${other.name}.${metric}`, value, unit: 'x' };
}

function savingRatio(system: System, other: System, metric: Metric, unit: string): Row {
  return {
    name: `${system.name}_vs_${other.name}.${metric}`,
    value: typical(other, metric) / typical(system, metric),
    unit,
  };
}
