// A JSON result as flat rows, and which of their values a text mentions.
import type { Specific } from './mention.ts';
import { specificsIn } from './specifics.ts';
import { unsupported } from './unsupported.ts';

export type Cell = string | number | boolean;

/** An object's own values. Those of an object within it have keys such as `prices.economy`. */
export interface Row {
  cells: Map<string, Cell>;
  /** The row whose list it stands in. */
  parent?: Row;
}

/** Longer texts are prose, and no value of a field. */
const CELL_CHARS = 80;

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

export function rowsIn(value: unknown, parent?: Row, rows: Row[] = []): Row[] {
  if (!isObject(value)) return rows;
  if (isCollection(value)) {
    for (const item of Object.values(value)) rowsIn(item, parent, rows);
    return rows;
  }
  const row: Row = { cells: new Map(), parent };
  rows.push(row);
  const take = (object: object, prefix: string) => {
    for (const [key, child] of Object.entries(object)) {
      if (isObject(child) && isCollection(child)) rowsIn(child, row, rows);
      else if (isObject(child)) take(child, `${key}.`);
      else if (child !== null && String(child).length <= CELL_CHARS) row.cells.set(prefix + key, child);
    }
  };
  take(value, '');
  return rows;
}

/** An object that holds only objects is keyed by id. */
const isCollection = (value: object) => Array.isArray(value) || Object.values(value).every(isObject);

const JOINED = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;

/** Where the text first has these characters, and not as part of a longer word. -1 if it does not. */
export function placeOf(text: string, value: string): number {
  let at = value ? text.indexOf(value) : -1;
  while (at >= 0 && JOINED.test(text.charAt(at - 1) + text.charAt(at + value.length))) at = text.indexOf(value, at + 1);
  return at;
}

/** Leaves out small counts and quotations, which may be the model's own wording, and well-known names. */
export const isTelling = ({ kind, text }: Specific) =>
  kind !== 'quotation' && kind !== 'name' && !(kind === 'count' && Number(text) <= 12);

export const tellingIn = (text: string) => specificsIn(text).filter(isTelling);

/** Whether the text has a cell's value: as one of these figures in any format, or else word for word. */
export function mentions(text: string, figures: Specific[], key: string, value: Cell): boolean {
  if (typeof value === 'boolean') return false;
  if (!/\d/.test(String(value))) return String(value).length > 1 && placeOf(text, String(value)) >= 0;
  return unsupported(figures, [JSON.stringify({ [key]: value })]).length < figures.length;
}
