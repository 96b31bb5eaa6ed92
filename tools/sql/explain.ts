// Errors that tell the model how to mend its statement, and nothing that it may not see.

import type pg from 'pg';
import { QUOTED } from '../../privacy/sql.ts';
import { clip } from '../../values/text.ts';
import { type Access, distinct, type Table, usableRelations } from './access.ts';
import { StatementError } from './errors.ts';
import { type TableName, written } from './mentions.ts';
import type { Exposure } from './privacy.ts';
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

/** Errors whose messages hold names at most: of constraints, of rights and names, a division by zero, too many rows. */
const NAMES_ONLY = /^(23...|42(501|70[1-4]|P0[17]|P10)|22012|21000)$/;

/** An error with a `position` arose before the statement ran, so it can quote only the statement. */
function quotesNoData({ code = '', position, routine }: pg.DatabaseError): boolean {
  return routine !== 'exec_stmt_raise' && (position !== undefined || code in ADVICE || NAMES_ONLY.test(code));
}

const NEAR_CHARS = 60;
const PIECE = new RegExp(`(?:${QUOTED.source})+|[\\w.]+|[^]`, 'gu');

/** Whole tokens only: half of a private value would not be recognised, and so not be masked. */
function startOf(sql: string): string {
  let start = '';
  for (const [piece] of sql.matchAll(PIECE)) {
    if (start.length + piece.length > NEAR_CHARS) return `${start}…`;
    start += piece;
  }
  return start;
}

/** The error's `detail` quotes whole rows, and a hint about a column may name a hidden one. Neither is passed on. */
export function explain(
  error: pg.DatabaseError,
  sent: string,
  involved: Involved,
  { mayQuote }: Exposure,
): StatementError {
  const { code = '', position, hint } = error;
  if (mayQuote && !quotesNoData(error)) {
    const advice = code.startsWith('22') ? ' A value does not fit a cast, a function or a column.' : '';
    return new StatementError(
      `It failed with SQLSTATE ${code}. The message may quote a private value, and is withheld.${advice}`,
    );
  }
  const message = clip(
    error.message.length > MESSAGE_CHARS ? error.message.replace(/".*/s, '…') : error.message,
    MESSAGE_CHARS,
  );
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
  const near = position && `Near: ${startOf([...sent].slice(Number(position) - 1).join(''))}`;
  const advice = ADVICE[code] ?? (code.startsWith('42') && hint && clip(hint, MESSAGE_CHARS));
  return new StatementError([`${message}.`, advice, near].filter(Boolean).join(' '));
}
