// Traces which columns of a statement's result may derive from a private one. In doubt, a column counts as private.
import type { Alias, JoinExpr, Node, SelectStmt, WithClause } from 'libpg-query';
import type { TableName } from './mentions.ts';
import { fieldsOf, namesOf } from './tree.ts';

/** The kind given to a value whose origin cannot be traced. */
export const UNPROVEN = 'PRIVATE';

export interface Traced {
  /** Absent where PostgreSQL makes the name up. The column then matches any name. */
  name?: string | undefined;
  /** Absent if nothing private goes into it. */
  kind: string | undefined;
  /** It stands for any number of columns. */
  many?: true;
}

export interface Source {
  qualifier: string | undefined;
  columns: Traced[];
}

/** `sources` includes those of every enclosing query. An ambiguous name is taken to mean every column it could. */
export interface Scope {
  table(name: TableName): Traced[];
  /** Whether a function may read more than its arguments. */
  isOpaqueCall(name: string[]): boolean;
  /** The fields and operators that may call such a function. */
  opaqueNames: string[];
  ctes: ReadonlyMap<string, Traced[]>;
  sources: Source[];
}

/** PostgreSQL's own limit. */
const MAX_COLUMNS = 1664;

export const kindAmong = (columns: Traced[]) => columns.find(({ kind }) => kind)?.kind;
const blurred = (columns: Traced[]): Traced[] => [{ kind: kindAmong(columns), many: true }];
const isCounted = (columns: Traced[]) => !columns.some(({ many }) => many);
const bounded = (columns: Traced[]) => (columns.length > MAX_COLUMNS ? blurred(columns) : columns);

export const kindAt = (columns: Traced[], index: number) =>
  isCounted(columns) && index < columns.length ? columns[index]?.kind : kindAmong(columns);

export const seeing = (scope: Scope, sources: Source[]): Scope => ({
  ...scope,
  sources: [...sources, ...scope.sources],
});

function renamed(columns: Traced[], aliases: Node[] | undefined): Traced[] {
  if (!aliases) return columns;
  const names = namesOf(aliases);
  return isCounted(columns)
    ? columns.map(({ name, kind }, at) => ({ name: names[at] ?? name, kind }))
    : blurred(columns);
}

function stacked(one: Traced[], other: Traced[]): Traced[] {
  if (!isCounted(one) || !isCounted(other)) return blurred([...one, ...other]);
  return one.map(({ name, kind }, index) => ({ name, kind: kind ?? other[index]?.kind }));
}

function kindOfReference({ sources, opaqueNames }: Scope, fields: Node[] | undefined): string | undefined {
  const [name = '', qualifier] = namesOf(fields).reverse();
  if (qualifier !== undefined && !sources.some((source) => source.qualifier === qualifier)) return UNPROVEN;
  const meant = sources.flatMap((source) => {
    const { columns } = source;
    const named = columns.filter((column) => (column.name ?? name) === name);
    if (qualifier === undefined) return name === '' || source.qualifier === name ? columns : named;
    if (source.qualifier !== qualifier) return [];
    // If it is no column, `a.b` is a function of the whole row.
    return columns.some((column) => column.name === name) ? named : columns;
  });
  return kindAmong(meant) ?? (qualifier !== undefined && opaqueNames.includes(name) ? UNPROVEN : undefined);
}

/** The private kind, if any, of an expression or of any part of the tree that holds expressions. */
export function kindOf(scope: Scope, value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const node = value as Node;
  if ('ColumnRef' in node) return kindOfReference(scope, node.ColumnRef.fields);
  if ('SelectStmt' in node) return kindAmong(outputsOf(scope, node.SelectStmt));
  if ('String' in node) return scope.opaqueNames.includes(node.String.sval ?? '') ? UNPROVEN : undefined;
  if (fieldsOf(node, 'SubLink')?.subLinkType === 'EXISTS_SUBLINK') return undefined;
  for (const child of Object.values(value)) {
    const kind = kindOf(scope, child);
    if (kind) return kind;
  }
  return 'FuncCall' in node && scope.isOpaqueCall(namesOf(node.FuncCall.funcname)) ? UNPROVEN : undefined;
}

export function withQueries(outer: Scope, { ctes = [], recursive }: WithClause = {}): Scope {
  const queries = ctes.flatMap((node) => fieldsOf(node, 'CommonTableExpr') ?? []);
  const having = (scope: Scope, name: string, columns: Traced[]) => ({
    ...scope,
    ctes: new Map(scope.ctes).set(name, columns),
  });
  if (recursive) {
    // Each round of recursion may move a value to another column, so a private input makes every column private.
    const all = (kind?: string) =>
      queries.reduce((scope, { ctename = '' }) => having(scope, ctename, [{ kind, many: true }]), outer);
    return all(kindOf(all(), queries));
  }
  return queries.reduce((scope, { ctename = '', ctequery, aliascolnames }) => {
    return having(scope, ctename, renamed(columnsOfQuery(scope, ctequery), aliascolnames));
  }, outer);
}

export function columnsOfQuery(scope: Scope, query: Node | undefined): Traced[] {
  const select = fieldsOf(query, 'SelectStmt');
  return select ? outputsOf(scope, select) : [{ kind: UNPROVEN, many: true }];
}

/** `columns` are what a star gives. */
interface From {
  columns: Traced[];
  sources: Source[];
}

function aliased(columns: Traced[], alias: Alias | undefined, ownName?: string): From {
  const shown = renamed(columns, alias?.colnames);
  return { columns: shown, sources: [{ qualifier: alias?.aliasname ?? ownName, columns: shown }] };
}

function joinOf(scope: Scope, { larg, rarg, usingClause, isNatural, alias, join_using_alias }: JoinExpr): From {
  const left = itemOf(scope, larg as Node);
  const right = itemOf(seeing(scope, left.sources), rarg as Node);
  const both = [...left.columns, ...right.columns];
  const common = isNatural
    ? left.columns.map(({ name }) => name).filter((name) => right.columns.some((column) => column.name === name))
    : namesOf(usingClause);
  const merged = common.map((name) => ({ name, kind: kindAmong(both.filter((column) => column.name === name)) }));
  const isUnclear = (isNatural || common.length > 0) && both.some(({ name }) => name === undefined);
  const all = isUnclear ? blurred(both) : bounded([...merged, ...both.filter(({ name }) => !common.includes(name))]);
  if (alias) return aliased(all, alias);
  const using = join_using_alias ? aliased(isUnclear ? all : merged, join_using_alias).sources : [];
  return { columns: all, sources: [...left.sources, ...right.sources, ...using] };
}

function itemOf(scope: Scope, node: Node): From {
  if ('JoinExpr' in node) return joinOf(scope, node.JoinExpr);
  if ('RangeSubselect' in node) {
    const { subquery, alias } = node.RangeSubselect;
    return aliased(columnsOfQuery(scope, subquery), alias);
  }
  if ('RangeVar' in node) {
    const { schemaname: schema, relname: name = '', alias } = node.RangeVar;
    return aliased((!schema && scope.ctes.get(name)) || scope.table({ schema, name }), alias, name);
  }
  const range = fieldsOf(node, 'RangeFunction');
  const call = fieldsOf(fieldsOf(range?.functions?.[0], 'List')?.items?.[0], 'FuncCall');
  const kind = range ? kindOf(scope, range.functions) : UNPROVEN;
  const { alias } = range ?? (Object.values(node)[0] as { alias?: Alias });
  return aliased([{ kind, many: true }], alias, namesOf(call?.funcname).at(-1));
}

/** Each item is taken to be lateral. */
export function fromOf(scope: Scope, items: Node[] = []): From {
  const from: From = { columns: [], sources: [] };
  for (const node of items) {
    const { columns, sources } = itemOf(seeing(scope, from.sources), node);
    from.columns = bounded([...from.columns, ...columns]);
    from.sources.push(...sources);
  }
  return from;
}

function targetOf(scope: Scope, from: From, node: Node): Traced[] {
  const { name, val } = fieldsOf(node, 'ResTarget') ?? {};
  const reference = fieldsOf(val, 'ColumnRef');
  const [last, qualifier, schema] = namesOf(reference?.fields).reverse();
  if (last === '') {
    if (qualifier === undefined) return from.columns;
    // Tables of two schemas may share a name.
    const own = schema === undefined ? from.sources.find((source) => source.qualifier === qualifier) : undefined;
    return own?.columns ?? [{ kind: kindOf(scope, val), many: true }];
  }
  const kind = kindOf(scope, val);
  const expands = fieldsOf(fieldsOf(val, 'A_Indirection')?.indirection?.at(-1), 'A_Star');
  return [expands ? { kind, many: true } : { name: name ?? last, kind }];
}

function outputsOf(outer: Scope, select: SelectStmt): Traced[] {
  const { withClause, larg, rarg, valuesLists, fromClause, targetList = [] } = select;
  const scope = withQueries(outer, withClause);
  if (larg && rarg) return stacked(outputsOf(scope, larg), outputsOf(scope, rarg));
  const from = fromOf(scope, fromClause);
  const inner = seeing(scope, from.sources);
  const rowOf = (targets: Node[]) => bounded(targets.flatMap((target) => targetOf(inner, from, target)));
  if (!valuesLists) return rowOf(targetList);
  return valuesLists
    .map((row) => rowOf((fieldsOf(row, 'List')?.items ?? []).map((val) => ({ ResTarget: { val } }))))
    .reduce(stacked)
    .map((column) => ({ ...column, name: undefined }));
}
