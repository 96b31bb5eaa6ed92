// The part of PostgreSQL's grammar that a model may use. Whatever is not named here is refused.
import type { Node } from 'libpg-query';
import { refuse } from './errors.ts';
import { isHarmless } from './functions.ts';
import { type NodeType, namesOf, walk } from './tree.ts';

export type Mode = 'query' | 'write' | 'execute';

const WRITES: NodeType[] = ['InsertStmt', 'UpdateStmt', 'DeleteStmt'];
export const ROW_CHANGES: NodeType[] = [...WRITES, 'MergeStmt'];
const TABLE_CHANGES: NodeType[] = [
  'TruncateStmt',
  'CreateStmt',
  'AlterTableStmt',
  'RenameStmt',
  'IndexStmt',
  'DropStmt',
];

const STATEMENTS: Record<Mode, { types: NodeType[]; inWords: string }> = {
  query: { types: ['SelectStmt'], inWords: 'SELECT' },
  write: { types: WRITES, inWords: 'INSERT, UPDATE and DELETE' },
  execute: {
    types: [...ROW_CHANGES, ...TABLE_CHANGES],
    inWords: 'INSERT, UPDATE, DELETE, MERGE, TRUNCATE, CREATE TABLE, ALTER TABLE, DROP TABLE and CREATE INDEX',
  },
};

// biome-ignore format: a list of names
const PARTS = new Set<NodeType>([
  'SelectStmt', 'CommonTableExpr', 'ResTarget', 'SortBy', 'WindowDef', 'GroupingSet', 'GroupingFunc',
  'RangeVar', 'RangeSubselect', 'RangeFunction', 'JoinExpr', 'Alias', 'ColumnDef',
  'ColumnRef', 'A_Star', 'A_Const', 'A_Expr', 'A_ArrayExpr', 'A_Indirection', 'A_Indices', 'BoolExpr', 'BooleanTest',
  'NullTest', 'CaseExpr', 'CaseWhen', 'CoalesceExpr', 'MinMaxExpr', 'RowExpr', 'SubLink', 'FuncCall', 'NamedArgExpr',
  'SQLValueFunction', 'TypeCast', 'TypeName', 'CollateClause', 'List', 'String', 'Integer',
  'SetToDefault', 'MultiAssignRef', 'OnConflictClause', 'InferClause', 'IndexElem', 'MergeWhenClause',
  'AlterTableCmd', 'Constraint',
]);

const ADVICE: Partial<Record<NodeType, string>> = {
  IntoClause: 'SELECT INTO creates a table. Leave INTO out.',
  LockingClause: 'FOR UPDATE and FOR SHARE lock rows. Leave the clause out.',
  ParamRef: 'write each value in place of its $ placeholder.',
  ...Object.fromEntries(ROW_CHANGES.map((type) => [type, 'a WITH query may not change data.'])),
};

const ALTERATIONS =
  /^AT_(AddColumn|DropColumn|AlterColumnType|ColumnDefault|(Set|Drop)NotNull|(Add|Drop|Validate)Constraint)$/;

export function typeOf(node: Node): NodeType {
  return Object.keys(node)[0] as NodeType;
}

/** Throws unless every node of the statement is allowed in this mode. `listed` are the functions that the owner adds. */
export function checkGrammar(root: Node, mode: Mode, listed: string[]): void {
  const { types, inWords } = STATEMENTS[mode];
  const wrongKind = () => refuse(`this tool runs only ${inWords}.`);
  if (!types.includes(typeOf(root))) wrongKind();

  const needsWhere = ({ whereClause }: { whereClause?: Node }) => {
    if (mode === 'write' && !whereClause) refuse('an UPDATE or DELETE needs a WHERE.');
  };
  const noCascade = ({ behavior }: { behavior?: string }) => {
    if (behavior === 'DROP_CASCADE') refuse('CASCADE reaches objects that the statement does not name.');
  };
  let nodes = 0;
  walk(root, {
    any(type) {
      const isRoot = nodes++ === 0;
      if (!isRoot && !PARTS.has(type))
        refuse(ADVICE[type] ?? `this syntax (${type}) is not allowed. Write it another way.`);
    },
    FuncCall({ funcname }) {
      const name = namesOf(funcname);
      if (!isHarmless(name) && !isListed(name, listed)) refuse(`the function ${name.join('.')} is not allowed.`);
    },
    SQLValueFunction({ op = '' }) {
      if (!/DATE|TIME/.test(op)) refuse(`${op.replace('SVFOP_', '')} is not allowed.`);
    },
    RangeVar({ catalogname, relpersistence }) {
      if (catalogname) refuse('name a table without its database.');
      if (relpersistence === 't') refuse('a temporary table would outlive the call.');
    },
    UpdateStmt: needsWhere,
    DeleteStmt: needsWhere,
    TruncateStmt: noCascade,
    DropStmt(drop) {
      if (drop.removeType !== 'OBJECT_TABLE') wrongKind();
      noCascade(drop);
    },
    RenameStmt({ renameType, relationType }) {
      if ((renameType === 'OBJECT_COLUMN' ? relationType : renameType) !== 'OBJECT_TABLE') wrongKind();
    },
    AlterTableStmt({ objtype }) {
      if (objtype !== 'OBJECT_TABLE') wrongKind();
    },
    AlterTableCmd(command) {
      if (!ALTERATIONS.test(command.subtype ?? '')) refuse('ALTER TABLE may change only columns and constraints.');
      noCascade(command);
    },
    CreateStmt({ inhRelations, ofTypename }) {
      if (inhRelations || ofTypename) refuse('CREATE TABLE must list its own columns.');
    },
    IndexStmt({ concurrent }) {
      if (concurrent) refuse('CONCURRENTLY cannot run in a transaction, so it has no dry run.');
    },
  });
}

export function isListed(name: string[], listed: string[]): boolean {
  return name.every((part) => !part.includes('.')) && listed.includes(name.join('.'));
}
