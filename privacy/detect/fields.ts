// The fields of JSON, read from a text that may be only a page of it, or may quote it.
import { anyOf, eachMatch, matchAt } from './matches.ts';

export interface JsonRecord {
  /** The key that it is under, through any arrays. */
  key: string;
  keys: string[];
}

/** A string without its quotes, or a number. Each item of a list is a field. */
export interface Field {
  /** As lower-case words: `homeAddress2` gives `home address`. */
  key: string;
  start: number;
  end: number;
  record: JsonRecord;
}

const KEY_OR_BRACE = /"([\p{L}\p{M}\w .#-]{1,40})" ?:\s{0,40}(\[\s{0,40})?|[{}]/gu;
const VALUE = /"([^"]{1,300})"(?! ?:)|\d[\d.]{0,30}/y;
const BETWEEN_ITEMS = /,\s{0,40}/y;

export const wordsOfKey = (key: string) =>
  key
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}]+/gu, ' ')
    .trim();

/** Matches a key whose last words are one of these, as `anyOf` takes them. */
export const keyEndingIn = (words: string) => new RegExp(`(?<![a-zà-ÿа-я])${anyOf(words)}$`);

export function fieldsOf(text: string): Field[] {
  const fields: Field[] = [];
  const keys = new Map<string, string>();
  const outer: JsonRecord[] = [];
  let record: JsonRecord = { key: '', keys: [] };
  eachMatch(text, KEY_OR_BRACE, ({ 0: found, 1: written, 2: opensList }, end) => {
    if (found === '{') {
      outer.push(record);
      record = { key: record.keys.at(-1) ?? '', keys: [] };
    } else if (written === undefined) record = outer.pop() ?? { key: '', keys: [] };
    else {
      const key = keys.get(written) ?? wordsOfKey(written);
      keys.set(written, key);
      record.keys.push(key);
      for (let value = matchAt(text, end, VALUE); value; ) {
        const [quote, after] = [value[1] === undefined ? 0 : 1, value.index + value[0].length];
        fields.push({ key, start: value.index + quote, end: after - quote, record });
        const gap = opensList ? matchAt(text, after, BETWEEN_ITEMS) : null;
        value = gap && matchAt(text, after + gap[0].length, VALUE);
      }
    }
  });
  return fields;
}
