// From what a masked model wrote back to the real values.

import { isJsonObject, type Json, type JsonObject, stringsIn } from '../json.ts';
import { alternativesOf, ofItem, ofMember } from '../json-schema.ts';
import { isLong } from '../numbers.ts';
import { ALTERED, type Dictionary, mayHoldPlaceholder, PLACEHOLDER } from './dictionary.ts';
import { fillEncoded } from './encoded.ts';
import { isDistinctive, keyOf } from './matcher.ts';
import type { Entry } from './schema.ts';
import { fillSql, isSql } from './sql.ts';

export function restoreText({ entries }: Dictionary, text: string): string {
  return text.replace(PLACEHOLDER, (token) => entries.get(token)?.value ?? token);
}

/** For a text that outlives its session. A value that no later session could recognise, and so mask, is left out. */
export function restoreForLater({ entries }: Dictionary, text: string): string {
  return text.replace(PLACEHOLDER, (token) => {
    const value = entries.get(token)?.value ?? token;
    return isDistinctive(keyOf(value)) ? value : '(private)';
  });
}

/** The placeholders in a text that stand for nothing. */
export function madeUpIn(dictionary: Dictionary, text: string): string[] {
  if (!mayHoldPlaceholder(text)) return [];
  const tokens = [...(text.match(PLACEHOLDER) ?? []), ...(text.match(ALTERED) ?? [])];
  return tokens.filter((token) => dictionary.isMadeUp(token));
}

/** Restores text as it streams, holding back only what may be the start of a placeholder. A made-up one ends it. */
export function streamRestorer(dictionary: Dictionary, onText: (delta: string) => void) {
  let held = '';
  let ended = false;
  const emit = (text: string) => {
    ended ||= (text.match(PLACEHOLDER) ?? []).some((token) => dictionary.isMadeUp(token));
    if (text && !ended) onText(restoreText(dictionary, text));
  };
  return {
    write(delta: string): void {
      if (held && /^\w*$/.test(delta)) {
        held += delta;
        return;
      }
      const text = held + delta;
      const word = /(?<!\w)\w*$/.exec(text)?.[0] ?? '';
      held = /[A-Z](_|$)/.test(word) ? word : '';
      emit(text.slice(0, text.length - held.length));
    },
    end: () => emit(held),
  };
}

/** As the type that the value had, unless the schema wants another. */
function typedValue({ value, typed }: Entry, schemas: JsonObject[]): Json {
  const types = schemas.flatMap(({ type }) => stringsIn(type));
  const allows = (...wanted: string[]) => types.length === 0 || wanted.some((type) => types.includes(type));
  if (!typed && allows('string')) return value;
  if (/^(true|false)$/.test(value) && allows('boolean')) return value === 'true';
  const isNumeral = /^-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?(e[+-]?\d+)?$/i.test(value);
  const literal = value.replaceAll(',', '').replace(/(?<=^-?)0+(?=\d)/, '');
  const number = Number(literal);
  const isExact = Math.abs(number) <= Number.MAX_SAFE_INTEGER && !isLong(literal);
  return isNumeral && isExact && allows('number', 'integer') ? number : value;
}

/** Restores parsed arguments or output, whose JSON Schema is `root`. Throws `UnsafeValue`. */
export function restoreValue(dictionary: Dictionary, whole: Json, root: JsonObject): Json {
  const { entries } = dictionary;
  function restore(value: Json, name: string, given: (Json | undefined)[]): Json {
    const schemas = given.flatMap((schema) => alternativesOf(schema, root));
    if (typeof value === 'string') {
      if (isSql(name, value)) return fillSql(value, (token) => entries.get(token)?.value);
      const entry = entries.get(value);
      return entry ? typedValue(entry, schemas) : (fillEncoded(value, entries) ?? restoreText(dictionary, value));
    }
    if (Array.isArray(value)) return value.map((item, index) => restore(item, name, ofItem(schemas, index)));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [
        restoreText(dictionary, key),
        restore(child, key, ofMember(schemas, key)),
      ]),
    );
  }
  return restore(whole, '', [root]);
}
