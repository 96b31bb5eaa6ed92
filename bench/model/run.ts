import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { progress } from '../report.ts';
import { type Exchange, type Recorder, usageOf } from './recorder.ts';
import type { Ending } from './task.ts';
import { traceOf } from './trace.ts';

export const ARMS = ['bare', 'bridle'] as const;
export type Arm = (typeof ARMS)[number];

/** What the parts of one run share. */
export interface Run extends Recorder {
  arms: readonly Arm[];
  /** The folder for traces. */
  trace?: string | undefined;
}

export interface Judged extends Ending {
  problems: string[];
}

/** Plays one task, prints its line and writes its trace. */
export async function measure<Result extends Judged>(
  run: Run,
  arm: Arm,
  id: string,
  play: () => Promise<Result>,
): Promise<Result & { arm: Arm; calls: number; tokens: number; exchanges: Exchange[] }> {
  const start = performance.now();
  const result = await play();
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  const exchanges = run.take();
  const { calls, tokens } = usageOf(exchanges);
  const { problems, reply, verified } = result;
  const mark = verified === undefined ? '' : `, ${verified ? 'verified' : 'unverified'}`;
  const verdict = `${problems.length > 0 ? `WRONG: ${problems.join('; ')}` : 'right'} (${calls} calls, ${seconds} s${mark})`;
  progress(`${arm} ${id}: ${verdict.replace(/\s+/g, ' ')}`);
  if (run.trace) {
    await mkdir(run.trace, { recursive: true });
    const notes = { 'reply given': reply ?? '(none)', verdict };
    await writeFile(join(run.trace, `${id}.${arm}.txt`), traceOf(exchanges, notes));
  }
  return { ...result, arm, calls, tokens, exchanges };
}
