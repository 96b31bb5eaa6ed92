import { modelOf } from '../model/benchmark.ts';
import type { Row } from '../report.ts';
import { MAX_OUTPUT_TOKENS, realJobs } from './real-jobs.ts';
import { cost, growth, kills, startStage } from './scripts.ts';
import { manyTools } from './tools.ts';

export const BULK_PARTS = ['cost', 'growth', 'kills', 'tools', 'model', 'model-plain'];

interface Options {
  only: string[];
  seed: number;
  model?: string;
  modelUrl?: string;
}

export async function bulk({ only, seed, model, modelUrl }: Options): Promise<Row[]> {
  const rows: Row[] = [];
  const ofScripts = Object.entries({ cost, growth, kills }).filter(([name]) => only.includes(name));
  if (ofScripts.length > 0) {
    const stage = await startStage();
    try {
      for (const [, part] of ofScripts) rows.push(...(await part(stage, seed)));
    } finally {
      await stage.stop();
    }
  }
  if (only.includes('tools')) rows.push(...(await manyTools()));
  const arms = [true, false].filter((scripts) => only.includes(scripts ? 'model' : 'model-plain'));
  if (model) rows.push(...(await realJobs(modelOf(model, modelUrl, MAX_OUTPUT_TOKENS), arms)));
  return rows;
}
