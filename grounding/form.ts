// The fields that a text may have got wrong, as a form for a reader who has not seen the records, and how its answers
// differ from them. A weak model cannot compare a text with a record, but it can say what the text says.
import { type Cell, mentions, placeOf, type Row, tellingIn } from './rows.ts';

const MAX = { rows: 12, flags: 4, words: 4, pairs: 3, wordsRead: 4 };

export type FieldType = 'true or false' | 'text' | 'number';

export interface Form {
  fields: Record<string, FieldType>;
  /** The rows that the text is about. */
  rows: Row[];
  /** Fields whose values look alike, and both stand in the text. */
  pairs: [string, string][];
}

/** `swapped` is certain. The others are a field that was read otherwise than the records have it, with the words that were read. */
export type Difference = { swapped: [string, string] } | { key: string; value: Cell; read?: string };

function flagOf(value: unknown): boolean | undefined {
  if (typeof value === 'boolean') return value;
  return typeof value === 'string' && /^(?:yes|true|no|false)$/i.test(value) ? /^[yt]/i.test(value) : undefined;
}

/** One of a few fixed values, such as `delayed` or `BASIC_ECONOMY`. */
const isWord = (value: Cell) => /^(?:\p{Lu}?\p{Ll}{3,}(?:[ _-]\p{Ll}+){0,2}|[A-Z_]{5,})$/u.test(String(value));
const spaced = (value: unknown) => String(value).toLowerCase().replace(/[_-]/g, ' ');
const shapeOf = (value: Cell) =>
  String(value)
    .replace(/[\d.]+/g, '9')
    .replace(/\p{Lu}+/gu, 'A')
    .replace(/\p{Ll}+/gu, 'a');

/** Records of one kind start with the same key, which is mostly their id. */
const kindOf = ({ cells }: Row) => cells.keys().next().value;

/** `rows` start with those of the newest record. */
export function formFor(text: string, rows: Row[]): Form {
  const isId = (value: Cell) => typeof value === 'string' && /\d/.test(value) && /\p{L}/u.test(value);
  const named = rows.filter(({ cells }) =>
    [...cells.values()].some((each) => isId(each) && placeOf(text, String(each)) >= 0),
  );
  const about = new Set(named.flatMap((row) => [row.parent ?? row, row]));
  // If the text names no record of some kind, it may be about any record of that kind.
  const kinds = new Set([...about].map(kindOf));
  const others = rows.filter((row) => !row.parent && !kinds.has(kindOf(row)));
  const chosen = [...[...about].slice(0, MAX.rows), ...others.slice(0, MAX.rows)];
  const cells = chosen.flatMap((row) => [...row.cells]);
  // Where the rows differ, the judge could not be told which value is the right one.
  const isAgreed = (key: string) => new Set(cells.flatMap(([each, value]) => (each === key ? value : []))).size === 1;
  const keysWhere = (test: (value: Cell) => boolean) =>
    [...new Set(cells.flatMap(([key, value]) => (test(value) ? key : [])))].filter(isAgreed);

  const flags = keysWhere((value) => flagOf(value) !== undefined).slice(0, MAX.flags);
  const plain = spaced(text);
  const stated = keysWhere((value) => isWord(value) && placeOf(plain, spaced(value)) >= 0);
  // Values that do not start with a capital are preferred, as one that does is more often a name.
  const isPlain = (value: Cell) => isWord(value) && !/^\p{Lu}\p{Ll}/u.test(String(value));
  const words = keysWhere(isPlain).length > 0 ? keysWhere(isPlain) : keysWhere(isWord);
  const unstated = [...new Set(words)]
    .filter((key) => !stated.includes(key) && !flags.includes(key) && !/(?:^id|_id|Id)$/.test(key))
    .slice(0, MAX.words);
  const pairs = pairsIn(text, chosen);
  const typeOf = (key: string): FieldType =>
    cells.some(([each, value]) => each === key && typeof value === 'number') ? 'number' : 'text';
  const fields = [
    ...[...pairs.flat(), ...unstated].map((key) => [key, typeOf(key)]),
    ...flags.map((key) => [key, 'true or false']),
  ];
  return { fields: Object.fromEntries(fields), rows: chosen, pairs };
}

function pairsIn(text: string, rows: Row[]): [string, string][] {
  const figures = tellingIn(text);
  const pairs = new Map<string, [string, string]>();
  for (const { cells } of rows) {
    const said = [...cells].filter(([key, value]) => mentions(text, figures, key, value));
    for (const [index, [key, value]] of said.entries()) {
      const isPartner = ([, other]: [string, Cell]) =>
        other !== value && shapeOf(other) === shapeOf(value) && !text.includes(`${value} ${other}`);
      const [partner] = said.slice(index + 1).find(isPartner) ?? [];
      if (partner) pairs.set(`${key} ${partner}`, [key, partner]);
    }
  }
  return [...pairs.values()].slice(0, MAX.pairs);
}

/** Whether the reader gave a different word, and not a whole sentence or another spelling of the same word. */
function isOtherWord(read: string, value: Cell): boolean {
  const startsOf = (text: unknown) => spaced(text).replace(/(?<=\p{L}{6})\p{L}+/gu, '');
  return read !== 'null' && read.split(' ').length <= MAX.wordsRead && startsOf(read) !== startsOf(value);
}

/** `all` has every row that could bear a reading out. */
export function* differencesIn(read: Record<string, unknown>, form: Form, all: Row[]): Generator<Difference> {
  const isReadAs = (field: string, key: string, { cells }: Row) => {
    const [text, value] = [String(read[field] ?? ''), cells.get(key)];
    const readings = typeof value === 'number' ? [text, `$${text}`] : [text];
    return (
      value !== undefined &&
      readings.some((each) => each === String(value) || mentions(each, tellingIn(each), key, value))
    );
  };
  for (const [one, other] of form.pairs) {
    const isSwapped = form.rows.some((row) => isReadAs(one, other, row) && isReadAs(other, one, row));
    if (isSwapped && !all.some((row) => isReadAs(one, one, row) && isReadAs(other, other, row)))
      yield { swapped: [one, other] };
  }
  for (const [key, type] of Object.entries(form.fields)) {
    const [[value], given] = [form.rows.flatMap(({ cells }) => cells.get(key) ?? []), read[key]];
    if (value === undefined || given === null || given === undefined || form.pairs.flat().includes(key)) continue;
    if (type === 'true or false') {
      if (flagOf(value) !== flagOf(given)) yield { key, value };
    } else if (isOtherWord(String(given), value)) yield { key, value, read: String(given) };
  }
}
