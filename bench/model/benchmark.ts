import { z } from 'zod';
import type { Model } from '../../index.ts';
import { modelOptions } from '../../models/options.ts';
import type { Row } from '../report.ts';
import { loadSources } from './defog.ts';
import { ownText } from './own-text.ts';
import { record } from './recorder.ts';
import { taskRows } from './rows.ts';
import { ARMS } from './run.ts';
import { sqlQuestions } from './sql.ts';
import { chooseTasks, playTasks, SETS } from './tasks.ts';

export const MODEL_PARTS = ['tasks', 'own-text', 'sql'] as const;

/** A small model may never stop by itself. */
const MAX_OUTPUT_TOKENS = 300;

const settings = z.object({
  model: z.string(),
  modelUrl: z.string().optional(),
  parts: z.array(z.enum(MODEL_PARTS)).optional(),
  set: z.enum(SETS).default('all'),
  only: z.array(z.string()).optional(),
  arm: z.enum(ARMS).optional(),
  trace: z.string().optional(),
  data: z.string().optional(),
  databases: z.array(z.string()).default(['restaurants', 'geography']),
  questions: z.int().positive().default(5),
});

export function modelOf(model: string, baseUrl: string | undefined, maxOutputTokens = MAX_OUTPUT_TOKENS): Model {
  const apiKey = process.env.BRIDLE_MODEL_API_KEY;
  const options = baseUrl
    ? { provider: 'openai-compatible', baseUrl, model, apiKey, temperature: 0, maxOutputTokens }
    : model;
  const { data, error } = modelOptions.safeParse(options);
  if (error)
    throw new Error(`${baseUrl ? '--model-url' : '--model, with no --model-url'}: ${error.issues[0]?.message}`);
  return data.model;
}

export async function modelBenchmark(options: z.input<typeof settings>): Promise<Row[]> {
  const { data: given, error } = settings.safeParse(options);
  if (error) throw new Error(error.issues.map(({ path, message }) => `--${String(path[0])}: ${message}`).join('\n'));
  const { arm, only, data, trace } = given;
  const parts = given.parts ?? (only ? ['tasks'] : MODEL_PARTS.filter((part) => part !== 'sql' || data));
  if (parts.includes('sql') && !data) throw new Error('The part sql needs --data');
  const ids = chooseTasks(given.set, only);
  const sources = data && parts.includes('sql') ? await loadSources(data, given.databases) : undefined;
  const run = { ...record(modelOf(given.model, given.modelUrl)), arms: arm ? [arm] : ARMS, trace };
  return [
    ...(parts.includes('tasks') ? taskRows(await playTasks(run, ids)) : []),
    ...(parts.includes('own-text') ? await ownText(run) : []),
    ...(sources ? await sqlQuestions(run, sources, given.questions) : []),
  ];
}
