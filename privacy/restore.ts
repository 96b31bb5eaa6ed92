// From what a masked model wrote back to the real values.

import { isJsonObject, type Json, type JsonObject, stringsIn } from '../values/json.ts';
import { alternativesOf, ofItem, ofMember } from '../values/json-schema.ts';
import { isLong } from '../values/numbers.ts';
import { readDate } from './dates.ts';
import { wordsOfKey } from './detect/fields.ts';
import { ALTERED, BIRTHDATE, type Dictionary, kindOf, mayHoldPlaceholder, PLACEHOLDER } from './dictionary.ts';
import { fillEncoded } from './encoded.ts';
import { isDistinctive, keyOf } from './matcher.ts';
import { FAMILY_NAME_KEY, GIVEN_NAME_KEY } from './people.ts';
import { plainOf } from './plain.ts';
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

/** Restores streaming text, holding back only what may start a placeholder. It stops at a made-up placeholder. */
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

const ISO_DATE = /"format":"date"|YYYY-MM-DD|ISO|\d{4}-\d\d-\d\d|\{4\}-/;

/**
 * Restores a value in its original type, or in the type or date format that the schema wants: a model cannot convert a
 * value that it has not seen.
 */
function typedValue({ placeholder, value, typed }: Entry, schemas: JsonObject[]): Json {
  const iso = kindOf(placeholder) === BIRTHDATE && ISO_DATE.test(JSON.stringify(schemas)) && readDate(value)?.iso;
  if (iso && !value.startsWith(iso)) return iso;
  const types = schemas.flatMap(({ type }) => stringsIn(type));
  const allows = (...wanted: string[]) => types.length === 0 || wanted.some((type) => types.includes(type));
  if (!typed && allows('string')) return value;
  if (/^(true|false)$/.test(value) && allows('boolean')) return value === 'true';
  const { plain } = plainOf(value);
  const isNumeral = /^-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?(e[+-]?\d+)?$/i.test(plain);
  const literal = plain.replaceAll(',', '').replace(/(?<=^-?)0+(?=\d)/, '');
  const number = Number(literal);
  const isExact = Math.abs(number) <= Number.MAX_SAFE_INTEGER && !isLong(literal);
  return isNumeral && isExact && allows('number', 'integer') ? number : value;
}

/** Splits a name at its last word, if the model gave one placeholder as both the given and the family name. */
function halvesOfName({ entries }: Dictionary, object: JsonObject): JsonObject {
  const [given, family] = [GIVEN_NAME_KEY, FAMILY_NAME_KEY].map((keys) =>
    Object.keys(object).find((key) => keys.test(wordsOfKey(key))),
  );
  const name = given && family && object[given] === object[family] && entries.get(String(object[given]))?.value;
  const [, first, last] = /^(.+?) ((?:\p{Ll}+ )*\S+)$/u.exec(name || '') ?? [];
  return given && family && first && last ? { [given]: first, [family]: last } : {};
}

/** The `contentMediaType` of an argument that is a program. */
export const JAVASCRIPT = 'text/javascript';

/** The escapes mean the value itself in any kind of string, and are no code anywhere else. */
function fillScript({ entries }: Dictionary, code: string): string {
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return code.replace(
    PLACEHOLDER,
    (token) => entries.get(token)?.value.replace(/[^\w .@\xc0-\u2027-]/g, escaped) ?? token,
  );
}

/** Restores parsed arguments or output, whose JSON Schema is `root`. Throws `UnsafeValue`. */
export function restoreValue(dictionary: Dictionary, whole: Json, root: JsonObject): Json {
  const { entries } = dictionary;
  function restore(value: Json, name: string, given: (Json | undefined)[]): Json {
    const schemas = given.flatMap((schema) => alternativesOf(schema, root));
    if (typeof value === 'string') {
      if (isSql(name, value)) return fillSql(value, (token) => entries.get(token)?.value);
      if (schemas.some(({ contentMediaType }) => contentMediaType === JAVASCRIPT)) return fillScript(dictionary, value);
      const entry = entries.get(value);
      return entry ? typedValue(entry, schemas) : (fillEncoded(value, entries) ?? restoreText(dictionary, value));
    }
    if (Array.isArray(value)) return value.map((item, index) => restore(item, name, ofItem(schemas, index)));
    if (!isJsonObject(value)) return value;
    const members = Object.entries(value).map(([key, child]) => [
      restoreText(dictionary, key),
      restore(child, key, ofMember(schemas, key)),
    ]);
    return { ...Object.fromEntries(members), ...halvesOfName(dictionary, value) };
  }
  return restore(whole, '', [root]);
}
