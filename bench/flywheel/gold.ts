// What is true of a question, as PostgreSQL itself says. None of it passes through Bridle.
import type pg from 'pg';
import type { Question } from './data.ts';

export interface Task extends Question {
  /** The tables that the query names, each with the columns that it uses. */
  needs: Map<string, string[]>;
}

export async function taskOf(client: pg.Client, question: Question): Promise<Task> {
  await client.query(`create or replace temporary view gold as select 1 from (${question.sql}\n) query`);
  const { rows } = await client.query<{ name: string; columns: string[] }>(
    `select r.relname as name, array_remove(array_agg(a.attname::text), null) as columns
     from pg_rewrite w
       join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = w.oid and d.refclassid = 'pg_class'::regclass
       join pg_class r on r.oid = d.refobjid and r.oid <> w.ev_class
       left join pg_attribute a on a.attrelid = r.oid and a.attnum = d.refobjsubid
     where w.ev_class = 'gold'::regclass group by 1 order by 1`,
  );
  return { ...question, needs: new Map(rows.map(({ name, columns }) => [name, columns])) };
}

const SIGNIFICANT_DIGITS = 6;

function cellOf(value: unknown): string {
  if (typeof value === 'boolean') return value ? 't' : 'f';
  const text = String(value);
  return /^-?\d+(\.\d+)?$/.test(text) ? Number(text).toPrecision(SIGNIFICANT_DIGITS) : text;
}

const contentOf = (rows: unknown[][]) => JSON.stringify(rows.map((row) => row.map(cellOf).sort()).sort());

/** Whether these are the rows that the gold query gives now, in any order and under any column names. */
export async function isGold(client: pg.Client, { sql }: Question, rows: object[]): Promise<boolean> {
  const types = { getTypeParser: () => (text: string) => text };
  const gold = await client.query({ text: sql, rowMode: 'array', types });
  return contentOf(gold.rows) === contentOf(rows.map(Object.values));
}
