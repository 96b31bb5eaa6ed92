// A model cannot know how a column writes its values, and a query with another spelling finds nothing without an error.
import { distance } from 'fastest-levenshtein';
import type { Node } from 'libpg-query';
import pg from 'pg';
import { isStandIn } from '../../core/rules/placeholders.ts';
import { hasColumn, type Table } from './access.ts';
import type { CheckedStatement } from './check.ts';
import { fullName, quote, quoteText } from './identifiers.ts';
import { qualifierOf } from './mentions.ts';
import { fieldsOf, namesOf, walk } from './tree.ts';

const MAX = { values: 8, chars: 100, candidates: 200, shown: 3, listed: 5, ms: 1000 };
const IF_MEANT = 'If that is meant, call again with it.';
const TEXT_TYPE = /^(text|character|citext)(?!.*\[)/;

interface Comparison {
  column: string;
  /** Those that the column may belong to. */
  tables: Table[];
  isPrivate: boolean;
  value: string;
  location: number;
}

function comparisonsIn({ statement, bindings, exposure }: CheckedStatement): Comparison[] {
  const found: Comparison[] = [];
  function note(reference: Node | undefined, literal: Node | undefined): void {
    const [column = '', qualifier] = namesOf(fieldsOf(reference, 'ColumnRef')?.fields).reverse();
    // A subquery may give a column's name to something else.
    if (statement.invented.has(column) && (qualifier === undefined || statement.derived.has(qualifier))) return;
    const { sval, location } = fieldsOf(literal, 'A_Const') ?? {};
    const meant = bindings.filter(
      ({ mention, table }) => hasColumn(table, column) && (qualifier ?? qualifierOf(mention)) === qualifierOf(mention),
    );
    if (meant.some(({ mention }) => mention.alias?.colnames)) return;
    const tables = [...new Map(meant.map(({ table }) => [table.label, table])).values()];
    const isPrivate = meant.some(({ mention }) => exposure.kindIn(mention, column) !== undefined);
    const isText = tables.every(({ columns }) =>
      columns.some(({ name, type }) => name === column && TEXT_TYPE.test(type)),
    );
    if (sval?.sval && sval.sval.length <= MAX.chars && location !== undefined && tables.length > 0 && isText)
      found.push({ column, tables, isPrivate, value: sval.sval, location });
  }
  walk(statement.root, {
    A_Expr({ kind, name, lexpr, rexpr }) {
      if (kind === 'AEXPR_IN') for (const item of fieldsOf(rexpr, 'List')?.items ?? []) note(lexpr, item);
      if (kind !== 'AEXPR_OP' || !['=', '<>'].includes(namesOf(name).join())) return;
      note(lexpr, rexpr);
      note(rexpr, lexpr);
    },
  });
  return found.slice(0, MAX.values);
}

const wordsOf = (text: string) =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase()
    .split(/\s+|(?<=\p{L})[_-](?=\p{L})/u)
    .filter(Boolean);

/** The value's words, and those of them that only name its column, as the second of "Ohio River" does. */
function partsOf({ column, tables, value }: Comparison) {
  const names = wordsOf([column, ...tables.map(({ name }) => name)].join(' '));
  const words = wordsOf(value);
  const naming = words.filter((word) => names.some((name) => name === word || name === `${word}s`));
  return { words, naming, bare: words.filter((word) => !naming.includes(word)) };
}

const candidatesSql = (table: Table, column: string) => `
  select value, "isListed" from (
    select value, pg_catalog.count(*) over () <= ${MAX.listed} as "isListed"
    from (select distinct ${quote(column)}::text as value from ${fullName(table)}) each
  ) v,
    pg_catalog.lower(pg_catalog.btrim(value)) as stored, pg_catalog.unnest($1::text[]) as given
  where pg_catalog.length(stored) between 1 and ${MAX.chars} and (
    "isListed" or pg_catalog.strpos(stored, given) > 0 or pg_catalog.strpos(given, stored) > 0
    or pg_catalog.abs(pg_catalog.length(stored) - pg_catalog.length(given)) <= 2
      and (pg_catalog.left(stored, 1) = pg_catalog.left(given, 1) or pg_catalog.right(stored, 1) = pg_catalog.right(given, 1)))
  order by stored <> given, pg_catalog.strpos(given, stored) = 0, value limit ${MAX.candidates}`;

/**
 * The column's values that are like this one, or all if it has only a few. Undefined if it has the value itself, or is
 * too large to search in time.
 */
async function candidatesFor({ access: { transaction } }: CheckedStatement, comparison: Comparison) {
  const { column, tables, value } = comparison;
  const { words, bare, naming } = partsOf(comparison);
  const forms = [value.toLowerCase(), words.join(' '), bare.join(' '), ...naming].filter(Boolean);
  const { ask, settings } = transaction;
  await ask('savepoint bridle_spelling');
  try {
    await ask("select pg_catalog.set_config('statement_timeout', $1, true)", [
      String(Math.min(MAX.ms, settings.timeout)),
    ]);
    for (const table of tables)
      if ((await ask(`select from ${fullName(table)} where ${quote(column)} = $1 limit 1`, [value])).length > 0)
        return undefined;
    const rows: { value: string; isListed: boolean }[] = [];
    for (const table of tables) rows.push(...(await ask<(typeof rows)[number]>(candidatesSql(table, column), [forms])));
    return { values: [...new Set(rows.map((row) => row.value))], areFew: rows.every(({ isListed }) => isListed) };
  } catch (error) {
    if (error instanceof pg.DatabaseError) return undefined;
    throw error;
  } finally {
    await ask('rollback to savepoint bridle_spelling');
  }
}

/** As in "mW", where the case is the meaning. */
const isSymbol = (text: string) => text.length <= 4 && /\p{Ll}\p{Lu}/u.test(text);

/** `same` differ only in case, accents or spacing, or else lack a word that names the column and that no value has. */
function likenessOf(comparison: Comparison, candidates: string[]) {
  const { value } = comparison;
  const { words, bare, naming } = partsOf(comparison);
  const spelt = (wanted: string[]) => candidates.filter((each) => wordsOf(each).join(' ') === wanted.join(' '));
  const isPartOfNames = candidates.some((each) => wordsOf(each).some((word) => naming.includes(word)));
  const alike = (isPartOfNames ? [words] : [words, bare]).map(spelt).find(({ length }) => length > 0) ?? [];
  const same = [value, ...alike].some(isSymbol) ? [] : alike;
  const isNear = (other: string[]) => {
    const [one, another] = [` ${words.join(' ')} `, ` ${other.join(' ')} `];
    const isMistyped = !/\d/.test(value) && distance(one, another) <= Math.min(2, value.length / 3);
    return one.includes(another) || another.includes(one) || isMistyped;
  };
  return { same, near: alike.length > 0 ? alike : candidates.filter((each) => isNear(wordsOf(each))) };
}

/** With these, a value that matches nothing gives other rows instead of none. */
export const mayHideMisspelling = ({ statement }: CheckedStatement): boolean =>
  statement.tokens.some(({ text }) => /^(not|<>|!=|or|in|except|union|case|filter)$/i.test(text));

export interface Respelling {
  /** The statement with each value as its column spells it, if that changes any. */
  sql?: string;
  note?: string;
  /** Names the values that their columns do not have. */
  unmatched?: string;
}

/** A value that could be one of several, or is only near another, is left for the model to choose. No private value is named. */
export async function respell(checked: CheckedStatement): Promise<Respelling> {
  const { bytes, tokens } = checked.statement;
  const [notes, unmatched] = [new Set<string>(), new Set<string>()];
  const looked = new Map<string, Awaited<ReturnType<typeof candidatesFor>>>();
  let sql = bytes;
  for (const comparison of comparisonsIn(checked).sort((one, other) => other.location - one.location)) {
    const { column, tables, isPrivate, value, location } = comparison;
    const key = JSON.stringify([column, tables.map(({ label }) => label), value]);
    if (!looked.has(key)) looked.set(key, await candidatesFor(checked, comparison));
    const candidates = looked.get(key);
    if (!candidates) continue;
    const { same, near } = likenessOf(comparison, candidates.values);
    const [only, another] = same;
    const end = tokens.find(({ start }) => start === location)?.end;
    if (only !== undefined && another === undefined && end !== undefined) {
      sql = Buffer.concat([sql.subarray(0, location), Buffer.from(quoteText(only)), sql.subarray(end)]);
      notes.add(
        `${isPrivate ? 'A value was read as it is' : `${quoteText(value)} was read as ${quoteText(only)}`} in ${column}.`,
      );
    } else if (isStandIn(value)) unmatched.add(`${quoteText(value)} is no real value. Write the value in its place.`);
    else if (isPrivate) unmatched.add(`A value is not in ${column}.`);
    else {
      const named = candidates.areFew ? candidates.values : near.slice(0, MAX.shown);
      const others = named.length > 0 ? ` It has ${named.map(quoteText).join(', ')}. ${IF_MEANT}` : '';
      unmatched.add(`${column} is never ${quoteText(value)}.${others}`);
    }
  }
  const joined = (all: Set<string>) => [...all].reverse().join(' ') || undefined;
  return { sql: sql === bytes ? undefined : sql.toString(), note: joined(notes), unmatched: joined(unmatched) };
}
