// The values that a tool, or the memory of an earlier session, says are private.

import { type JSONPath, visit } from 'jsonc-parser';
import type { Dictionary } from './dictionary.ts';
import { kindOf } from './dictionary.ts';
import type { Finding } from './finding.ts';
import { valuesIn } from './lasting-text.ts';
import { isDistinctive, keyOf, tokensOf } from './matcher.ts';
import type { Mark, Place, PrivateValue } from './schema.ts';
import { segmentOf } from './segments.ts';

export const looksLikeJson = (text: string) => /^\s*(\{\s*["}]|\[\s*([-\d"[\]{]|true|false|null))/.test(text);

/** `lot_id`, `lotId` and `Lot ID` are one name. */
const pathText = (names: string[]) => `.${names.join('.').toLowerCase()}.`.replace(/[-_ ]/g, '');

/** A key of any other shape is data, as when a result is keyed by customer. */
const FIELD_NAME = /^[A-Za-z_$][\w$]*$/;
const MAX_NESTING = 3;

/** Everything at or under the marked fields of JSON text, and of JSON that it holds in strings. */
export function markedIn(text: string, marks: Mark[], outer: string[] = [], nesting = 0): (Finding & PrivateValue)[] {
  const fields = marks.flatMap((each) => ('field' in each ? { kind: each.kind, path: pathText([each.field]) } : []));
  const found: (Finding & PrivateValue)[] = [];
  if (fields.length === 0 || !looksLikeJson(text)) return found;
  const namesIn = (path: JSONPath) => [...outer, ...path.filter((step) => typeof step === 'string')];
  const kindAt = (names: string[]) => {
    const path = pathText(names);
    return fields.find((field) => path.includes(field.path))?.kind;
  };

  visit(text, {
    onObjectProperty(key, offset, length, _line, _column, pathOf) {
      const kind = !FIELD_NAME.test(key) && key.trim() && kindAt(namesIn(pathOf()));
      if (kind) found.push({ start: offset + 1, end: offset + length - 1, kind, value: key });
    },
    onLiteralValue(given, offset, length, _line, _column, pathOf) {
      const quote = typeof given === 'string' ? 1 : 0;
      const [start, end] = [offset + quote, offset + length - quote];
      const value: string = quote ? given : text.slice(start, end);
      if (given === null || !value.trim()) return;
      const names = namesIn(pathOf());
      const kind = kindAt(names);
      if (kind) found.push({ start, end, kind, value });
      else if (quote && nesting < MAX_NESTING && looksLikeJson(value)) {
        const { toSource } = segmentOf(text, { start, end, shift: 0, escaped: true, marked: [] });
        for (const inner of markedIn(value, marks, names, nesting + 1)) {
          found.push({ ...inner, start: toSource(inner.start), end: toSource(inner.end) });
        }
      }
    },
  });
  return found;
}

/** The session's private values in a text that outlives it. A later session might not find them by itself. */
export function privateValuesIn({ matcher }: Dictionary, text: string): PrivateValue[] {
  return valuesIn(text, matcher);
}

/** Where a text may hold those private values that are too short to be searched for elsewhere, such as an age. */
export function shortValuesIn({ entries }: Dictionary, text: string): Place[] {
  const short = [...entries.values()].filter(({ value }) => !isDistinctive(keyOf(value)));
  const kinds = new Map(short.map(({ value, placeholder }) => [keyOf(value), kindOf(placeholder)]));
  return (kinds.size > 0 ? tokensOf(text) : []).flatMap(({ key, start, end }) => {
    const kind = kinds.get(key);
    return kind ? { kind, start, end } : [];
  });
}
