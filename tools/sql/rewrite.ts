import type { Binding } from './check.ts';
import { refuse } from './errors.ts';
import { isListed } from './grammar.ts';
import { fullName, quote } from './identifiers.ts';
import type { Statement } from './statement.ts';

interface Edit {
  start: number;
  end: number;
  text: string;
}

/**
 * The text that the server gets. A narrowed table gives way to a subquery of its allowed columns, so the server's own
 * name resolution finds no others. A built-in function gets its schema, so that no overload can answer for it.
 */
export function rewrite(statement: Statement, bindings: Binding[], listed: string[]): string {
  const { bytes, tokens, calls } = statement;
  const subqueries = bindings
    .filter(({ mention, table }) => mention.use === 'read' && table.narrowed)
    .map((binding) => subqueryFor(statement, binding));
  const schemas = calls
    .filter(({ name }) => name.length === 1 && !isListed(name, listed))
    .filter(({ location }) => !statement.zips.has(location))
    .map(({ location }): Edit => ({ start: location, end: location, text: ' pg_catalog.' }));

  // The parser repeats the source of `SET (a, b) = (…)` for each column.
  const edits = new Map([...subqueries, ...schemas].map((edit) => [edit.start, edit]));
  let sql = '';
  let done = tokens[0]?.start;
  for (const { start, end, text } of [...edits.values()].sort((a, b) => a.start - b.start)) {
    sql += bytes.subarray(done, start).toString() + text;
    done = end;
  }
  return sql + bytes.subarray(done, tokens.at(-1)?.end).toString();
}

function subqueryFor({ tokens }: Statement, { mention, table }: Binding): Edit {
  const first = tokens.findIndex(({ start }) => start === mention.location);
  const [start, end] = [tokens[first]?.start, tokens[mention.schema ? first + 2 : first]?.end];
  const before = tokens.slice(Math.max(first - 2, 0), first).map(({ text }) => text.toLowerCase());
  if (start === undefined || end === undefined || /\b(table|only|only \()$/.test(before.join(' '))) {
    refuse(`read ${table.label} with a plain FROM, without TABLE or ONLY.`);
  }
  const columns = table.columns.map(({ name }) => `t.${quote(name)}`).join(', ');
  const alias = mention.alias ? '' : ` as ${quote(table.name)}`;
  return { start, end, text: ` (select ${columns} from ${fullName(table)} t)${alias} ` };
}
