// The table that a batch's arguments make.
import type { Json, JsonObject } from '../../../values/json.ts';
import type { Column } from './schema.ts';

const MAX_DEPTH = 3;
const DECIMAL = /^-?\d{1,40}(\.\d{1,40})?$/;
const NAMES_AN_ID = /(^|[^a-zA-Z])(id|ID)$|[a-z](Id|ID)$/;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function valueAt(args: JsonObject, path: string[]): Json | undefined {
  let value: Json | undefined = args;
  for (const key of path) value = isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

/** A string is quoted only where its ends, or its being one, would not show. */
export function cellText(value: Json | undefined): string {
  if (value === undefined) return '';
  return typeof value === 'string' && /^\S+( \S+)*$/.test(value) ? value : JSON.stringify(value);
}

/** Between them the paths hold all of every row: an object is opened only if no row has anything else there. */
function pathsOf(objects: JsonObject[], above: string[] = []): string[][] {
  return [...new Set(objects.flatMap(Object.keys))].flatMap((key) => {
    const path = [...above, key];
    const values = objects.filter((each) => Object.hasOwn(each, key)).map((each) => each[key]);
    const opens = path.length < MAX_DEPTH && values.every((each) => isObject(each) && Object.keys(each).length > 0);
    return opens ? pathsOf(values as JsonObject[], path) : [path];
  });
}

/** Strings of digits alone are more often codes than amounts. */
function isNumeric(values: Json[]): boolean {
  const isNumber = (value: Json) => typeof value === 'number' || (typeof value === 'string' && DECIMAL.test(value));
  return values.every(isNumber) && values.some((value) => typeof value === 'number' || `${value}`.includes('.'));
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length += 1;
  return length;
}

export function columnsOf(rows: JsonObject[]): Column[] {
  const codes = new Set(Intl.supportedValuesOf('currency'));
  const all = pathsOf(rows).map((path) => {
    const name = path.map((key) => (key.includes('.') ? JSON.stringify(key) : key)).join('.');
    const values = rows.map((args) => valueAt(args, path) ?? null).filter((value) => value !== null);
    const isCurrency =
      values.length > 0 && (/currency(_?code)?$/i.test(name) || values.every((each) => codes.has(each as string)));
    return { name, path, isCurrency, numeric: !isCurrency && !NAMES_AN_ID.test(name) && isNumeric(values) };
  });
  const currencies = all.filter(({ isCurrency }) => isCurrency);
  return all.map(({ name, path, numeric }) => {
    // `fee.amount` goes with `fee.currency`, and `fromAmount` with `fromCurrency`. In a tie, each keeps totals apart.
    const nearness = (other: { name: string }) => {
      const shared = sharedStart(name, other.name);
      return shared < 2 ? 0 : shared;
    };
    const nearest = Math.max(...currencies.map(nearness));
    const own = numeric ? currencies.filter((each) => nearness(each) === nearest) : [];
    return { name, path, numeric, currencyPaths: own.map((each) => each.path) };
  });
}

/** The rows that have a value in a numeric column, kept apart by currency. */
export function amountsOf<Row extends { args: JsonObject }>({ path, currencyPaths }: Column, rows: Row[]) {
  const groups = new Map<string | null, { row: Row; amount: string }[]>();
  for (const row of rows) {
    const value = valueAt(row.args, path) ?? null;
    if (value === null) continue;
    const named = currencyPaths.map((each) => cellText(valueAt(row.args, each) ?? undefined).toUpperCase());
    const currency = named.some(Boolean) ? named.join('/') : null;
    const group = groups.get(currency) ?? [];
    group.push({ row, amount: `${value}` });
    groups.set(currency, group);
  }
  return groups;
}
