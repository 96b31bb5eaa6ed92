// The values that a tool, or the memory of an earlier session, says are private.
import { type JSONPath, visit } from 'jsonc-parser';
import { valuesIn } from './carried.ts';
import type { Dictionary } from './dictionary.ts';
import type { Finding } from './finding.ts';
import type { Mark, PrivateValue } from './schema.ts';

export const looksLikeJson = (text: string) => /^\s*(\{\s*["}]|\[\s*([-\d"[\]{]|true|false|null))/.test(text);

/** Tells of each string, number and boolean in JSON text. A string's range is what stands between its quotes. */
export function eachScalar(
  text: string,
  onScalar: (scalar: { start: number; end: number; value: string; typed: boolean }, path: () => JSONPath) => void,
): void {
  visit(text, {
    onLiteralValue(value, offset, length, _line, _column, path) {
      if (value === null) return;
      const typed = typeof value !== 'string';
      const [start, end] = typed ? [offset, offset + length] : [offset + 1, offset + length - 1];
      onScalar({ start, end, typed, value: typed ? text.slice(start, end) : value }, path);
    },
  });
}

/** `lot_id`, `lotId` and `Lot ID` are one name. */
const pathText = (names: string[]) => `.${names.join('.').toLowerCase()}.`.replace(/[-_ ]/g, '');

/** Everything at or under the marked fields of JSON text. */
export function markedIn(text: string, marks: Mark[]): (Finding & PrivateValue)[] {
  const fields = marks.flatMap((each) => ('field' in each ? { kind: each.kind, path: pathText([each.field]) } : []));
  const found: (Finding & PrivateValue)[] = [];
  if (fields.length === 0 || !looksLikeJson(text)) return found;
  eachScalar(text, ({ start, end, value }, pathOf) => {
    const path = pathText(pathOf().filter((step) => typeof step === 'string'));
    const kind = fields.find((field) => path.includes(field.path))?.kind;
    if (kind && value.trim()) found.push({ start, end, kind, value });
  });
  return found;
}

/** The marked values that occur in a text which outlives its session, and must be masked in later ones too. */
export function privateValuesIn({ marked }: Dictionary, text: string): PrivateValue[] {
  return valuesIn(text, marked);
}
