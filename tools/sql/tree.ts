// Walks a parse tree. In libpg-query's JSON a node is `{ Type: fields }`, except where the grammar fixes its type: there
// the fields stand bare.
import type { CommonTableExpr, Node, WithClause } from 'libpg-query';
import { refuse } from './errors.ts';

type TypesOf<Union> = Union extends unknown ? keyof Union : never;
export type NodeType = TypesOf<Node>;
export type Fields<Type extends NodeType> = Extract<Node, Record<Type, unknown>>[Type];

/** `ctes` are the names that mean a WITH query, not a table, at that place. */
export type Visitor = { [Type in NodeType]?: (fields: Fields<Type>, ctes: ReadonlySet<string>) => void } & {
  any?(type: NodeType): void;
};

const BARE = new Map<string, NodeType>([
  ['relation', 'RangeVar'],
  ['pktable', 'RangeVar'],
  ['typeName', 'TypeName'],
  ['alias', 'Alias'],
  ['join_using_alias', 'Alias'],
  ['over', 'WindowDef'],
  ['intoClause', 'IntoClause'],
  ['infer', 'InferClause'],
  ['onConflictClause', 'OnConflictClause'],
  ['search_clause', 'CTESearchClause'],
  ['cycle_clause', 'CTECycleClause'],
  ['partspec', 'PartitionSpec'],
  ['partbound', 'PartitionBoundSpec'],
]);

const MAX_DEPTH = 1000;

export function walk(root: unknown, visitor: Visitor): void {
  const descend = (value: unknown, type: NodeType | undefined, outer: ReadonlySet<string>, depth: number): void => {
    if (typeof value !== 'object' || value === null) return;
    if (depth > MAX_DEPTH) refuse('the statement is nested too deeply.');
    if (type) {
      visitor.any?.(type);
      (visitor[type] as ((fields: unknown, ctes: ReadonlySet<string>) => void) | undefined)?.(value, outer);
    }
    const { withClause, ...children } = value as { withClause?: WithClause };
    const queries = (withClause?.ctes ?? []).map((node) => fieldsOf(node, 'CommonTableExpr') as CommonTableExpr);
    const seeing = (count: number) =>
      count === 0 ? outer : new Set([...outer, ...queries.slice(0, count).map(({ ctename = '' }) => ctename)]);
    const inner = seeing(queries.length);
    // Without RECURSIVE, a WITH query sees only those before it: its own name, or a later one's, is a table.
    for (const [index, query] of queries.entries()) {
      descend(query, 'CommonTableExpr', withClause?.recursive ? inner : seeing(index), depth + 1);
    }
    for (const [key, child] of Object.entries(children)) {
      const isSetOperand = type === 'SelectStmt' && (key === 'larg' || key === 'rarg');
      const childType = /^[A-Z]/.test(key) ? (key as NodeType) : isSetOperand ? 'SelectStmt' : BARE.get(key);
      descend(child, childType, inner, depth + 1);
    }
  };
  descend(root, undefined, new Set(), 0);
}

export function fieldsOf<Type extends NodeType>(node: Node | undefined, type: Type): Fields<Type> | undefined {
  return (node as Partial<Record<Type, Fields<Type>>> | undefined)?.[type];
}

/** The parts of a dotted name, or a list of names. A star or a subscript gives the empty string, which is no name. */
export function namesOf(nodes: Node[] = []): string[] {
  return nodes.map((node) => fieldsOf(node, 'String')?.sval ?? '');
}
