import { randomInt } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTask, setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { recordingIn } from '../../audit/recording.ts';
import { fullReplay } from '../../audit/replay.ts';
import { type Client, type ClientOptions, createClient } from '../../client/index.ts';
import { startChild, withoutOwnSettings } from '../child.ts';
import { chooseDatabase } from '../database.ts';
import { question } from '../overhead/workload.mjs';
import { median, progress, type Row } from '../report.ts';

const LOAD = { sessions: 64, atOnce: 32, rounds: 10 };
const LENGTHS = [100, 300, 1000];
const SPEED_TARGET = 10;
/** What a round of the longest session may cost, against a round of the shortest. Quadratic growth would give 10. */
const GROWTH_TARGET = 1.5;
/** Lets what a harness does after answering stay out of the next measurement. */
const SETTLE_MS = 500;

export async function replay({ quick, embedded }: { quick?: boolean; embedded?: boolean }): Promise<Row[]> {
  const home = mkdtempSync(join(tmpdir(), 'bridle-bench-'));
  process.once('exit', () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
  const database = await chooseDatabase({ embedded });
  const model = startChild(join(import.meta.dirname, '../overhead/mock-model.mjs'), {});
  const harness = startChild(join(import.meta.dirname, 'bridle.mjs'), {
    ...withoutOwnSettings(process.env),
    BRIDLE_DATABASE_URL: database.url,
    BENCH_HOME: home,
    BENCH_MODEL_URL: await model.receive<string>(),
  });
  try {
    progress(`Node ${process.version}, ${availableParallelism()} cores, ${database.description}`);
    const client = createClient(await harness.receive<ClientOptions>());
    const repeats = quick ? 1 : 5;
    return [...(await throughput(client, repeats)), ...(await growth(client, repeats))];
  } finally {
    await harness.stop();
    await model.stop();
    await database.stop?.();
  }
}

async function runLive({ sessions }: Client, rounds: number): Promise<string> {
  const ledger = String.fromCharCode(...Array.from({ length: 10 }, () => 97 + randomInt(26)));
  let session = await sessions.create({ input: question(ledger, rounds), wait: true });
  while (session.status === 'running') session = await sleep(SETTLE_MS).then(() => sessions.get(session.id));
  if (session.reply?.verified && session.usage.toolCalls === rounds) return session.id;
  throw new Error(`Expected a verified reply after ${rounds} rounds: ${JSON.stringify(session)}`);
}

async function replayOnce({ sessions }: Client, id: string): Promise<void> {
  const { verdict } = await sessions.replay(id);
  if (verdict !== 'identical') throw new Error(`The replay of ${id} is ${verdict}`);
}

/** Gives how many were done in a second. */
async function underLoad(work: (index: number) => Promise<unknown>): Promise<number> {
  await sleep(SETTLE_MS);
  let next = 0;
  const inSeries = async () => {
    while (next < LOAD.sessions) await work(next++);
  };
  const start = performance.now();
  await Promise.all(Array.from({ length: LOAD.atOnce }, inSeries));
  return LOAD.sessions / ((performance.now() - start) / 1000);
}

async function throughput(client: Client, repeats: number): Promise<Row[]> {
  const samples: { live: number; replayed: number }[] = [];
  for (let repeat = 0; repeat <= repeats; repeat++) {
    const ids: string[] = [];
    const live = await underLoad(async () => ids.push(await runLive(client, LOAD.rounds)));
    for (const id of ids) await client.sessions.close(id);
    const replayed = await underLoad((index) => replayOnce(client, ids[index] ?? ''));
    progress(`${repeat ? `Repeat ${repeat}` : 'Warm-up'}: ${live.toFixed(1)} live, ${replayed.toFixed(1)} replayed`);
    if (repeat > 0) samples.push({ live, replayed });
  }
  const [live, replayed] = [median(samples.map((each) => each.live)), median(samples.map((each) => each.replayed))];
  const ratio = replayed / live;
  return [
    { name: 'live.sessions_per_second', value: live, unit: 'sessions/s' },
    { name: 'replay.sessions_per_second', value: replayed, unit: 'sessions/s' },
    {
      name: 'replay_vs_live.sessions_per_second',
      value: ratio,
      unit: 'x',
      target: SPEED_TARGET,
      ok: ratio >= SPEED_TARGET,
    },
  ];
}

async function growth(client: Client, repeats: number): Promise<Row[]> {
  const measured: Record<'time' | 'memory', number>[] = [];
  for (const rounds of LENGTHS) {
    progress(`Running a session of ${rounds} rounds`);
    const id = await runLive(client, rounds);
    await client.sessions.close(id);
    await sleep(SETTLE_MS);
    const times: number[] = [];
    for (let repeat = 0; repeat < repeats; repeat++) {
      const start = performance.now();
      await replayOnce(client, id);
      times.push(performance.now() - start);
    }
    measured.push({ time: median(times), memory: await peakMegabytes(client, id) });
  }
  return (['time', 'memory'] as const).flatMap((metric): Row[] => {
    const values = measured.map((each) => each[metric]);
    const perRound = values.map((value, index) => value / (LENGTHS[index] ?? 1));
    const value = (perRound.at(-1) ?? 0) / (perRound[0] ?? 1);
    const unit = metric === 'time' ? 'ms' : 'MB';
    return [
      ...values.map((each, index) => ({ name: `replay.${metric}_${LENGTHS[index]}_rounds`, value: each, unit })),
      {
        name: `replay.${metric}_per_round_growth`,
        value,
        unit: 'x at most',
        target: GROWTH_TARGET,
        ok: value <= GROWTH_TARGET,
      },
    ];
  });
}

setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

function liveBytes(): number {
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

/** The record and the replay's state together, looked at each time that the replay yields. */
async function peakMegabytes(client: Client, id: string): Promise<number> {
  const before = liveBytes();
  let running = true;
  const replaying = fullReplay(recordingIn(await client.sessions.export(id))).finally(() => {
    running = false;
  });
  let peak = 0;
  for (; running; await nextTask()) peak = Math.max(peak, liveBytes() - before);
  await replaying;
  return peak / 1e6;
}
