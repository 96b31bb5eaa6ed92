import type { Lesson } from '../../core/types/lessons.ts';
import { accessOf, distinct, tablesNamed, usableRelations } from './access.ts';
import { checkStatement } from './check.ts';
import type { Transaction } from './connection.ts';
import { StatementError } from './errors.ts';
import { noSuchTables } from './explain.ts';
import { identifierOf } from './identifiers.ts';
import { lessonsOf, type Taught } from './lessons.ts';
import { type TableName, written } from './mentions.ts';
import { marksOf, type Row, rowsWithin } from './rows.ts';
import { headingOf, schemaLessons, schemaOf } from './schemas.ts';
import { mayHideMisspelling, type Respelling, respell } from './spelling.ts';
import { classify, type Statement } from './statement.ts';

/** Room for the protocol's own bytes, so that a result that fits never costs a connection. */
const WIRE_ALLOWANCE = 256_000;
/** Listing a database of up to this size teaches all its schemas, so that a later question about any table needs no look-up. */
const TABLES_LEARNED_AT_ONCE = 50;

export async function listTables(transaction: Transaction): Promise<Taught<{ tables: string[] }>> {
  const access = await accessOf(transaction);
  const relations = await usableRelations(access);
  const names = relations.length <= TABLES_LEARNED_AT_ONCE ? relations : [];
  const tables = await tablesNamed(access, names);
  return { result: { tables: relations.map(headingOf) }, lessons: () => schemaLessons(access, names, tables) };
}

/** With more tables than this, not even their outlines would fit a usual `primeTokens`. */
const TABLES_PRIMED = 200;

export async function allSchemas(transaction: Transaction): Promise<Lesson[]> {
  const access = await accessOf(transaction);
  const names = await usableRelations(access);
  return names.length > TABLES_PRIMED ? [] : schemaLessons(access, names, await tablesNamed(access, names));
}

export async function describeTables(
  transaction: Transaction,
  given: string[],
): Promise<Taught<{ tables: string[]; notFound?: string[] }>> {
  const access = await accessOf(transaction);
  const names = given.map(tableNameOf);
  const tables = await tablesNamed(access, names);
  const found = distinct(tables);
  if (found.length === 0) throw await noSuchTables({ access, names, tables });
  const notFound = names.filter((_, index) => !tables[index]).map(written);
  return {
    result: { tables: found.map(schemaOf), ...(notFound.length > 0 && { notFound }) },
    lessons: () => schemaLessons(access, names, tables),
  };
}

function tableNameOf(text: string): TableName {
  const [, ...parts] = /^(?:("(?:[^"]|"")+"|[^".]+)\.)?("(?:[^"]|"")+"|[^".]+)$/.exec(text.trim()) ?? [];
  const [schema, name = text] = parts.map((part?: string) => part && identifierOf(part));
  return { schema, name };
}

export interface QueryResult extends Omit<Respelling, 'sql'> {
  rowCount: number;
  truncated?: string;
  rows: Row[];
}

async function fetchRows(transaction: Transaction, statement: Statement) {
  const { maxRows, maxBytes } = transaction.settings;
  const checked = await checkStatement(transaction, statement);
  const budget = maxBytes + WIRE_ALLOWANCE;
  const declared = await checked.run(budget, (sql) => `declare bridle_rows no scroll cursor for ${sql}`);
  const fetched = declared.cut ? declared : await checked.proceed(`fetch ${maxRows + 1} from bridle_rows`, budget);
  return { checked, fetched };
}

/** Runs the query again if a value of it is spelt otherwise in its column. */
async function fetchRespelt(transaction: Transaction, statement: Statement) {
  const first = await fetchRows(transaction, statement);
  const { rows, cut } = first.fetched;
  const mayBeEmpty =
    rows.length <= 1 && (rows[0]?.some((cell) => cell === null || /^(0(\.0+)?|f)$/.test(cell)) ?? true);
  const { sql, ...told } =
    !cut && (mayBeEmpty || mayHideMisspelling(first.checked)) ? await respell(first.checked) : {};
  if (sql === undefined) return { ...first, told };
  await transaction.ask('close bridle_rows');
  return { ...(await fetchRows(transaction, await classify(sql, 'query', transaction.settings.functions))), told };
}

export async function query(transaction: Transaction, statement: Statement): Promise<Taught<QueryResult>> {
  const { maxRows, maxBytes } = transaction.settings;
  const { checked, fetched, told } = await fetchRespelt(transaction, statement);
  const rows = rowsWithin({ ...fetched, rows: fetched.rows.slice(0, maxRows) }, maxBytes);
  const hasMore = fetched.cut || rows.length < fetched.rows.length;
  if (hasMore && rows.length === 0) {
    throw new StatementError(
      `The first row is over ${maxBytes} bytes. Select fewer columns, or cut long ones with left().`,
    );
  }
  const truncated = 'There are more rows than these. Filter, aggregate, or page with ORDER BY and OFFSET.';
  return {
    result: { rowCount: rows.length, ...(hasMore && { truncated }), ...told, rows },
    marks: marksOf(fetched.fields, checked.exposure.kindAt),
    lessons: () => lessonsOf(checked),
  };
}
