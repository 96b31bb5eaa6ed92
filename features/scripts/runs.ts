// The scripts that this process has under way. A miss costs one run from the start, on the recorded answers.
import { LRUCache } from 'lru-cache';
import { callFor, type Functions } from './functions.ts';
import { type Isolate, openIsolate, ScriptCrash } from './isolate/index.ts';
import type { Answer, Progress, Setup } from './isolate/protocol.ts';
import { digestOfCalls, type Wave } from './state.ts';

interface Run {
  isolate: Isolate;
  /** How many waves it has had, and the last of them, which the log may never have taken. */
  waves: number;
  last?: Wave;
  bytes: number;
}

const MB = 1024 * 1024;

const runs = new LRUCache<string, Run>({
  max: 64,
  maxSize: 4096 * MB,
  sizeCalculation: ({ bytes }) => bytes,
  ttl: 5 * 60_000,
  ttlAutopurge: true,
  dispose: ({ isolate }, _, reason) => reason === 'delete' || isolate.close(),
});

/** A script as the log has it. */
export interface Recorded {
  key: string;
  setup: Setup;
  functions: Functions;
  /** The first `count` are committed. */
  waves: { all: Wave[]; count: number };
  answers(from: number, to: number): Answer[];
}

export interface Advance {
  calls: ReturnType<typeof callFor>[];
  hasMore: boolean;
  end: Progress['end'];
  durationMs: number;
}

const isSame = (one?: Wave, other?: Wave) => JSON.stringify(one) === JSON.stringify(other);

export function forget(key: string): void {
  runs.get(key)?.isolate.close();
  runs.delete(key);
}

/** Brings the script up to the log, and runs it one wave further. `time` is what it has in all, and what is left of that. */
export async function advance(
  { key, setup, functions, waves, answers }: Recorded,
  next: Omit<Wave, 'digest'>,
  time: { total: number; left: number },
): Promise<Advance> {
  const kept = runs.get(key);
  const isUsable = kept && kept.waves <= waves.count && isSame(kept.last, waves.all[kept.waves - 1]);
  // It leaves the cache while it runs, so that no other attempt can use it meanwhile.
  if (isUsable) runs.delete(key);
  else forget(key);
  const run = isUsable ? kept : { isolate: openIsolate(setup), waves: 0, bytes: 1 };

  async function step({ seen, now, count: take }: Omit<Wave, 'digest'>, timeoutMs: number): Promise<Advance> {
    const stretch = { answers: answers(run.last?.seen ?? 0, seen), now: Date.parse(now), take };
    const { bytes, ...progress } = await run.isolate.run(stretch, timeoutMs);
    const calls = progress.calls.map((call) => callFor(functions, call));
    const last = { seen, now, count: calls.length, digest: digestOfCalls(calls) };
    Object.assign(run, { waves: run.waves + 1, last, bytes });
    return { calls, hasMore: progress.hasMore, end: progress.end, durationMs: progress.durationMs };
  }

  try {
    for (const wave of waves.all.slice(run.waves, waves.count)) {
      await step(wave, 2 * time.total);
      if (!isSame(run.last, wave))
        throw new ScriptCrash('It could not be resumed, as it made other calls than before.');
    }
    const advanced = await step(next, time.left);
    runs.set(key, run);
    return advanced;
  } catch (error) {
    run.isolate.close();
    throw error;
  }
}
