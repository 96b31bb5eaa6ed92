// What the database's catalog says, as the transaction's role sees it.
import type { Transaction } from './connection.ts';
import type { TableName } from './mentions.ts';

export interface Rights {
  database: string;
  searchPath: string[];
  bypassesRls: boolean;
}

export interface Relation {
  schema: string;
  name: string;
  /** As a statement should write it. */
  label: string;
  /** The search path finds it by its bare name. */
  onPath: boolean;
  /** A partition, a child table or an extension's own, which no wildcard covers. */
  incidental: boolean;
  /** Row-level security is in force for the role. */
  secured: boolean;
  isView: boolean;
  comment: string | null;
}

export interface Column {
  name: string;
  /** Quoted where it must be. */
  label: string;
  type: string;
  enumLabels: string[] | null;
  notNull: boolean;
  readable: boolean;
  comment: string | null;
}

export interface Key {
  kind: 'p' | 'u' | 'f';
  columns: string[];
  target: Relation | null;
  targetColumns: Pick<Column, 'name' | 'label' | 'readable'>[];
}

export interface RelationInFull extends Relation {
  columns: Column[];
  keys: Key[];
}

const READABLE = `r.relkind in ('r', 'p', 'v', 'm', 'f') and has_schema_privilege(r.relnamespace, 'usage')
  and has_any_column_privilege(r.oid, 'select')`;

const FROM_RELATIONS = 'pg_class r join pg_namespace n on n.oid = r.relnamespace';

const RELATION = `n.nspname as schema, r.relname as name, r.oid::regclass::text as label,
  pg_table_is_visible(r.oid) as "onPath", row_security_active(r.oid) as secured, r.relkind in ('v', 'm') as "isView",
  obj_description(r.oid, 'pg_class') as comment,
  exists (select from pg_inherits where inhrelid = r.oid)
    or exists (select from pg_depend where classid = 'pg_class'::regclass and objid = r.oid and deptype = 'e') as incidental`;

const COLUMN = `a.attname as name, quote_ident(a.attname) as label,
  has_column_privilege(a.attrelid, a.attnum, 'select') as readable`;

const COLUMNS = `select ${COLUMN}, format_type(a.atttypid, a.atttypmod) as type, a.attnotnull as "notNull",
    col_description(a.attrelid, a.attnum) as comment,
    (select json_agg(enumlabel order by enumsortorder) from pg_enum where enumtypid = a.atttypid) as "enumLabels"
  from pg_attribute a where a.attrelid = r.oid and a.attnum > 0 and not a.attisdropped order by a.attnum`;

const keyColumns = (what: string, numbers: string, table: string) => `select ${what}
  from unnest(k.${numbers}) with ordinality as u(number, place)
  join pg_attribute a on a.attrelid = k.${table} and a.attnum = u.number order by u.place`;

const listOf = (rows: string) => `array_to_json(array(select to_json(item) from (${rows}) item))`;

const KEYS = `select k.contype as kind, array(${keyColumns('a.attname', 'conkey', 'conrelid')}) as columns,
    (select to_json(target) from (select ${RELATION} from ${FROM_RELATIONS} where r.oid = k.confrelid and ${READABLE}) target) as target,
    ${listOf(keyColumns(COLUMN, 'confkey', 'confrelid'))} as "targetColumns"
  from pg_constraint k where k.conrelid = r.oid and k.contype in ('p', 'u', 'f') order by k.conname`;

export async function rightsOf({ ask }: Transaction): Promise<Rights> {
  const [rights] = await ask<Rights>(`select current_database() as database,
    current_schemas(false)::text[] as "searchPath", rolsuper or rolbypassrls as "bypassesRls"
    from pg_roles where rolname = current_user`);
  return rights as Rights;
}

export function allRelations({ ask }: Transaction): Promise<Relation[]> {
  return ask(`select ${RELATION} from ${FROM_RELATIONS}
    where ${READABLE} and n.nspname !~ '^(pg_|information_schema$)' order by label`);
}

/** What each name resolves to, if that is something that the role can read. */
export async function relationsNamed(
  { ask }: Transaction,
  names: TableName[],
): Promise<(RelationInFull | undefined)[]> {
  if (names.length === 0) return [];
  const found = await ask<RelationInFull>(
    `select ${RELATION}, ${listOf(COLUMNS)} as columns, ${listOf(KEYS)} as keys
    from ${FROM_RELATIONS} where r.relname = any($1::name[]) and ${READABLE}
      and (pg_table_is_visible(r.oid) or n.nspname = any($2::name[]))`,
    [names.map(({ name }) => name), names.flatMap(({ schema }) => schema ?? [])],
  );
  return names.map(({ schema, name }) =>
    found.find((relation) => relation.name === name && (schema ? relation.schema === schema : relation.onPath)),
  );
}

/** A function that a name would call, although the statement does not write it as a call. */
export interface HiddenCall {
  via: string;
  schema: string;
  name: string;
}

/** `a.b` calls `b(a)` if `a` has no such column, and an operator calls its function. */
export async function hiddenCalls({ ask }: Transaction, fields: string[], operators: string[]): Promise<HiddenCall[]> {
  if (fields.length + operators.length === 0) return [];
  return ask(
    `select p.proname as via, n.nspname as schema, p.proname as name
    from pg_proc p join pg_namespace n on n.oid = p.pronamespace
    where p.proname = any($1::name[]) and n.nspname = any(current_schemas(true))
      and p.pronargs >= 1 and p.pronargs - p.pronargdefaults <= 1
      and not (n.nspname = 'pg_catalog' and p.provolatile = 'i')
    union all
    select o.oprname, n.nspname, p.proname
    from pg_operator o join pg_proc p on p.oid = o.oprcode join pg_namespace n on n.oid = p.pronamespace
    where o.oprname = any($2::name[]) and o.oprnamespace <> 'pg_catalog'::regnamespace and pg_operator_is_visible(o.oid)
      and not exists (select from pg_depend where classid = 'pg_operator'::regclass and objid = o.oid and deptype = 'e')`,
    [fields, operators],
  );
}

export interface Type {
  schema: string;
  name: string;
  onPath: boolean;
  /** A cast to it shows a table's columns, or looks a name up in the catalog. */
  revealing: boolean;
}

export async function typesNamed({ ask }: Transaction, names: string[]): Promise<Type[]> {
  if (names.length === 0) return [];
  return ask(
    `select n.nspname as schema, t.typname as name, pg_type_is_visible(t.oid) as "onPath",
      exists (select from pg_type e left join pg_class r on r.oid = e.typrelid where e.oid in (t.oid, t.typelem)
        and (r.relkind <> 'c' or n.nspname = 'pg_catalog' and e.typname ~ '^(reg|aclitem)')) as revealing
    from pg_type t join pg_namespace n on n.oid = t.typnamespace where t.typname = any($1::name[])`,
    [names],
  );
}

/** Rows changed so far, also by triggers and cascades. Only a difference within one transaction has a meaning. */
export async function rowsTouched({ ask }: Transaction): Promise<number> {
  const [row] = await ask<{ total: string | null }>(
    'select sum(n_tup_ins + n_tup_upd + n_tup_del) as total from pg_stat_xact_user_tables',
  );
  return Number(row?.total);
}
