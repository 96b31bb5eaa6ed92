import pg from 'pg';
import type { Task } from './gold.ts';
import { wordsOf } from './stand-in.ts';

export interface Rename {
  table: string;
  column: string;
}

const newNameOf = (column: string) => `${column}_renamed`;

export const uses = ({ needs }: Task, { table, column }: Rename) => needs.get(table)?.includes(column) ?? false;

/**
 * Renames the column that the most learned procedures use. Its name must be no keyword, function, table or other column,
 * so that the gold queries can follow it word for word. Undefined if there is no such column.
 */
export async function renameColumn(
  client: pg.Client,
  procedures: string[],
  tasks: Task[],
): Promise<Rename | undefined> {
  const { rows } = await client.query<Rename>(
    `select min(table_name::text) as table, column_name::text as column from information_schema.columns
     where table_schema = any(current_schemas(false)) and column_name = lower(column_name)
       and column_name not in (select word from pg_get_keywords() union select relname from pg_class union select proname from pg_proc)
     group by 2 having count(*) = 1 order by 2`,
  );
  const learned = procedures.map(wordsOf);
  const usesOf = ({ column }: Rename) => learned.filter((words) => words.has(column)).length;
  const [chosen] = rows
    .filter((each) => usesOf(each) > 0 && tasks.some((task) => uses(task, each)))
    .sort((a, b) => usesOf(b) - usesOf(a));
  if (!chosen) return undefined;
  const [table, from, to] = [chosen.table, chosen.column, newNameOf(chosen.column)].map(pg.escapeIdentifier);
  await client.query(`alter table ${table} rename ${from} to ${to}`);
  return chosen;
}

/** The task as it is written after the rename. */
export function renamed(task: Task, { column }: Rename): Task {
  const follow = (name: string) => (name.toLowerCase() === column ? newNameOf(column) : name);
  return {
    ...task,
    sql: task.sql.replace(/'[^']*'|[\p{L}\p{N}_]+/gu, follow),
    needs: new Map([...task.needs].map(([table, columns]) => [table, columns.map(follow)])),
  };
}
