import type pg from 'pg';
import type { ToolSource } from '../../core/types/tool.ts';
import { sqlTools, type Tool } from '../../index.ts';
import { chooseDatabase } from '../database.ts';
import { half, INSTRUCTIONS, type Question, type Source } from '../flywheel/data.ts';
import { openScratchSpace, type Scratch } from '../flywheel/scratch.ts';
import { answerProblem, type Query, queriesIn } from '../flywheel/session.ts';
import type { Row } from '../report.ts';
import { playBare } from './bare.ts';
import { playInBridle, withHarness } from './bridle.ts';
import { atLeast } from './rows.ts';
import { type Arm, measure, type Run } from './run.ts';
import { type Ending, found } from './task.ts';

interface Database extends Scratch {
  name: string;
  questions: Question[];
}

type Play = (database: Database, question: Question) => Promise<Ending & { queries: Query[] }>;

export async function sqlQuestions(run: Run, sources: Source[], perDatabase: number): Promise<Row[]> {
  const server = await chooseDatabase({});
  if (!server.url) throw new Error('This needs a PostgreSQL server: install one, or set BRIDLE_DATABASE_URL');
  const space = await openScratchSpace(server.url);
  try {
    const databases: Database[] = [];
    for (const { name, script, questions } of sources) {
      databases.push({ ...(await space.create(script)), name, questions: half(questions, 1).slice(0, perDatabase) });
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

async function schemaOf(client: pg.Client): Promise<string> {
  const { rows } = await client.query<{ line: string }>(
    `select format('%I (%s)', table_name, string_agg(format('%I %s', column_name, data_type), ', ' order by ordinal_position)) as line
     from information_schema.columns where table_schema = any(current_schemas(false))
     group by table_schema, table_name order by 1`,
  );
  return rows.map(({ line }) => line).join('\n');
}
