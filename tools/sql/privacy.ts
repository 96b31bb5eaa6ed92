// What a statement does with private columns.
import { type Node, parse, type RangeVar } from 'libpg-query';
import type { Access } from './access.ts';
import type { Binding } from './check.ts';
import { refuse } from './errors.ts';
import { isHarmless } from './functions.ts';
import { isListed } from './grammar.ts';
import {
  columnsOfQuery,
  fromOf,
  kindAmong,
  kindAt,
  kindOf,
  type Scope,
  seeing,
  type Traced,
  UNPROVEN,
  withQueries,
} from './lineage.ts';
import { type TableName, written } from './mentions.ts';
import type { Statement } from './statement.ts';
import { fieldsOf, walk } from './tree.ts';

export interface Exposure {
  /** The private kind of the column at this index of a SELECT's result. */
  kindAt(index: number): string | undefined;
  /** The private kind of a column of one of the statement's tables. */
  kindIn(table: TableName, column: string): string | undefined;
  /** Whether an error that arises as it runs may quote a private value. */
  mayQuote: boolean;
}

const NO_EXPOSURE: Exposure = { kindAt: () => undefined, kindIn: () => undefined, mayQuote: false };

interface Definition {
  schema: string;
  name: string;
  columns: string[];
  view: string | null;
  /** A view that uses a function or an operator which is neither PostgreSQL's nor an extension's. */
  callsOwnCode: boolean;
}

/** A relation's definition, whether or not the role may read it, because a view reads with its owner's rights. */
const DEFINITION = `select n.nspname as schema, r.relname as name,
    array(select attname::text from pg_attribute where attrelid = r.oid and attnum > 0 and not attisdropped order by attnum) as columns,
    case when r.relkind in ('v', 'm') then pg_get_viewdef(r.oid) end as view,
    exists (select from pg_rewrite w join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = w.oid
      where w.ev_class = r.oid and d.refclassid in ('pg_proc'::regclass, 'pg_operator'::regclass)
        and not exists (select from pg_depend where classid = d.refclassid and objid = d.refobjid and deptype = 'e')
    ) as "callsOwnCode"
  from pg_class r join pg_namespace n on n.oid = r.relnamespace
  where r.relname = $1 and coalesce(n.nspname = $2, pg_table_is_visible(r.oid))`;

const UNKNOWN: Traced[] = [{ kind: UNPROVEN, many: true }];

/** Traces tables and views, each once, down to the tables beneath them. */
function createTracer({ transaction, privateColumns }: Access) {
  const traced = new Map<string, Traced[]>();
  const keyOf = ({ schema, name }: TableName) => JSON.stringify([schema, name]);
  const scope: Scope = {
    table: (name) => traced.get(keyOf(name)) ?? UNKNOWN,
    isOpaqueCall: (name) => !isHarmless(name),
    opaqueNames: [],
    ctes: new Map(),
    sources: [],
  };

  async function traceView(definition: string): Promise<Traced[]> {
    const query = (await parse(definition)).stmts?.[0]?.stmt;
    const names: TableName[] = [];
    walk(query, { RangeVar: ({ schemaname, relname = '' }) => void names.push({ schema: schemaname, name: relname }) });
    for (const name of names) await trace(name);
    return columnsOfQuery(scope, query);
  }

  async function trace(name: TableName): Promise<void> {
    if (traced.has(keyOf(name))) return;
    traced.set(keyOf(name), UNKNOWN);
    const [found] = await transaction.ask<Definition>(DEFINITION, [name.name, name.schema]);
    // PostgreSQL's statistics hold values of every table.
    if (!found || found.schema === 'pg_catalog') return;
    const beneath = found.view === null ? [] : await traceView(found.view);
    const own = privateColumns.filter(({ schema, table }) => schema === found.schema && table === found.name);
    const columns = found.columns.map((column, index) => {
      const kind = own.find((each) => each.name === column)?.kind ?? kindAt(beneath, index);
      return { name: column, kind: kind ?? (found.callsOwnCode ? UNPROVEN : undefined) };
    });
    traced.set(keyOf(name), columns);
  }
  return { scope, trace };
}

/** `opaqueNames` are the statement's fields and operators that may call a listed function. */
export async function exposureOf(
  access: Access,
  statement: Statement,
  bindings: Binding[],
  opaqueNames: string[],
): Promise<Exposure> {
  if (access.privateColumns.length === 0) return NO_EXPOSURE;
  const tracer = createTracer(access);
  for (const { mention } of bindings) await tracer.trace(mention);
  const scope: Scope = {
    ...tracer.scope,
    opaqueNames,
    isOpaqueCall: (name) => isListed(name, access.transaction.settings.functions),
    table(name) {
      const { table } =
        bindings.find(({ mention }) => mention.schema === name.schema && mention.name === name.name) ?? {};
      return tracer.scope.table(name).filter((column) => !table?.hiddenColumns.includes(column.name ?? ''));
    },
  };
  const isQuery = statement.type === 'SelectStmt';
  const holding = bindings.filter(({ mention }) => kindAmong(tracer.scope.table(mention)));
  if (['AlterTableStmt', 'RenameStmt', 'DropStmt'].includes(statement.type) && holding[0]) {
    refuse(`${written(holding[0].mention)} has private columns, so only its rows may be changed.`);
  }
  if (!isQuery) checkCopies(scope, statement.root);
  const outputs = isQuery ? columnsOfQuery(scope, statement.root) : [];
  const callsOpaque = opaqueNames.length > 0 || statement.calls.some(({ name }) => scope.isOpaqueCall(name));
  return {
    kindAt: (index) => kindAt(outputs, index),
    kindIn: (table, column) => scope.table(table).find(({ name }) => name === column)?.kind,
    // A change may fire a trigger, which can read anything.
    mayQuote: !isQuery || holding.length > 0 || callsOpaque,
  };
}

interface RowChange {
  relation?: RangeVar;
  withClause?: Parameters<typeof withQueries>[1];
  fromClause?: Node[];
  sourceRelation?: Node;
}

/** Refuses to copy a private value into a column that is not private, where it could be read unmasked. */
function checkCopies(outer: Scope, root: Node): void {
  const [insert, update, merge] = [
    fieldsOf(root, 'InsertStmt'),
    fieldsOf(root, 'UpdateStmt'),
    fieldsOf(root, 'MergeStmt'),
  ];
  const change: RowChange | undefined = insert ?? update ?? merge;
  if (!change) return;
  const { relation = {}, withClause, fromClause = [], sourceRelation } = change;
  const { columns, sources } = fromOf(outer, [{ RangeVar: relation }]);
  const queries = withQueries(outer, withClause);
  const target = seeing(queries, [...sources, { qualifier: 'excluded', columns }]);
  const scope = seeing(target, fromOf(target, sourceRelation ? [sourceRelation] : fromClause).sources);

  const check = (name: string | undefined, kind: string | undefined) => {
    if (kind && !columns.find((column) => column.name === name)?.kind) {
      refuse(`${name} is not a private column, so it may not be set from one, or by a listed function.`);
    }
  };
  const nameOf = (node: Node) => fieldsOf(node, 'ResTarget')?.name;
  const checkSet = (targets: Node[] = []) => {
    for (const node of targets) check(nameOf(node), kindOf(scope, node));
  };
  const checkInsert = (targets: Node[] | undefined, values: Node) => {
    const given = columnsOfQuery(insert ? queries : scope, values);
    const names = targets?.map(nameOf) ?? columns.map(({ name }) => name);
    const isShort = (index: number) => index >= given.length && !given.some(({ many }) => many);
    for (const [index, name] of names.entries()) if (!isShort(index)) check(name, kindAt(given, index));
  };

  if (insert?.selectStmt) checkInsert(insert.cols, insert.selectStmt);
  checkSet(insert?.onConflictClause?.targetList ?? update?.targetList);
  for (const node of merge?.mergeWhenClauses ?? []) {
    const { targetList, values: items } = fieldsOf(node, 'MergeWhenClause') ?? {};
    if (items) checkInsert(targetList, { SelectStmt: { valuesLists: [{ List: { items } }] } });
    else checkSet(targetList);
  }
}
