// What every part of the benchmark works with.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client as TemporalClient } from '@temporalio/client';
import { type Client, createClient } from '../../client/index.ts';
import { must } from '../../core/session/state.ts';
import type { Database } from '../../store/database.ts';
import type { Child } from '../child.ts';
import type { Cluster } from '../cluster/index.ts';
import type { Row } from '../report.ts';

export interface Sizes {
  parked: number;
  active: number;
  /** The tenant's limit. */
  running: number;
  floodMs: number;
}

export interface Rig {
  cluster: Cluster;
  database: Database;
  temporal: TemporalClient;
  model: Child;
  sizes: Sizes;
}

const SETTLE_TIMEOUT_MS = 240_000;

let ledgers = 0;
const newLedger = () => (ledgers++).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(Number(digit)));

/** A turn of one model call for each page and one for the reply. */
export const audit = (pages: number, modelMs = 0) =>
  `Audit ledger ${newLedger()}: read ${pages} pages, taking ${modelMs} ms`;

/** A turn whose first model call makes a proposal. */
export const writeOff = () => `Close ledger ${newLedger()}: write it off`;

/** Goes to the API process that `index` picks, and does not hide a 429. */
export function clientOf(
  { cluster }: Rig,
  index: number,
  { role = 'operator', tenant }: { role?: 'operator' | 'reviewer'; tenant?: string } = {},
): Client {
  const { url } = must(cluster.apis[index % cluster.apis.length], 'API process');
  return createClient({ url, apiKey: cluster.keys(tenant)[role], retryForMs: 0 });
}

/** Runs a session to its verified reply, and gives its id and how long that took. */
export async function timeTurn(client: Client, input: string): Promise<{ id: string; ms: number }> {
  const started = performance.now();
  const { id, status, reply } = await client.sessions.create({ input, wait: true });
  if (!reply?.verified) throw new Error(`Session ${id} is ${status}, with no verified reply: ${JSON.stringify(reply)}`);
  return { id, ms: performance.now() - started };
}

export async function inPool<Result>(count: number, atOnce: number, work: (index: number) => Promise<Result>) {
  const results: Result[] = [];
  let next = 0;
  const lane = async () => {
    while (next < count) {
      const index = next++;
      results[index] = await work(index);
    }
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
  return results;
}

/** Of all sessions, or of those given. */
export async function countSessions({ database }: Rig, status: string | null, ids?: string[]): Promise<number> {
  const [row] = await database.query<{ count: number }>(
    `select count(*)::integer as count from bridle.sessions
     where ($1::text is null or status = $1) and ($2::text[] is null or id = any ($2))`,
    [status, ids ?? null],
  );
  return must(row, 'count').count;
}

/** Waits until no session is running. */
export async function settle(rig: Rig): Promise<void> {
  const giveUpAt = Date.now() + SETTLE_TIMEOUT_MS;
  while ((await countSessions(rig, 'running')) > 0) {
    if (Date.now() > giveUpAt) throw new Error('Some sessions are still running');
    await sleep(250);
  }
}

/** Leaves exactly these workers running. */
export async function runOnly({ cluster }: Rig, wanted: Cluster['workers']): Promise<void> {
  await Promise.all(
    cluster.workers.map((worker) => (wanted.includes(worker) ? worker.isRunning() || worker.start() : worker.drain())),
  );
}

export function exactly(name: string, value: number, unit: string, target: number): Row {
  return { name, value, unit, target, ok: value === target };
}

export function atMost(name: string, value: number, unit: string, target: number): Row {
  return { name, value, unit, target, ok: value <= target };
}
