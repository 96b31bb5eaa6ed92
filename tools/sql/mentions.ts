// The names in a statement, sorted by what they may stand for. No database is needed to find them.
import type { Alias, Node, RangeVar } from 'libpg-query';
import { refuse } from './errors.ts';
import { fieldsOf, namesOf, walk } from './tree.ts';

export interface TableName {
  schema?: string | undefined;
  name: string;
}

export interface TableMention extends TableName {
  /** `rows`: its rows change. `structure`: it is altered, emptied or dropped, or a new key refers to it. */
  use: 'read' | 'rows' | 'structure' | 'create';
  alias?: Alias | undefined;
  /** In bytes. */
  location?: number | undefined;
}

export interface Mentions {
  tables: TableMention[];
  /** Names by which a WITH query, a subquery, a function or a join may qualify a column. */
  derived: Set<string>;
  /** `name` is empty for a star. */
  columns: { qualifier?: string | undefined; name: string }[];
  /** `b` in `(a).b`. */
  fields: string[];
  /** The columns that are set. Null if an INSERT lists none, and so may set any. */
  assigned: string[] | null;
  /** The columns of ON CONFLICT. Null if it names a constraint instead. */
  arbiters: string[] | null;
  calls: { name: string[]; location: number }[];
  /** Where FROM has `unnest` of several arrays, which is syntax and not a call. */
  zips: Set<number | undefined>;
  operators: Set<string>;
  types: string[][];
  /** Aliases, and whatever else the statement's author made up. */
  invented: Set<string>;
}

export function mentionsOf(root: Node): Mentions {
  const found: Mentions = {
    tables: [],
    derived: new Set(),
    columns: [],
    fields: [],
    assigned: [],
    arbiters: [],
    calls: [],
    zips: new Set(),
    operators: new Set(),
    types: [],
    invented: new Set(),
  };
  const uses = new Map<RangeVar | undefined, TableMention['use']>();
  const using = (use: TableMention['use']) => (statement: { relation?: RangeVar }) => uses.set(statement.relation, use);
  const invent = (...names: (string | undefined)[]) => {
    for (const name of names) if (name) found.invented.add(name);
  };
  const derive = (...names: (string | undefined)[]) => {
    for (const name of names) if (name) found.derived.add(name);
  };
  const targetNames = (targets: Node[] = []) => targets.flatMap((node) => fieldsOf(node, 'ResTarget')?.name ?? []);
  const assign = ({ targetList }: { targetList?: Node[] | undefined }) =>
    found.assigned?.push(...targetNames(targetList));
  const insert = (targetList: Node[] | undefined) => {
    if (targetList) assign({ targetList });
    else found.assigned = null;
  };
  const operate = (nodes: Node[] | undefined) => {
    const [name, ...rest] = namesOf(nodes);
    if (rest.length > 0) refuse('write an operator without OPERATOR(schema.…).');
    if (name) found.operators.add(name);
  };

  walk(root, {
    InsertStmt(statement) {
      using('rows')(statement);
      if (statement.selectStmt) insert(statement.cols);
    },
    UpdateStmt(statement) {
      using('rows')(statement);
      assign(statement);
    },
    DeleteStmt: using('rows'),
    MergeStmt: using('rows'),
    MergeWhenClause: (clause) => (clause.values ? insert(clause.targetList) : assign(clause)),
    OnConflictClause: assign,
    InferClause({ conname, indexElems = [] }) {
      found.arbiters = conname ? null : indexElems.flatMap((node) => fieldsOf(node, 'IndexElem')?.name ?? []);
    },
    CreateStmt: using('create'),
    AlterTableStmt: using('structure'),
    RenameStmt: using('structure'),
    IndexStmt: using('structure'),
    Constraint: ({ pktable }) => uses.set(pktable, 'structure'),
    TruncateStmt({ relations = [] }) {
      for (const node of relations) uses.set(fieldsOf(node, 'RangeVar'), 'structure');
    },
    DropStmt({ objects = [] }) {
      for (const node of objects) {
        const [name = '', schema, database] = namesOf(fieldsOf(node, 'List')?.items).reverse();
        if (database) refuse('name a table without its database.');
        found.tables.push({ schema, name, use: 'structure' });
      }
    },
    RangeVar(range, ctes) {
      const { schemaname: schema, relname: name = '', alias, location } = range;
      const use = uses.get(range) ?? 'read';
      if (use === 'read' && !schema && ctes.has(name)) derive(alias?.aliasname ?? name);
      else found.tables.push({ schema, name, use, alias, location });
    },
    RangeSubselect: ({ alias }) => derive(alias?.aliasname),
    RangeFunction({ alias, functions = [], is_rowsfrom }) {
      const call = fieldsOf(fieldsOf(functions[0], 'List')?.items?.[0], 'FuncCall');
      if (!alias && !call) refuse('give each expression in FROM an alias.');
      const name = namesOf(call?.funcname);
      derive(alias?.aliasname ?? name.at(-1));
      const isPlain = Object.keys(call ?? {}).every((key) =>
        ['funcname', 'args', 'funcformat', 'location'].includes(key),
      );
      if (name.join() === 'unnest' && isPlain && call?.args?.[1] && !is_rowsfrom) found.zips.add(call.location);
    },
    JoinExpr({ alias, join_using_alias, usingClause }) {
      derive(alias?.aliasname, join_using_alias?.aliasname);
      found.columns.push(...namesOf(usingClause).map((name) => ({ name })));
    },
    ColumnRef({ fields }) {
      const [name = '', qualifier] = namesOf(fields).reverse();
      found.columns.push({ qualifier, name });
    },
    A_Indirection: ({ indirection }) => found.fields.push(...namesOf(indirection).filter(Boolean)),
    FuncCall({ funcname, location = 0 }) {
      found.calls.push({ name: namesOf(funcname), location });
    },
    A_Expr: ({ name }) => operate(name),
    SubLink: ({ operName }) => operate(operName),
    SortBy: ({ useOp }) => operate(useOp),
    TypeName: ({ names }) => found.types.push(namesOf(names)),
    SelectStmt: ({ targetList }) => invent(...targetNames(targetList)),
    Alias: ({ aliasname, colnames }) => invent(aliasname, ...namesOf(colnames)),
    CommonTableExpr: ({ ctename, aliascolnames }) => invent(ctename, ...namesOf(aliascolnames)),
    WindowDef: ({ name }) => invent(name),
    ColumnDef: ({ colname }) => invent(colname),
  });
  return found;
}

/** The name that qualifies the table's columns. */
export function qualifierOf({ alias, name }: TableMention): string {
  return alias?.aliasname ?? name;
}

export function written({ schema, name }: TableName): string {
  return schema ? `${schema}.${name}` : name;
}
