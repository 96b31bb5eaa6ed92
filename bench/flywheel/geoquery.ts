// GeoQuery: real questions about one small database, which recur in other words.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { sqlTools } from '../../index.ts';
import { cellOf, goldRows } from '../sql/gold.ts';
import { schemaOf } from '../sql/schema.ts';
import type { Scratch } from '../sql/scratch.ts';
import { shuffled, states, type Task, type Workload } from './workload.ts';

const INSTRUCTIONS = 'Answer the question from the database.';
/** A reply may sum up a longer list. */
const MOST_VALUES_STATED = 5;

const record = z.object({ split: z.string(), question: z.string().min(1), sql: z.string().min(1) });

const columnsOf = (rows: unknown[][]) =>
  (rows[0] ?? []).map((_, at) => [...new Set(rows.map((row) => cellOf(row[at])))].sort().join('\n'));

async function taskOf({ client }: Scratch, { question, sql }: z.output<typeof record>): Promise<Task> {
  const gold = await goldRows(client, sql);
  const values = [...new Set(gold.flat().map(String))];
  return {
    input: question,
    rounds: [[{ name: 'sql_query', args: { sql } }]],
    problemsOf(reply, results) {
      const rows = results.map((text) => JSON.parse(text).rows).findLast(Array.isArray);
      if (!rows) return ['no query worked'];
      const found = columnsOf(rows.map(Object.values));
      if (!columnsOf(gold).every((column) => found.includes(column))) return ['other rows than the gold ones'];
      const isStated = (value: string) => states(reply, value) || (value === '0' && /\bno(t|ne)?\b/i.test(reply));
      return values.length > MOST_VALUES_STATED
        ? []
        : values.filter((each) => !isStated(each)).map((each) => `the reply lacks ${each}`);
    },
  };
}

export async function geoquery(
  data: string,
  split: string,
  create: (script: string) => Promise<Scratch>,
): Promise<Workload> {
  const read = (file: string) => readFile(join(data, 'geoquery', file), 'utf8');
  const records = (await read('questions.jsonl'))
    .split('\n')
    .flatMap((line) => (line.trim() ? record.parse(JSON.parse(line)) : []));
  if (!records.some((each) => each.split === split)) throw new Error(`--split: no question is in "${split}"`);
  const scratch = await create(await read('database.sql'));
  async function tasksOf(wanted: string): Promise<Task[]> {
    const tasks: Task[] = [];
    for (const each of records) if (each.split === wanted) tasks.push(await taskOf(scratch, each));
    return shuffled(tasks);
  }
  return {
    name: 'geoquery',
    instructions: INSTRUCTIONS,
    tools: () => [sqlTools({ url: scratch.url })],
    async bare() {
      const source = sqlTools({ url: scratch.url });
      const tools = (await source.list()).tools.filter(({ spec }) => spec.name === 'sql_query');
      return {
        instructions: `${INSTRUCTIONS}\n\nIts tables:\n${await schemaOf(scratch.client)}`,
        tools,
        close: source.close,
      };
    },
    taught: await tasksOf('train'),
    asked: await tasksOf(split),
  };
}
