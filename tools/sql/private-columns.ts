// The columns that the option `private` names, and those that the catalog shows to hold the same values.
import type { Transaction } from './connection.ts';
import { refuse } from './errors.ts';

export interface PrivateColumn {
  schema: string;
  table: string;
  name: string;
  type: string;
  kind: string;
}

/** A column passes its kind to the same column of parents and children, to foreign keys, and to generated columns. */
const SPREAD = `
  select inhparent as relation, p.name from pg_inherits where inhrelid = p.relation
  union all select inhrelid, p.name from pg_inherits where inhparent = p.relation
  union all select a.attrelid, a.attname from pg_constraint k, unnest(k.conkey, k.confkey) as pair (own, target), pg_attribute a
    where k.contype = 'f' and k.confrelid = p.relation and pair.target = p.number
      and a.attrelid = k.conrelid and a.attnum = pair.own
  union all select a.attrelid, a.attname from pg_depend d
    left join pg_attrdef e on d.classid = 'pg_attrdef'::regclass and e.oid = d.objid
    join pg_attribute a on a.attrelid = coalesce(e.adrelid, d.objid) and a.attnum = coalesce(e.adnum, d.objsubid)
    where d.refclassid = 'pg_class'::regclass and d.refobjid = p.relation and d.refobjsubid = p.number
      and a.attrelid = p.relation and a.attgenerated <> ''`;

const PRIVATE_COLUMNS = `with recursive p (relation, number, name, kind, given) as (
    select a.attrelid, a.attnum, a.attname, g.kind, g.key
    from json_to_recordset($1) as g (key text, schema name, relation name, name name, kind text)
    join pg_class r on r.relname = g.relation and r.relkind in ('r', 'p', 'v', 'm', 'f')
    join pg_namespace n on n.oid = r.relnamespace and n.nspname = coalesce(g.schema, n.nspname)
    join pg_attribute a on a.attrelid = r.oid and a.attname = g.name and a.attnum > 0
    union
    select a.attrelid, a.attnum, a.attname, p.kind, null from p, lateral (${SPREAD}) next
    join pg_attribute a on a.attrelid = next.relation and a.attname = next.name
  )
  select n.nspname as schema, r.relname as table, p.name, format_type(a.atttypid, a.atttypmod) as type, kind, given
  from p join pg_class r on r.oid = p.relation join pg_namespace n on n.oid = r.relnamespace
  join pg_attribute a on a.attrelid = p.relation and a.attnum = p.number order by given nulls last, kind`;

/** Refuses if the option names a column that is not there: the one that was meant would go unmarked. */
export async function privateColumnsOf({ ask, settings }: Transaction): Promise<PrivateColumn[]> {
  const given = Object.entries(settings.private).map(([key, kind]) => {
    const [name, relation, schema] = key.split('.').reverse();
    return { key, schema, relation, name, kind };
  });
  if (given.length === 0) return [];
  const found = await ask<PrivateColumn & { given: string | null }>(PRIVATE_COLUMNS, [JSON.stringify(given)]);
  const missing = given.map(({ key }) => key).filter((key) => !found.some((column) => column.given === key));
  if (missing.length > 0) {
    refuse(`the option "private" names ${missing.join(', ')}, which the database lacks. Its owner must correct that.`);
  }
  return found;
}
