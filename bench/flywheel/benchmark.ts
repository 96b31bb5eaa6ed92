import { z } from 'zod';
import type { Model } from '../../index.ts';
import { chooseDatabase } from '../database.ts';
import { modelOf } from '../model/benchmark.ts';
import { record } from '../model/recorder.ts';
import type { Run } from '../model/run.ts';
import type { Row } from '../report.ts';
import { openScratchSpace } from '../sql/scratch.ts';
import { answeringOnce } from './answers.ts';
import { askBare, askInBridle } from './arms.ts';
import { geoquery } from './geoquery.ts';
import { retail } from './retail.ts';
import { type Results, rowsOf } from './rows.ts';
import { teach } from './teaching.ts';
import type { Workload } from './workload.ts';

const WORKLOADS = ['geoquery', 'retail'] as const;
const ARMS = ['bare', 'pasted', 'bridle', 'misled'] as const;

const settings = z.object({
  data: z.string(),
  model: z.string(),
  modelUrl: z.string().optional(),
  workloads: z.array(z.enum(WORKLOADS)).default([...WORKLOADS]),
  arms: z.array(z.enum(ARMS)).default([...ARMS]),
  taught: z.array(z.int().nonnegative()).default([0, 50, 200, 525]),
  split: z.string().default('dev'),
  questions: z.int().positive().optional(),
  answers: z.string().optional(),
  trace: z.string().optional(),
});
type Settings = z.output<typeof settings>;

/** `newMemory` gives the environment of a harness with a database of its own. */
async function measure(
  run: Run,
  workload: Workload,
  given: Settings,
  newMemory: () => Promise<Record<string, string>>,
) {
  const { name, taught } = workload;
  const tasks = workload.asked.slice(0, given.questions);
  const arms = given.arms.filter((arm) => name === 'geoquery' || arm === 'bridle');
  const results: Results = { bridle: new Map() };
  if (arms.includes('bridle')) {
    const env = await newMemory();
    const counts =
      name === 'geoquery' ? given.taught.map((count) => Math.min(count, taught.length)) : [0, taught.length];
    let done = 0;
    for (const count of [...new Set(counts)].sort((one, other) => one - other)) {
      if (count > done) await teach(workload, taught.slice(done, count), env);
      done = count;
      results.bridle.set(count, await askInBridle(run, workload, tasks, env, String(count)));
    }
  }
  if (arms.includes('misled')) {
    const env = await newMemory();
    await teach(workload, taught, env, true);
    results.misled = await askInBridle(run, workload, tasks, env, 'misled');
  }
  if (arms.includes('pasted')) results.pasted = await askBare(run, workload, tasks, true);
  if (arms.includes('bare')) results.bare = await askBare(run, workload, tasks, false);
  return rowsOf(name, results, taught.length);
}

export async function flywheel(options: z.input<typeof settings>, student?: Model): Promise<Row[]> {
  const { data: given, error } = settings.safeParse(options);
  if (error) throw new Error(error.issues.map(({ path, message }) => `--${String(path[0])}: ${message}`).join('\n'));
  const model = student ?? answeringOnce(modelOf(given.model, given.modelUrl), given.answers);
  const run: Run = { ...record(model), arms: [], trace: given.trace };
  const server = await chooseDatabase({});
  if (!server.url) throw new Error('This needs a PostgreSQL server: install one, or set BRIDLE_DATABASE_URL');
  const space = await openScratchSpace(server.url);
  try {
    const rows: Row[] = [];
    for (const name of given.workloads) {
      const workload = await (name === 'retail' ? retail(given.data) : geoquery(given.data, given.split, space.create));
      rows.push(
        ...(await measure(run, workload, given, async () => ({ BRIDLE_DATABASE_URL: (await space.create()).url }))),
      );
    }
    return rows;
  } finally {
    await space.close();
    await server.stop?.();
  }
}
