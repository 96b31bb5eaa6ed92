// A query of one table needs no alias for it. Without one it is shorter to show, and the same whoever wrote it.
import type { ColumnRef, Node, ScanToken, SelectStmt } from 'libpg-query';
import { identifierOf } from './identifiers.ts';
import type { Statement } from './statement.ts';
import { fieldsOf, namesOf, walk } from './tree.ts';

/** Those of the query itself, and not of a query inside it. */
function ownColumnsOf(select: SelectStmt): ColumnRef[] {
  const own = new Set<ColumnRef>();
  const inner: SelectStmt[] = [];
  walk(select, { ColumnRef: (column) => own.add(column), SelectStmt: (query) => inner.push(query) });
  const isNested = new Set<SelectStmt>();
  for (const query of inner)
    if (!isNested.has(query))
      walk(query, { ColumnRef: (column) => own.delete(column), SelectStmt: (deeper) => isNested.add(deeper) });
  return [...own];
}

/** In ORDER BY and DISTINCT ON, a bare name means an output column before it means the table's. */
function mayMeanOutput({ sortClause = [], distinctClause = [], targetList = [] }: SelectStmt, alias: string): boolean {
  const keys = [...sortClause.map((node) => fieldsOf(node, 'SortBy')?.node), ...distinctClause];
  const isOwnColumn = (node: Node) => {
    const { name, val } = fieldsOf(node, 'ResTarget') ?? {};
    const [column, table = alias] = namesOf(fieldsOf(val, 'ColumnRef')?.fields).reverse();
    return name === undefined && column !== undefined && table === alias;
  };
  return keys.some((key) => fieldsOf(key, 'ColumnRef')) && !targetList.every(isOwnColumn);
}

/** Any other keyword means something else without its table, as `user` does. */
const standsAlone = ({ tokenName, keywordName }: ScanToken) =>
  tokenName === 'IDENT' || keywordName === 'UNRESERVED_KEYWORD';

/** The tokens that declare and use such aliases. `columns` are the names of real ones. */
export function needlessAliasesIn({ root, tokens }: Statement, columns: Set<string>): ScanToken[] {
  const indexAt = new Map(tokens.map(({ start }, index) => [start as number | undefined, index]));
  const names = tokens.map(({ text }) => identifierOf(text));
  const firstNames = new Set<string | undefined>();
  walk(root, { ColumnRef: ({ fields }) => firstNames.add(namesOf(fields)[0]) });
  const needless: ScanToken[] = [];
  walk(root, {
    SelectStmt(select) {
      const [source, another] = select.fromClause ?? [];
      const { alias: { aliasname: alias, colnames } = {}, relname } = fieldsOf(source, 'RangeVar') ?? {};
      // Without the alias, the table's own name would hide an outer one.
      if (!alias || another || colnames || firstNames.has(relname) || mayMeanOutput(select, alias)) return;
      const uses = ownColumnsOf(select).flatMap(({ fields, location }) => {
        const [[table, column = '', part], at = 0] = [namesOf(fields), indexAt.get(location)];
        const isPlain = columns.has(column) && part === undefined && standsAlone(tokens[at + 2] as ScanToken);
        return table === alias && isPlain ? at : [];
      });
      const [declared, other] = [...names.keys()].filter((at) => names[at] === alias && !uses.includes(at));
      if (declared === undefined || other !== undefined) return;
      const from = /^as$/i.test(tokens[declared - 1]?.text ?? '') ? declared - 1 : declared;
      needless.push(...tokens.slice(from, declared + 1));
      for (const at of uses) needless.push(...tokens.slice(at, at + 2));
    },
  });
  return needless;
}
