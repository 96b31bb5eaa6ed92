import type { Lesson } from '../../core/types/lessons.ts';
import type { Mark } from '../../privacy/schema.ts';
import type { CheckedStatement } from './check.ts';
import { qualifierOf } from './mentions.ts';
import { schemaLessons, tagOf } from './schemas.ts';
import { templateOf } from './template.ts';

/** A result, and what later sessions can learn from the call that gave it. */
export interface Taught<Result> {
  result: Result;
  marks?: Mark[];
  lessons(): Lesson[];
}

/** The procedure of a statement that worked, and the schemas of its tables. */
export function lessonsOf({ access, statement, bindings }: CheckedStatement): Lesson[] {
  if (bindings.length === 0) return [];
  const tables = bindings.map(({ table }) => table);
  const dependsOn = bindings.flatMap(({ mention, table }) => {
    const mayMean = (qualifier?: string) =>
      qualifier === undefined || qualifier === qualifierOf(mention) || statement.derived.has(qualifier);
    const named = statement.columns.filter(({ qualifier }) => mayMean(qualifier)).map(({ name }) => name);
    const set = mention.use === 'rows' ? [...(statement.assigned ?? []), ...(statement.arbiters ?? [])] : [];
    const used = table.columns.filter(({ name }) => named.includes(name) || set.includes(name));
    return [tagOf(access, table), ...used.map(({ name }) => tagOf(access, table, name))];
  });
  const schemaNames = tables.flatMap(({ schema, name, columns }) => [
    schema,
    name,
    ...columns.map((each) => each.name),
  ]);
  const { text, values } = templateOf(statement, schemaNames);
  const runnable = values && { statement: { argument: 'sql', language: 'sql' } as const, values };
  return [
    { kind: 'procedure', text, dependsOn: [...new Set(dependsOn)], ...runnable },
    ...schemaLessons(access, tables, tables),
  ];
}
