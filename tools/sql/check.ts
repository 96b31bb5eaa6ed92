// The checks of a statement that need the database's catalog.

import pg from 'pg';
import { type Access, accessOf, hasColumn, listing, matches, type Table, tablesNamed } from './access.ts';
import { hiddenCalls, typesNamed } from './catalog.ts';
import type { Printed, Transaction } from './connection.ts';
import { refuse } from './errors.ts';
import { explain, type Involved, noSuchColumn, noSuchTables } from './explain.ts';
import { isHarmless } from './functions.ts';
import { qualifierOf, type TableMention, written } from './mentions.ts';
import { type Exposure, exposureOf } from './privacy.ts';
import { rewrite } from './rewrite.ts';
import type { Statement } from './statement.ts';

export interface Binding {
  mention: TableMention;
  table: Table;
}

/** A statement that may run in its transaction. */
export interface CheckedStatement {
  access: Access;
  statement: Statement;
  bindings: Binding[];
  exposure: Exposure;
  /** Runs the statement, inside whatever `wrap` puts round it. */
  run(byteBudget: number, wrap?: (sql: string) => string): Promise<Printed>;
  /** Runs SQL that continues the statement's work, and so may fail for the statement's reasons. */
  proceed(sql: string, byteBudget: number): Promise<Printed>;
}

const SYSTEM_COLUMNS = ['ctid', 'xmin', 'xmax', 'cmin', 'cmax', 'tableoid'];

/** `changeable` narrows the tables that the statement may change. */
export async function checkStatement(
  transaction: Transaction,
  statement: Statement,
  changeable?: string[],
): Promise<CheckedStatement> {
  const access = await accessOf(transaction);
  const created = statement.tables.find(({ use }) => use === 'create');
  if (created) checkCreation(access, created, changeable);
  const names = statement.tables.filter((mention) => !created || written(mention) !== written(created));
  const involved: Involved = { access, names, tables: await tablesNamed(access, names) };
  if (involved.tables.includes(undefined)) throw await noSuchTables(involved);

  const bindings = names.map((mention, index) => ({ mention, table: involved.tables[index] as Table }));
  for (const binding of bindings.filter(({ mention }) => mention.use !== 'read')) {
    checkChange(access, binding, changeable);
    if (binding.mention.use === 'rows' && binding.table.narrowed) checkTarget(statement, binding, involved);
  }
  const exposure = await exposureOf(
    access,
    statement,
    bindings,
    await checkHiddenCalls(transaction, statement, bindings),
  );

  const proceed = (sql: string, byteBudget: number) =>
    transaction.run(sql, byteBudget).catch((error) => {
      throw error instanceof pg.DatabaseError ? explain(error, sql, involved, exposure) : error;
    });
  const sql = rewrite(statement, bindings, transaction.settings.functions);
  return {
    access,
    statement,
    bindings,
    exposure,
    proceed,
    run: (byteBudget, wrap) => proceed(wrap?.(sql) ?? sql, byteBudget),
  };
}

function checkCreation(access: Access, mention: TableMention, changeable: string[] | undefined): void {
  if (access.scoped) refuse('this session may change only rows.');
  const schema = mention.schema ?? access.searchPath[0] ?? '';
  const place = { schema, name: mention.name, onPath: access.searchPath.includes(schema), incidental: false };
  if (!listing(access, place) || changeable?.every((pattern) => !matches(pattern, place))) {
    refuse(`this tool may not create ${schema}.${mention.name}.`);
  }
}

function checkChange({ scoped }: Access, { mention, table }: Binding, changeable: string[] | undefined): void {
  if (changeable?.every((pattern) => !matches(pattern, table))) {
    refuse(`this tool may not change ${table.label}. It may change: ${changeable.join(', ')}.`);
  }
  if (scoped && mention.use === 'structure') refuse('this session may change only rows.');
  if (scoped && !table.secured) refuse(`${table.label} is public, so this session may only read it.`);
  if (table.narrowed && mention.use === 'structure') refuse(`only the rows of ${table.label} may be changed.`);
}

/**
 * Checks the columns named of a narrowed table that is changed. Unlike one that is read, no subquery can replace it.
 */
function checkTarget(statement: Statement, { mention, table }: Binding, involved: Involved): void {
  const { assigned, arbiters, columns } = statement;
  if (!assigned) refuse(`list the columns of ${table.label} that the INSERT sets.`);
  if (!arbiters) refuse('name the columns of ON CONFLICT, not a constraint.');
  const ownNames = [qualifierOf(mention), 'excluded'];
  const unknown = [...assigned, ...arbiters].find((name) => !hasColumn(table, name));
  if (unknown !== undefined) throw noSuchColumn(unknown, involved);

  for (const { qualifier, name } of columns.filter((column) => !hasColumn(table, column.name))) {
    const isOwn = qualifier !== undefined && ownNames.includes(qualifier);
    if (isOwn ? name === '' : qualifier === undefined && ownNames.includes(name)) {
      refuse(`name the columns of ${table.label}, not its whole row.`);
    }
    const isHidden = qualifier === undefined && [...table.hiddenColumns, ...SYSTEM_COLUMNS].includes(name);
    if (isOwn || isHidden) throw noSuchColumn(name, involved);
  }
}

/**
 * Field syntax, operators and casts can all call a function or read the catalog without looking like it. Gives the
 * fields and operators that may call a listed function.
 */
async function checkHiddenCalls(
  transaction: Transaction,
  statement: Statement,
  bindings: Binding[],
): Promise<string[]> {
  const { functions } = transaction.settings;
  const isSurelyColumn = (qualifier: string, column: string) => {
    const meant = bindings.filter(({ mention }) => qualifierOf(mention) === qualifier);
    const isPlain = ({ mention, table }: Binding) => !mention.alias?.colnames && hasColumn(table, column);
    return !statement.derived.has(qualifier) && meant.length > 0 && meant.every(isPlain);
  };
  const doubtful = statement.columns.filter(
    ({ qualifier, name }) => qualifier && name && !isSurelyColumn(qualifier, name),
  );
  const fields = [...statement.fields, ...doubtful.map(({ name }) => name)];

  const viaListed: string[] = [];
  for (const { via, schema, name } of await hiddenCalls(transaction, fields, [...statement.operators])) {
    const isListed = functions.includes(name) || functions.includes(`${schema}.${name}`);
    if (isListed) viaListed.push(via);
    else if (!(via === name && isHarmless([schema, name]))) {
      refuse(`"${via}" may call the function ${name}, which is not allowed. If it is a column, drop its qualifier.`);
    }
  }

  const types = await typesNamed(transaction, [...fields, ...statement.types.map((name) => name.at(-1) ?? '')]);
  const cast = types.find(
    ({ schema, name, revealing }) => revealing && schema === 'pg_catalog' && fields.includes(name),
  );
  if (cast) refuse(`the type ${cast.name} is not available.`);
  for (const parts of statement.types) {
    const [name, schema] = parts.toReversed();
    const type = types.find((each) => each.name === name && (schema ? each.schema === schema : each.onPath));
    const isSerial = !type && /^(small|big)?serial[248]?$/.test(parts.join('.'));
    if (!isSerial && (!type || type.revealing)) refuse(`the type ${parts.join('.')} is not available.`);
  }
  return viaListed;
}
