import { getEncoding } from 'js-tiktoken';
import { paginate } from '../../client/index.ts';
import { type Config, type Harness, type ModelOptions, sqlTools } from '../../index.ts';
import { createTestHarness, scriptedModel } from '../../testing/index.ts';
import { chooseDatabase } from '../database.ts';
import { progress, type Row } from '../report.ts';
import { half, INSTRUCTIONS, loadSources } from './data.ts';
import { type Task, taskOf } from './gold.ts';
import { type Rename, renameColumn, renamed, uses } from './rename.ts';
import { comparisonRows, renameRow } from './rows.ts';
import { openScratchSpace, type Scratch } from './scratch.ts';
import { ask, type Outcome } from './session.ts';
import { standIn } from './stand-in.ts';

export interface FlywheelOptions {
  data: string;
  only?: string[];
  /** How many questions of each database to measure. */
  questions?: number;
  modelUrl?: string;
  model?: string;
}

interface Subject extends Scratch {
  name: string;
  tasks: Task[];
  rename?: Rename | undefined;
}

/** A small model may never stop by itself. */
const LIVE = { maxOutputTokens: 200, modelCallsPerTurn: 6 };

export async function flywheel({ data, only, questions, modelUrl, model }: FlywheelOptions): Promise<Row[]> {
  if (!modelUrl !== !model) throw new Error('--model-url and --model go together');
  if (questions !== undefined && !(Number.isInteger(questions) && questions > 0))
    throw new Error('--questions: expected a whole number above 0');
  const live: ModelOptions | undefined =
    modelUrl && model
      ? {
          provider: 'openai-compatible',
          baseUrl: modelUrl,
          model,
          temperature: 0,
          maxOutputTokens: LIVE.maxOutputTokens,
        }
      : undefined;
  const sources = await loadSources(data, only);
  const server = await chooseDatabase({});
  if (!server.url) throw new Error('This needs a PostgreSQL server: install one, or set BRIDLE_DATABASE_URL');
  const space = await openScratchSpace(server.url);
  try {
    const subjects: Subject[] = [];
    for (const { name, script, questions } of sources) {
      const scratch = await space.create(script);
      subjects.push({ ...scratch, name, tasks: await inTurn(questions, (each) => taskOf(scratch.client, each)) });
    }
    const env = { BRIDLE_DATABASE_URL: (await space.create()).url };
    const withHarness = async <Result>(
      model: ModelOptions | undefined,
      work: (harness: Harness) => Promise<Result>,
    ) => {
      const harness = await createTestHarness(configOf(subjects, model), { env });
      return work(harness).finally(harness.close);
    };

    await withHarness(undefined, (harness) => Promise.all(subjects.map((subject) => workThrough(harness, subject))));
    return await withHarness(live, async (harness) => {
      const rows = comparisonRows(await inTurn(subjects, (subject) => compare(harness, subject, questions)));
      return live ? rows : [...rows, ...(await inTurn(subjects, (subject) => afterRename(harness, subject)))];
    });
  } finally {
    await space.close();
    await server.stop?.();
  }
}

async function inTurn<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(await work(item));
  return results;
}

/** Two agents for each database, which differ only in whether they have memory. */
function configOf(subjects: Subject[], live: ModelOptions | undefined): Config {
  const tokenizer = getEncoding('o200k_base');
  const agents = subjects.flatMap((subject) => {
    const wordings = (input: string) =>
      subject.tasks
        .filter((task) => task.input === input)
        .slice(0, 1)
        .flatMap((task) => (subject.rename ? [renamed(task, subject.rename), task] : task));
    const fetch = live ?? scriptedModel(standIn(wordings), { countTokens: (text) => tokenizer.encode(text).length });
    const agent = { instructions: INSTRUCTIONS, models: { fetch }, tools: [sqlTools({ url: subject.url })] };
    return [
      [`${subject.name}-on`, agent],
      [`${subject.name}-off`, { ...agent, primeTokens: 0, learn: false }],
    ];
  });
  return { agents: Object.fromEntries(agents), ...(live && { limits: { modelCallsPerTurn: LIVE.modelCallsPerTurn } }) };
}

function askAll(harness: Harness, { name, client }: Subject, arm: 'on' | 'off', tasks: Task[]): Promise<Outcome[]> {
  return inTurn(tasks, (task) => ask(harness, `${name}-${arm}`, client, task));
}

async function workThrough(harness: Harness, subject: Subject): Promise<void> {
  const outcomes = await askAll(harness, subject, 'on', half(subject.tasks, 0));
  const right = outcomes.filter((each) => each.right).length;
  progress(`${subject.name}: worked through ${outcomes.length} questions, ${right} right`);
}

async function compare(harness: Harness, subject: Subject, limit: number | undefined) {
  const tasks = half(subject.tasks, 1).slice(0, limit);
  progress(`${subject.name}: measuring ${tasks.length} questions`);
  const off = await askAll(harness, subject, 'off', tasks);
  return { database: subject.name, off, on: await askAll(harness, subject, 'on', tasks) };
}

/** Asks every question that uses the column, and then the first of them again. */
async function afterRename(harness: Harness, subject: Subject): Promise<Row> {
  const procedures: string[] = [];
  const { memories } = harness.clients.admin;
  for await (const { text, source } of paginate((cursor) => memories.list({ cursor, kind: 'procedure' }))) {
    const { agent } = await harness.clients.operator.sessions.get(source.sessionId ?? '');
    if (agent === `${subject.name}-on`) procedures.push(text);
  }
  const rename = await renameColumn(subject.client, procedures, subject.tasks);
  subject.rename = rename;
  const tasks = rename ? subject.tasks.filter((task) => uses(task, rename)).map((task) => renamed(task, rename)) : [];
  progress(`${subject.name}: asking ${tasks.length} questions after a rename`);
  return renameRow(subject.name, rename, await askAll(harness, subject, 'on', [...tasks, ...tasks.slice(0, 1)]));
}
