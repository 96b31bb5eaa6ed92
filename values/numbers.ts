// `JSON.parse` rounds a number that a double cannot hold. These find such long numbers while they are still text.
import { decimal, spell } from './decimal.ts';

const NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;
/** Up to 15 digits always fit, unless an exponent takes them out of range. */
const MAY_BE_LONG = /\d[\d.]{15}|\d[eE][+-]?\d\d/;
const TOKEN = /\\[\s\S]|"|-?\d[\d.eE+-]*(?:\s*:)?/g;

export const isWhole = (literal: string) => /^-?\d+$/.test(literal);

function valueSpelt(literal: string): string | undefined {
  const [, sign, whole, fraction = '', exponent = '0'] = NUMBER.exec(literal) ?? [];
  return whole && spell(decimal(whole + fraction, Number(exponent) - fraction.length, sign === '-'));
}

/** Whether this is a JSON number that would change by being read as a double, or by being written again. */
export function isLong(literal: string): boolean {
  const written = MAY_BE_LONG.test(literal) ? valueSpelt(literal) : undefined;
  if (written === undefined) return false;
  const read = Number(literal);
  return valueSpelt(String(read)) !== written || (isWhole(literal) && BigInt(read) !== BigInt(literal));
}

function* longNumbersIn(json: string): Generator<{ literal: string; index: number }> {
  if (!MAY_BE_LONG.test(json)) return;
  let inString = false;
  for (const { 0: literal, index } of json.matchAll(TOKEN)) {
    if (literal === '"') inString = !inString;
    else if (!inString && isLong(literal)) yield { literal, index };
  }
}

export const firstLongNumber = (json: string): string | undefined => longNumbersIn(json).next().value?.literal;

export const NOT_EXACT = 'not exact';

/** What is wrong with JSON text that holds a long number, in words that follow "is" or "are". */
export function longNumberProblem(json: string): string | undefined {
  const literal = firstLongNumber(json);
  if (literal === undefined) return undefined;
  const shown = literal.length > 100 ? `${literal.slice(0, 100)}…` : literal;
  return `${NOT_EXACT}: the number ${shown} would be rounded. Write it as a string, "${shown}"`;
}

/** JSON text in which each long number has become a string of its digits. */
export function quoteLongNumbers(json: string, prefix = ''): string {
  let quoted = '';
  let end = 0;
  for (const { literal, index } of longNumbersIn(json)) {
    quoted += `${json.slice(end, index)}"${prefix}${literal}"`;
    end = index + literal.length;
  }
  return quoted + json.slice(end);
}

// A marked number is a string that passes through any parser, and is written as the number again. None is stored.
const MARK = 'bridle-long-number-7f3a9c:';
const MARKED = new RegExp(`(?<!\\\\)"${MARK}([\\d.eE+-]+)"(?!:)`, 'g');

export const markLongNumbers = (json: string) => quoteLongNumbers(json, MARK);

/** The digits of a marked number. Undefined for any other value. */
export function markedNumber(value: unknown): string | undefined {
  const literal = typeof value === 'string' && value.startsWith(MARK) ? value.slice(MARK.length) : '';
  return isLong(literal) ? literal : undefined;
}

/** Undoes `markLongNumbers`, in text that `JSON.stringify` wrote. */
export const unmarkLongNumbers = (json: string) =>
  json.replace(MARKED, (found, literal: string) => (isLong(literal) ? literal : found));

export const stringifyMarked = (value: unknown) => unmarkLongNumbers(JSON.stringify(value));

/** Marks only the numbers in one member of a JSON-RPC message, or of each in a batch: the protocol's own must stay numbers. */
export function markLongNumbersAt(json: string, outer: 'params' | 'result', inner: string): string {
  const marked = markLongNumbers(json);
  if (marked === json) return json;
  try {
    const whole = JSON.parse(json);
    const twins = [JSON.parse(marked)].flat();
    for (const [index, message] of [whole].flat().entries()) {
      if (message?.[outer]?.[inner] !== undefined) message[outer][inner] = twins[index][outer][inner];
    }
    return JSON.stringify(whole);
  } catch {
    // Whoever parses it next reports that.
    return json;
  }
}
