// One job, reconciling a book of invoices, as a script and as plain calls: its cost, its growth, and under `kill -9`.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '../../client/index.ts';
import { must } from '../../core/session/state.ts';
import { diceOf } from '../chaos/dice.ts';
import { startCluster } from '../cluster/index.ts';
import { median, progress, type Row } from '../report.ts';
import { megabytes } from '../scale/usage.ts';
import { changesIn, wrongAmong } from './books.mjs';
import { startClerk } from './clerk.ts';

const REQUEST = 'Compare every invoice with its payment, and correct those that differ.';
const POLL_MS = 50;
const KILLS = 20;

export async function startStage() {
  const folder = mkdtempSync(join(tmpdir(), 'bridle-bulk-'));
  const file = join(folder, 'changes');
  writeFileSync(file, '');
  const clerk = await startClerk();
  const env = { BENCH_MODEL_URL: clerk.url, BENCH_CHANGES: file };
  const cluster = await startCluster({
    config: join(import.meta.dirname, 'bridle.config.mjs'),
    apis: 1,
    workers: 1,
    env,
  });
  const worker = must(cluster.workers[0], 'worker');
  const { sessions } = createClient({ url: must(cluster.apis[0], 'API').url, apiKey: cluster.keys().admin });
  let books = 0;

  /** Runs the job to its end. `meanwhile` hears the session's `seq`. */
  async function reconcile(agent: string, count: number, meanwhile?: (seq: number) => unknown, pauseMs = 0) {
    const book = `book${++books}`;
    const startedAt = performance.now();
    let session = await sessions.create({ agent, input: REQUEST, metadata: { book, count, pauseMs } });
    while (session.status === 'running') {
      await sleep(POLL_MS);
      await meanwhile?.(session.seq);
      session = await sessions.get(session.id);
    }
    const seconds = (performance.now() - startedAt) / 1000;
    const made = changesIn(file, book).map(({ change }) => change);
    const wanted = new Set(wrongAmong(count));
    const faults =
      made.length - wanted.size + 2 * (wanted.size - new Set(made.filter((each) => wanted.has(each))).size);
    if (!session.reply?.verified)
      throw new Error(`The job ended ${session.status}: ${JSON.stringify(session.reply?.problems ?? session.turn)}`);
    return { session, seconds, faults, changes: made.length };
  }

  async function stop(): Promise<void> {
    await cluster.stop();
    clerk.stop();
    rmSync(folder, { recursive: true });
  }
  return { clerk, worker, sessions, reconcile, stop };
}
type Stage = Awaited<ReturnType<typeof startStage>>;

const atMost = (name: string, value: number, unit: string, target: number, note?: string): Row => ({
  ...{ name, value, unit, target, note },
  ok: value <= target,
});

export async function cost({ clerk, reconcile }: Stage): Promise<Row[]> {
  const measure = async (agent: string) => {
    clerk.take();
    return { ...(await reconcile(agent, 500)), ...clerk.take() };
  };
  const [plain, scripted] = [await measure('plain'), await measure('scripted')];
  const share = plain.tokens / scripted.tokens;
  return [
    atMost('500 records, 60 mended: model calls', scripted.calls, 'calls', 5, `plain: ${plain.calls}`),
    { name: '  tokens', value: scripted.tokens, unit: 'tokens', note: `plain: ${plain.tokens}` },
    { name: '  times fewer than plain calls', value: share, unit: 'x', target: 20, ok: share >= 20 },
    atMost('  changes missing, wrong or repeated', plain.faults + scripted.faults, 'changes', 0),
  ];
}

/** 885 invoices take 1,001 calls, and 8,850 take 10,002. */
export async function growth({ worker, sessions, reconcile }: Stage): Promise<Row[]> {
  async function measure(count: number) {
    const samples: number[] = [];
    const run = await reconcile('scripted', count, () => samples.push(megabytes(worker, 'VmRSS')));
    progress(`${run.session.usage.toolCalls} calls took ${run.seconds.toFixed(1)} s`);
    return { ...run, peak: Math.max(...samples) };
  }
  await measure(885);
  const small = [await measure(885), await measure(885), await measure(885)];
  const large = await measure(8850);
  const [seconds, peak] = [median(small.map((each) => each.seconds)), median(small.map((each) => each.peak))];
  const startedAt = performance.now();
  const { verdict } = await sessions.replay(large.session.id);
  return [
    { name: '1,000 calls in one script', value: seconds, unit: 's' },
    { name: '10,000 calls', value: large.seconds, unit: 's' },
    atMost('  against 1,000', large.seconds / seconds, 'x', 12),
    { name: "  the worker's peak memory", value: large.peak, unit: 'MB', note: `1,000 calls: ${peak.toFixed(0)} MB` },
    atMost('  changes missing, wrong or repeated', large.faults, 'changes', 0),
    {
      name: '  its replay',
      value: (performance.now() - startedAt) / 1000,
      unit: 's',
      ok: verdict === 'identical',
      note: verdict,
    },
  ];
}

export async function kills({ worker, sessions, reconcile }: Stage, seed: number): Promise<Row[]> {
  const dice = diceOf(seed);
  const { session: undisturbed } = await reconcile('scripted', 500);
  const points = Array.from({ length: KILLS }, (_, n) => dice.between(`kill ${n}`, 5, undisturbed.seq - 60)).sort(
    (a, b) => a - b,
  );
  let [made, lastSeq] = [0, 0];
  const { session, faults, changes } = await reconcile(
    'scripted',
    500,
    async (seq) => {
      // The worker must have done something since it was last killed.
      if (seq < (points[made] ?? Number.POSITIVE_INFINITY) || seq <= lastSeq) return;
      await worker.kill();
      progress(`Killed the worker near event ${seq} (${++made} of ${KILLS})`);
      lastSeq = seq + 1;
      await worker.start();
    },
    60,
  );
  const { verdict } = await sessions.replay(session.id);
  return [
    {
      name: 'kill -9 during one script',
      value: made,
      unit: 'kills',
      target: KILLS,
      ok: made === KILLS,
      note: `replay: ${verdict}`,
    },
    atMost('  changes missing, wrong or repeated', faults, 'changes', 0, `of ${changes}`),
  ];
}
