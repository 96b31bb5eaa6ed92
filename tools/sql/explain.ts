// Errors that tell the model how to mend its statement, and nothing that it may not see.
import type pg from 'pg';
import { clip } from '../../core/text.ts';
import { type Access, distinct, type Table, usableRelations } from './access.ts';
import { StatementError } from './errors.ts';
import { type TableName, written } from './mentions.ts';
import { outlineOf, schemaLessons } from './schemas.ts';

/** The tables of a statement: `tables` has what each of `names` resolved to. */
export interface Involved {
  access: Access;
  names: TableName[];
  tables: (Table | undefined)[];
}

const MESSAGE_CHARS = 400;

function withColumns(message: string, { access, names, tables }: Involved, more = ''): StatementError {
  const lists = distinct(tables).map(outlineOf);
  const current = lists.length > 0 ? ` The columns are now: ${lists.join('; ')}.` : '';
  return new StatementError(`${message}.${current}${more}`, schemaLessons(access, names, tables));
}

/** Worded as the server words it, so that a hidden column cannot be told from one that is not there. */
export function noSuchColumn(name: string, involved: Involved): StatementError {
  return withColumns(`column "${name}" does not exist`, involved);
}

export async function noSuchTables(involved: Involved): Promise<StatementError> {
  const missing = new Set(involved.names.filter((_, index) => !involved.tables[index]).map(written));
  const labels = (await usableRelations(involved.access)).map(({ label }) => label);
  const message = clip(`No such table is available: ${[...missing].join(', ')}`, MESSAGE_CHARS);
  return withColumns(message, involved, ` The tables are: ${labels.join(', ') || 'none'}.`);
}

const ADVICE: Record<string, string> = {
  '57014': 'Make it cheaper: filter, aggregate, or join fewer rows.',
  '55P03': 'Nothing was changed. Try again later.',
  '40001': 'Nothing was changed. Try again.',
  '40P01': 'Nothing was changed. Try again.',
};

/** The error's `detail` quotes whole rows, and a hint about a column may name a hidden one. Neither is passed on. */
export function explain(error: pg.DatabaseError, sent: string, involved: Involved): StatementError {
  const { code = '', position, hint } = error;
  const message = clip(error.message, MESSAGE_CHARS);
  if (code === '42703' || code === '42P01') return withColumns(message, involved);

  if (code.startsWith('23')) {
    const tables = distinct(involved.tables);
    // A constraint is named after its columns, and a foreign key's error may name a table that is not listed.
    const isTable = (name?: string) => tables.some((table) => table.name === name);
    const namesHidden = (name: string) =>
      tables.some(({ hiddenColumns }) => hiddenColumns.some((each) => name.includes(each)));
    const mayShow = (name: string) => isTable(name) || (isTable(error.table) && !namesHidden(name));
    const shown = message.replace(/"([^"]*)"/g, (quoted, name) => (mayShow(name) ? quoted : '(hidden)'));
    return new StatementError(`${shown}. Nothing was changed.`);
  }
  const near = position && `Near: ${clip([...sent].slice(Number(position) - 1).join(''), 60)}`;
  const advice = ADVICE[code] ?? (code.startsWith('42') && hint && clip(hint, MESSAGE_CHARS));
  return new StatementError([`${message}.`, advice, near].filter(Boolean).join(' '));
}
