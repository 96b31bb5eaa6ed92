import pg from 'pg';
import type { Mark } from '../../privacy/schema.ts';
import type { Printed } from './connection.ts';

export type Row = Record<string, string | boolean | null>;

/** A name that repeats gets a number. */
function columnsOf(fields: Printed['fields']) {
  const taken = new Set<string>();
  return fields.map(({ name, dataTypeID }) => {
    let key = name;
    for (let number = 2; taken.has(key); number++) key = `${name}_${number}`;
    taken.add(key);
    return { key, isBoolean: dataTypeID === pg.types.builtins.BOOL };
  });
}

/** The private fields of a result that has these columns under `rows`. */
export function marksOf(fields: Printed['fields'], kindAt: (index: number) => string | undefined): Mark[] {
  return columnsOf(fields).flatMap(({ key }, index) => {
    const kind = kindAt(index);
    return kind ? { kind, field: `rows.${key}` } : [];
  });
}

/** The first rows, as many as fit in `maxBytes` of JSON. */
export function rowsWithin({ fields, rows }: Pick<Printed, 'fields' | 'rows'>, maxBytes: number): Row[] {
  const columns = columnsOf(fields);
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
