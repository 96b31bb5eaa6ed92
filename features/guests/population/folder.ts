// A population's run in a folder, which always holds the last whole round.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Services } from '../../../activities/step.ts';
import { saveFile, saveLogs } from '../../../audit/run-logs.ts';
import { invalid } from '../../evals/casting.ts';
import type { Population } from '../../evals/schema/population.ts';
import { type Checkpoint, type PopulationRequest, runPopulation } from './run.ts';
import { type PopulationSummary, summaryOf } from './summary.ts';

const CHECKPOINT = 'checkpoint.json';

export interface FolderRequest extends Omit<PopulationRequest, 'from' | 'onRound'> {
  out: string;
  resume?: boolean;
  onRound?(summary: PopulationSummary): void;
}

async function readCheckpoint(path: string): Promise<Checkpoint> {
  const text = await readFile(path, 'utf8');
  try {
    return JSON.parse(text);
  } catch {
    throw invalid(`${path} is damaged, so the run cannot be resumed`);
  }
}

export async function runInFolder(services: Services, { out, resume = false, onRound, ...request }: FolderRequest) {
  const path = join(out, CHECKPOINT);
  if (existsSync(path) !== resume) {
    throw invalid(resume ? `There is no ${path} to resume` : `${out} holds a run: resume it, or name another folder`);
  }
  const from = resume ? await readCheckpoint(path) : undefined;
  const report = (run: Checkpoint, plan: Population) => saveLogs(out, run.logs, summaryOf(run, plan));
  const { checkpoint, plan } = await runPopulation(services, {
    ...request,
    from,
    async onRound(run, plan) {
      await saveFile(out, CHECKPOINT, JSON.stringify(run));
      const summary = await report(run, plan);
      onRound?.(summary);
    },
  });
  // A run that was resumed after its last round has had none.
  return report(checkpoint, plan);
}
