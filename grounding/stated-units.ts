// The unit of a value that is written without one, from its key, from the fields beside it, or from the text around.
import { fold } from './characters.ts';
import { currenciesOf, currencyNamed, isCode, TRADED } from './currencies.ts';
import type { Fields, Piece } from './json.ts';
import { measureNamed, TEMPERATURE } from './measures.ts';
import type { Unit } from './mention.ts';
import { mentionsIn } from './scan.ts';

const wordsOf = (key: string) =>
  key.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\d+/gu)?.map((word) => word.toLowerCase()) ?? [];

/** In a key with one of these words, the unit is not the value's own: `pricePerKg`, `salesLast30Days`. */
const QUALIFIER = /^(?:per|price|cost|fee|rate|last|next|\d+)$/;
/** These number a thing, or bound it, more often than they measure it: `secondLeg`, `birthYear`, `minPrice`. */
const ORDINAL = /^(?:second|minute|hour|day|week|month|year|min)$/;
/** The currencies that a word alone may name. Rarer names may mean something else. */
const isWellKnown = (codes: string[]) => codes[0] === 'USD' || codes[0] === 'EUR';

function currenciesInKey(key: string): string[] {
  return wordsOf(key).flatMap((word) => {
    const codes = currencyNamed(word) ?? [];
    return TRADED.has(word.toUpperCase()) || isWellKnown(codes) ? codes : [];
  });
}

/** `priceUsd`, `weight_kg`, `temp_c`. */
export function unitOfKey(key: string): Unit | undefined {
  const currencies = currenciesInKey(key);
  if (currencies.length > 0) return { names: currencies };
  const words = wordsOf(key);
  const last = words.at(-1) ?? '';
  if (words.some((word) => QUALIFIER.test(word))) return undefined;
  if (words.length > 1 && last === 'min') return { names: ['minute'], isDoubtful: true };
  if (words.includes('celsius') || words.includes('fahrenheit'))
    return { names: words.filter((word) => TEMPERATURE.names.includes(word)) };
  if (words.includes('temperature') || (words.includes('temp') && /^[cf]$/.test(last)))
    return measureNamed(`°${last}`) ?? TEMPERATURE;
  for (const word of words.toReversed()) {
    const unit = ORDINAL.test(word) ? undefined : measureNamed(word);
    if (unit && !unit.isDoubtful && !unit.names.includes('percent')) return { ...unit, isDoubtful: word !== last };
  }
  return undefined;
}

function currenciesInField(key: string, text: string): string[] {
  if (TRADED.has(text)) return [text];
  if (!/currenc|ccy|unit/i.test(key)) return [];
  const codes = isCode(text.toUpperCase()) && !/unit/i.test(key) ? [text.toUpperCase()] : currencyNamed(text);
  return codes ?? [];
}

const currenciesByRecord = new WeakMap<Fields, string[]>();

/** The currencies of the nearest enclosing record that names any: an order's currency is that of its items. */
export function currenciesOfRecord(record: Fields | undefined): string[] {
  const unnamed: Fields[] = [];
  let codes: string[] = [];
  for (let at = record; at && codes.length === 0; at = at.parent) {
    const known = currenciesByRecord.get(at);
    codes = known ?? [...new Set(at.labels.flatMap(([key, text]) => currenciesInField(key, text)))];
    if (known) break;
    unnamed.push(at);
  }
  for (const each of unnamed) currenciesByRecord.set(each, codes);
  return codes;
}

/** `{ "value": 26, "unit": "kg" }`. Beside any other key, the unit may be another field's. */
export function measureOfRecord(record: Fields | undefined, key: string): Unit | undefined {
  const unit =
    record?.unit === undefined ? undefined : measureNamed(/^[CF]$/.test(record.unit) ? `°${record.unit}` : record.unit);
  return unit && { ...unit, isDoubtful: !/^(?:value|reading)s?$/i.test(key) };
}

/** Every currency that a source names, in a key, a field, an amount or a word. */
export function* currenciesIn(pieces: Piece[]): Generator<string> {
  const keys = new Set<string>();
  for (const piece of pieces) {
    if (piece.type === 'key' && keys.size < keys.add(piece.text).size) yield* currenciesInKey(piece.text);
    if (piece.type !== 'text') continue;
    yield* currenciesInField(piece.key, piece.text);
    let rest = 0;
    const text = fold(piece.text);
    for (const mention of /\d/.test(text) ? mentionsIn(text) : []) {
      const codes = mention.kind === 'amount' && mention.form === 'money' ? currenciesOf(mention.unit) : [];
      if (codes.length === 0) continue;
      yield* codes;
      yield* currenciesInWords(text.slice(rest, mention.start));
      rest = mention.end;
    }
    yield* currenciesInWords(text.slice(rest));
  }
}

/** "All prices are in euros." */
function* currenciesInWords(text: string): Generator<string> {
  for (const word of new Set(text.match(/\p{Sc}|[\p{L}\p{M}]{3,12}/gu))) {
    const codes = currencyNamed(word) ?? [];
    if (TRADED.has(word) || word.length === 1 || isWellKnown(codes)) yield* codes;
  }
}
