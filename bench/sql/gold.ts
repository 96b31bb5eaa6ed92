// What is true of a question, as PostgreSQL itself says. None of it passes through Bridle.
import type pg from 'pg';

const SIGNIFICANT_DIGITS = 6;

export function cellOf(value: unknown): string {
  if (typeof value === 'boolean') return value ? 't' : 'f';
  const text = String(value);
  return /^-?\d+(\.\d+)?$/.test(text) ? Number(text).toPrecision(SIGNIFICANT_DIGITS) : text;
}

const contentOf = (rows: unknown[][]) => JSON.stringify(rows.map((row) => row.map(cellOf).sort()).sort());

export async function goldRows(client: pg.Client, sql: string): Promise<unknown[][]> {
  const types = { getTypeParser: () => (text: string) => text };
  return (await client.query({ text: sql, rowMode: 'array', types })).rows;
}

/** Whether these are the rows that the gold query gives now, in any order and under any column names. */
export async function isGold(client: pg.Client, sql: string, rows: object[]): Promise<boolean> {
  return contentOf(await goldRows(client, sql)) === contentOf(rows.map(Object.values));
}
