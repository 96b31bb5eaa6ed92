import pg from 'pg';
import type { Printed } from './connection.ts';

export type Row = Record<string, string | boolean | null>;

/** The first rows, as many as fit in `maxBytes` of JSON. A name that repeats gets a number. */
export function rowsWithin({ fields, rows }: Pick<Printed, 'fields' | 'rows'>, maxBytes: number): Row[] {
  const taken = new Set<string>();
  const columns = fields.map(({ name, dataTypeID }) => {
    let key = name;
    for (let number = 2; taken.has(key); number++) key = `${name}_${number}`;
    taken.add(key);
    return { key, isBoolean: dataTypeID === pg.types.builtins.BOOL };
  });
  const kept: Row[] = [];
  let bytes = 0;
  for (const cells of rows) {
    const row: Row = Object.fromEntries(
      columns.map(({ key, isBoolean }, index) => {
        const cell = cells[index] ?? null;
        return [key, isBoolean && cell !== null ? cell === 't' : cell];
      }),
    );
    bytes += Buffer.byteLength(JSON.stringify(row)) + 1;
    if (bytes > maxBytes) break;
    kept.push(row);
  }
  return kept;
}
