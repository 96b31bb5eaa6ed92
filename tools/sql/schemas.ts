// A table in words, for the model and for memory.
import type { Lesson } from '../../core/types/lessons.ts';
import { LIMITS } from '../../values/limits.ts';
import { clip } from '../../values/text.ts';
import { type Access, distinct, RESERVED_SCHEMA, type Table } from './access.ts';
import type { Column, Key, Relation } from './catalog.ts';
import { quoteText } from './identifiers.ts';
import type { TableName } from './mentions.ts';

const COMMENT_CHARS = 300;
const ENUM_LABELS = 30;

const remark = (comment: string | null) =>
  comment ? ` /* ${clip(comment.replace(/\s+/g, ' ').replaceAll('*/', '* /').trim(), COMMENT_CHARS)} */` : '';

export function headingOf({ label, isView, comment }: Relation): string {
  return `${label}${isView ? ' view' : ''}${remark(comment)}`;
}

/** Such as `orders (id integer primary key, customer_id integer references customers(id))`. */
export function schemaOf(table: Table): string {
  const labelsOf = (columns: { label: string }[]) => columns.map(({ label }) => label).join(', ');
  const keyText = ({ kind, target, targetColumns }: Key) =>
    ({ p: 'primary key', u: 'unique', f: `references ${target?.label}(${labelsOf(targetColumns)})` })[kind];
  const columns = table.columns.map((column) => {
    const keys = table.keys.filter(({ columns }) => columns.length === 1 && columns[0] === column.name);
    const notNull = column.notNull && !keys.some(({ kind }) => kind === 'p') ? ['not null'] : [];
    return [column.label, typeText(column), ...notNull, ...keys.map(keyText)].join(' ') + remark(column.comment);
  });
  const compound = table.keys
    .filter((key) => key.columns.length > 1)
    .map((key) => {
      const own = labelsOf(key.columns.flatMap((name) => table.columns.filter((column) => column.name === name)));
      return key.kind === 'f' ? `foreign key (${own}) ${keyText(key)}` : `${keyText(key)} (${own})`;
    });
  return `${headingOf(table)} (${[...columns, ...compound].join(', ')})`;
}

/** Such as `orders (id, customer_id)`. */
export function outlineOf({ label, columns }: Table): string {
  return `${label} (${columns.map((each) => each.label).join(', ')})`;
}

function typeText({ type, enumLabels }: Column): string {
  if (!enumLabels) {
    return type
      .replace('character varying', 'varchar')
      .replace(' without time zone', '')
      .replace(/^(time\w*)(.*) with time zone/, '$1tz$2');
  }
  const shown = enumLabels.slice(0, ENUM_LABELS).map(quoteText);
  return `${type} enum(${shown.join(', ')}${enumLabels.length > ENUM_LABELS ? ', …' : ''})`;
}

/** The role is part of it, because two roles may see different columns of one table. */
export function tagOf({ transaction, database }: Access, { schema, name }: TableName, column?: string): string {
  const source = transaction.role === undefined ? database : `${transaction.role}@${database}`;
  return `${transaction.settings.name}:${source}:${schema}.${name}${column === undefined ? '' : `.${column}`}`;
}

/** What is now known of each name: `tables` has its table at the same index, or nothing if it is gone. */
export function schemaLessons(access: Access, names: TableName[], tables: (Table | undefined)[]): Lesson[] {
  const present = distinct(tables).map((table): Lesson => {
    const key = tagOf(access, table);
    const provides = [key, ...table.columns.map(({ name }) => tagOf(access, table, name))];
    const [text, outline] = [clip(schemaOf(table), LIMITS.lessonChars), clip(outlineOf(table), LIMITS.lessonChars)];
    return { kind: 'schema', key, text, outline, provides };
  });
  // An unknown name is the model's own text, and is kept only if it looks like a table's: it may be a misquoted value.
  const gone = names
    .filter(
      ({ schema = 'any', name }, index) =>
        !tables[index] && [schema, name].every((part) => /^[\p{L}_][\p{L}\d_]*$/u.test(part)),
    )
    .flatMap(({ schema, name }) => (schema ? [schema] : access.searchPath).map((each) => ({ schema: each, name })))
    .filter(({ schema }) => !RESERVED_SCHEMA.test(schema))
    .map((name) => tagOf(access, name));
  return [...present, ...[...new Set(gone)].map((key): Lesson => ({ kind: 'schema', key, text: null }))];
}
