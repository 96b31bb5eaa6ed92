import type pg from 'pg';
import type { SessionEvent } from '../../client/index.ts';
import type { ToolSource } from '../../core/types/tool.ts';
import { sqlTools, type Tool } from '../../index.ts';
import { chooseDatabase } from '../database.ts';
import type { Row } from '../report.ts';
import { isGold } from '../sql/gold.ts';
import { schemaOf } from '../sql/schema.ts';
import { openScratchSpace, type Scratch } from '../sql/scratch.ts';
import { playBare } from './bare.ts';
import { playInBridle, withHarness } from './bridle.ts';
import { INSTRUCTIONS, type Question, type Source } from './defog.ts';
import { atLeast } from './rows.ts';
import { type Arm, measure, type Run } from './run.ts';
import { type Ending, found } from './task.ts';

interface Database extends Scratch {
  name: string;
  questions: Question[];
}

interface Query {
  ok: boolean;
  /** Its result as JSON, or its error. */
  text: string;
}

type Play = (database: Database, question: Question) => Promise<Ending & { queries: Query[] }>;

export async function sqlQuestions(run: Run, sources: Source[], perDatabase: number): Promise<Row[]> {
  const server = await chooseDatabase({});
  if (!server.url) throw new Error('This needs a PostgreSQL server: install one, or set BRIDLE_DATABASE_URL');
  const space = await openScratchSpace(server.url);
  try {
    const databases: Database[] = [];
    for (const { name, script, questions } of sources) {
      databases.push({
        ...(await space.create(script)),
        name,
        questions: questions.filter((_, index) => index % 2 === 1).slice(0, perDatabase),
      });
    }
    const bare = run.arms.includes('bare') ? await askAll(run, 'bare', databases, askBare(run)) : undefined;
    const bridle = run.arms.includes('bridle') ? await askInBridle(run, databases) : undefined;
    return [bare ?? [], bare && bridle ? atLeast(bare.value, bridle) : (bridle ?? [])].flat();
  } finally {
    await space.close();
    await server.stop?.();
  }
}

async function askAll(run: Run, arm: Arm, databases: Database[], play: Play): Promise<Row> {
  const verdicts: boolean[] = [];
  for (const database of databases) {
    for (const [at, question] of database.questions.entries()) {
      const { problems } = await measure(run, arm, `${database.name}-${at + 1}`, async () => {
        const ending = await play(database, question);
        const problem = ending.reply
          ? await answerProblem(database.client, question, ending.queries)
          : `no reply (${ending.handedOver ? 'handed over' : (ending.failure ?? 'empty')})`;
        return { ...ending, problems: problem ? [problem] : [] };
      });
      verdicts.push(problems.length === 0);
    }
  }
  const value = verdicts.filter(Boolean).length;
  return { name: `SQL questions right, ${arm}`, value, unit: 'questions', note: `of ${verdicts.length}` };
}

function askInBridle(run: Run, databases: Database[]): Promise<Row> {
  const agents = databases.map(({ name, url }) => [
    name,
    { instructions: INSTRUCTIONS, tools: [sqlTools({ url })], learn: false },
  ]);
  return withHarness(run.model, { agents: Object.fromEntries(agents) }, (harness) =>
    askAll(run, 'bridle', databases, async ({ name }, question) => {
      const ending = await playInBridle(harness, { name, audience: 'operator' }, question);
      return { ...ending, queries: queriesIn(ending.events) };
    }),
  );
}

function askBare({ model }: Run): Play {
  return async ({ url, client }, question) => {
    const source = sqlTools({ url });
    const queries: Query[] = [];
    const instructions = `${INSTRUCTIONS}\n\nIts tables:\n${await schemaOf(client)}`;
    const tools = [await queryTool(source, queries)];
    return { ...(await playBare(model, { instructions, tools }, question).finally(source.close)), queries };
  };
}

/** Bridle's own, so that both arms get the same rows and errors, and neither can change the database. */
async function queryTool(source: ToolSource, worked: Query[]): Promise<Tool> {
  const { tools } = await source.list();
  const tool = found(
    tools.find(({ spec }) => spec.name === 'sql_query'),
    'sql_query',
  );
  return {
    ...tool,
    async run(args, context) {
      const result = await tool.run(args, context);
      worked.push({ ok: true, text: JSON.stringify(result) });
      return result;
    },
  };
}

function queriesIn(events: SessionEvent[]): Query[] {
  return events.flatMap(({ type, data }) => (type === 'agent.tool_returned' && data.tool === 'sql_query' ? data : []));
}

/** Empty if the last working query gave the gold rows. */
async function answerProblem(client: pg.Client, { sql }: Question, queries: Query[]): Promise<string> {
  const answer = queries.findLast(({ ok }) => ok);
  if (!answer) return queries.at(-1)?.text ?? 'no query';
  return (await isGold(client, sql, JSON.parse(answer.text).rows)) ? '' : 'other rows than the gold ones';
}
