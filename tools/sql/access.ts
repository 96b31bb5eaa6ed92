// Which tables and columns a session may use.

import { allRelations, type Relation, type RelationInFull, type Rights, relationsNamed, rightsOf } from './catalog.ts';
import type { Transaction } from './connection.ts';
import { refuse } from './errors.ts';
import type { TableName } from './mentions.ts';
import { type PrivateColumn, privateColumnsOf } from './private-columns.ts';

/** A table with only what the session may see of it. */
export interface Table extends RelationInFull {
  /** The session may use only `columns`, so a statement must not read the table directly. */
  narrowed: boolean;
  hiddenColumns: string[];
  /** The primary key, hidden columns included. Empty if there is none, or the role cannot read it. */
  primaryKey: string[];
}

export interface Access extends Rights {
  transaction: Transaction;
  /** Every row must pass row-level security, or be in a public table. */
  scoped: boolean;
  privateColumns: PrivateColumn[];
}

type Place = Pick<Relation, 'schema' | 'name' | 'onPath' | 'incidental'>;

/** PostgreSQL's own schemas, and the harness's. */
export const RESERVED_SCHEMA = /^(pg_|information_schema$|bridle$)/;

export async function accessOf(transaction: Transaction): Promise<Access> {
  const { settings, context } = transaction;
  const isCustomer = context.audience === 'customer';
  const scoped = isCustomer || settings.tenants === 'rls';
  if (isCustomer && !context.subject) refuse('a customer session needs a subject to use SQL.');
  const rights = await rightsOf(transaction);
  if (scoped && rights.bypassesRls) {
    refuse('this session may use SQL only as a role that cannot bypass row-level security. Its owner can set "role".');
  }
  return { ...rights, transaction, scoped, privateColumns: await privateColumnsOf(transaction) };
}

export function matches(pattern: string, { schema, name, onPath, incidental }: Place): boolean {
  const [table, inSchema] = pattern.split('.').reverse();
  return (inSchema ? inSchema === schema : onPath) && (table === '*' ? !incidental : table === name);
}

/** The column lists of every entry that covers the table. Undefined if none does. */
export function listing({ transaction }: Access, place: Place): string[][] | undefined {
  const entries = transaction.settings.tables.filter(([pattern]) => matches(pattern, place));
  if (entries.length === 0 || RESERVED_SCHEMA.test(place.schema)) return undefined;
  return entries.flatMap(([, columns]) => (columns === true ? [] : [columns]));
}

export function isWithinScope({ scoped, transaction }: Access, relation: Relation): boolean {
  return !scoped || relation.secured || transaction.settings.publicTables.some((pattern) => matches(pattern, relation));
}

function isUsable(access: Access, relation: Relation): boolean {
  return listing(access, relation) !== undefined && isWithinScope(access, relation);
}

function shows(access: Access, relation: Relation, { name, readable }: { name: string; readable: boolean }): boolean {
  return readable && (listing(access, relation)?.every((columns) => columns.includes(name)) ?? false);
}

export async function usableRelations(access: Access): Promise<Relation[]> {
  return (await allRelations(access.transaction)).filter((relation) => isUsable(access, relation));
}

/** A table that is not listed is as absent as one that does not exist. One that is out of scope is refused. */
export async function tablesNamed(access: Access, names: TableName[]): Promise<(Table | undefined)[]> {
  return (await relationsNamed(access.transaction, names)).map((relation) => {
    const lists = relation && listing(access, relation);
    if (!relation || !lists) return undefined;
    if (!isWithinScope(access, relation)) {
      refuse(`${relation.label} has no row-level security in force, and is not among the "publicTables".`);
    }
    const columns = relation.columns.filter((column) => shows(access, relation, column));
    const hidden = relation.columns.filter((column) => !columns.includes(column));
    const hiddenColumns = hidden.map(({ name }) => name);
    const keys = relation.keys.filter(
      ({ kind, columns: own, target, targetColumns }) =>
        !own.some((name) => hiddenColumns.includes(name)) &&
        (kind !== 'f' ||
          (target && isUsable(access, target) && targetColumns.every((each) => shows(access, target, each)))),
    );
    const key = relation.keys.find(({ kind }) => kind === 'p')?.columns ?? [];
    const primaryKey = hidden.some(({ name, readable }) => !readable && key.includes(name)) ? [] : key;
    // An enum's labels are hidden if a private column has that type, as they are that column's values.
    const described = columns.map((column) =>
      access.privateColumns.some(({ type }) => type === column.type) ? { ...column, enumLabels: null } : column,
    );
    const narrowed = lists.length + hidden.length > 0;
    return { ...relation, columns: described, keys, hiddenColumns, primaryKey, narrowed };
  });
}

export function hasColumn(table: Table, name: string): boolean {
  return table.columns.some((column) => column.name === name);
}

export function distinct(tables: (Table | undefined)[]): Table[] {
  return [...new Map(tables.flatMap((table) => (table ? [[table.label, table] as const] : []))).values()];
}
