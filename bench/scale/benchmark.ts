import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { connectPostgres } from '../../store/postgres.ts';
import { startChild } from '../child.ts';
import { startCluster } from '../cluster/index.ts';
import { progress, type Row } from '../report.ts';
import { active } from './active.ts';
import { fairness } from './fairness.ts';
import { overload } from './overload.ts';
import { parked } from './parked.ts';
import { type Rig, runOnly, type Sizes } from './rig.ts';
import { shared } from './shared.ts';

/** The flood comes last, because nothing waits for its backlog. */
const PARTS = { shared, active, overload, parked, fairness };
export const SCALE_PARTS = Object.keys(PARTS);

const FULL: Sizes = { parked: 10_000, active: 500, running: 1000, floodMs: 30_000 };
const QUICK: Sizes = { parked: 200, active: 50, running: 100, floodMs: 8000 };

/** What docs/reference/limits.md advises for 1 GB. */
const HEAP_CAP = '--max-old-space-size=512';

export async function scale({ only, quick }: { only: string[]; quick?: boolean }): Promise<Row[]> {
  const unknown = only.find((name) => !SCALE_PARTS.includes(name));
  if (unknown !== undefined) throw new Error(`--only takes ${SCALE_PARTS.join(', ')}, not "${unknown}".`);
  if (process.platform !== 'linux')
    throw new Error('This benchmark reads memory and CPU from /proc, so it needs Linux.');

  const stops: (() => Promise<unknown>)[] = [];
  try {
    const model = startChild(join(import.meta.dirname, 'model.mjs'), {});
    stops.unshift(model.stop);
    progress(`Starting 2 API and 3 worker processes on Node ${process.version}, ${availableParallelism()} cores`);
    const cluster = await startCluster({
      config: join(import.meta.dirname, 'bridle.config.mjs'),
      apis: 2,
      workers: 3,
      tenants: ['quiet'],
      env: {
        NODE_OPTIONS: HEAP_CAP,
        BENCH_MODEL_URL: await model.receive<string>(),
        BENCH_RUNNING_SESSIONS: quick ? String(QUICK.running) : '',
      },
    });
    stops.unshift(cluster.stop);
    const database = await connectPostgres(cluster.postgres.url, console);
    stops.unshift(database.close);
    const connection = await Connection.connect({ address: cluster.temporal.address });
    stops.unshift(() => connection.close());
    const rig: Rig = { cluster, database, model, temporal: new Client({ connection }), sizes: quick ? QUICK : FULL };

    const rows: Row[] = [];
    for (const [name, part] of Object.entries(PARTS).filter(([name]) => only.includes(name))) {
      const started = performance.now();
      await runOnly(rig, cluster.workers);
      rows.push(...(await part(rig)));
      progress(`${name} took ${Math.round((performance.now() - started) / 1000)} s`);
    }
    return rows;
  } finally {
    for (const stop of stops) await stop();
  }
}
