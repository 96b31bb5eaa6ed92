import { distinct, hasColumn, tablesNamed } from './access.ts';
import { rowsTouched } from './catalog.ts';
import { type Binding, type CheckedStatement, checkStatement } from './check.ts';
import type { Cell, Printed, Transaction } from './connection.ts';
import { refuse, StatementError } from './errors.ts';
import { ROW_CHANGES } from './grammar.ts';
import { fullName, quote } from './identifiers.ts';
import { lessonsOf, type Taught } from './lessons.ts';
import { qualifierOf } from './mentions.ts';
import { marksOf, type Row, rowsWithin } from './rows.ts';
import { schemaLessons } from './schemas.ts';
import type { Statement } from './statement.ts';

const ANSWER_BYTES = 16_000_000;

/** What the database must hold after a write. Each row has a cell for each of `columns`, of which the key comes first. */
export interface Expectation {
  table: string;
  columns: string[];
  keyLength: number;
  rows: Cell[][];
  deleted: boolean;
}

export interface WriteResult {
  rowsChanged: number;
  /** The key and the columns that were set. */
  rows: Row[];
}

export async function write(
  transaction: Transaction,
  statement: Statement,
  { tables, maxRows }: { tables: string[]; maxRows: number },
): Promise<Taught<WriteResult> & { expectation: Expectation }> {
  const checked = await checkStatement(transaction, statement, tables);
  const { mention, table } = checked.bindings.find((binding) => binding.mention.use === 'rows') as Binding;
  const { primaryKey } = table;
  if (primaryKey.length === 0) refuse(`${table.label} has no primary key, so a change to it cannot be read back.`);
  const set = table.columns.map(({ name }) => name).filter((name) => statement.assigned?.includes(name) ?? true);
  const columns = [...new Set([...primaryKey, ...set])];
  const returning = columns.map((name) => `${quote(qualifierOf(mention))}.${quote(name)}`).join(', ');

  const { printed, total } = await change(
    checked,
    (sql) => `with changed as (${sql} returning ${returning}) select * from changed limit ${maxRows + 1}`,
  );
  if (total > maxRows) {
    throw new StatementError(
      `Rolled back: it would change ${total} rows, counting cascades and triggers, and the limit is ${maxRows}.`,
    );
  }
  if (printed.count === 0) throw new StatementError('No row was changed: none matched, or the row was already there.');

  const isShown = (_: unknown, index: number) => hasColumn(table, columns[index] ?? '');
  const shown = { fields: printed.fields.filter(isShown), rows: printed.rows.map((row) => row.filter(isShown)) };
  const deleted = statement.type === 'DeleteStmt';
  return {
    result: { rowsChanged: printed.count, rows: rowsWithin(shown, transaction.settings.maxBytes) },
    marks: marksOf(shown.fields, (index) => checked.exposure.kindIn(mention, shown.fields[index]?.name ?? '')),
    lessons: () => lessonsOf(checked),
    expectation: { table: fullName(table), columns, keyLength: primaryKey.length, rows: printed.rows, deleted },
  };
}

export async function readBack(transaction: Transaction, expectation: Expectation): Promise<boolean> {
  const { table, keyLength, rows, deleted } = expectation;
  const columns = expectation.columns.map(quote);
  const keys = rows.map((row) => row.slice(0, keyLength));
  const tuples = keys.map((key, row) => `(${key.map((_, index) => `$${row * keyLength + index + 1}`)})`);
  const sql = `select ${columns} from ${table} where (${columns.slice(0, keyLength)}) in (${tuples})`;
  const found = new Set((await transaction.run(sql, ANSWER_BYTES, keys.flat())).rows.map((row) => JSON.stringify(row)));
  return deleted ? found.size === 0 : rows.every((row) => found.has(JSON.stringify(row)));
}

export type ExecuteResult =
  | { rowsChanged: number; rowsChangedByCascadesAndTriggers: number }
  /** What the tables that are altered, emptied or dropped held before. */
  | { rowsInTables: Record<string, number> };

export async function execute(
  transaction: Transaction,
  statement: Statement,
  tables: string[] | undefined,
): Promise<Taught<ExecuteResult>> {
  const checked = await checkStatement(transaction, statement, tables);
  if (ROW_CHANGES.includes(statement.type)) {
    const { printed, total } = await change(checked);
    const result = { rowsChanged: printed.count, rowsChangedByCascadesAndTriggers: total - printed.count };
    return { result, lessons: () => lessonsOf(checked) };
  }

  const counts: [string, number][] = [];
  for (const table of distinct(checked.bindings.map((binding) => binding.table))) {
    const { rows } = await checked.proceed(`select pg_catalog.count(*) from ${fullName(table)}`, ANSWER_BYTES);
    counts.push([table.label, Number(rows[0]?.[0])]);
  }
  await change(checked);
  const now = await tablesNamed(checked.access, statement.tables);
  return {
    result: { rowsInTables: Object.fromEntries(counts) },
    lessons: () => schemaLessons(checked.access, statement.tables, now),
  };
}

/** Runs the statement and whatever it defers to COMMIT. `total` includes rows that triggers and cascades change. */
async function change(
  checked: CheckedStatement,
  wrap?: (sql: string) => string,
): Promise<{ printed: Printed; total: number }> {
  const { transaction } = checked.access;
  const before = await rowsTouched(transaction);
  const printed = await checked.run(ANSWER_BYTES, wrap);
  if (printed.cut) throw new StatementError(`Rolled back: the database's answer is over ${ANSWER_BYTES} bytes.`);
  await checked.proceed('set constraints all immediate', ANSWER_BYTES);
  return { printed, total: Math.max((await rowsTouched(transaction)) - before, printed.count) };
}
