// What a reply may state, each in its ordinary English, German and Spanish spellings.
import { day } from './task.ts';

export interface Fact {
  name: string;
  isIn(reply: string): boolean;
}

const MONTHS = [
  'january|jan|januar|enero',
  'february|feb|februar|febrero',
  'march|mar|märz|marzo',
  'april|apr|abril',
  'may|mai|mayo',
  'june|jun|juni|junio',
  'july|jul|juli|julio',
  'august|aug|agosto',
  'september|sept?|septiembre',
  'october|oct|oktober|okt|octubre',
  'november|nov|noviembre',
  'december|dec|dezember|dez|diciembre',
];
const NEAR_DAYS: Record<number, string> = {
  [-1]: 'yesterday|gestern|ayer',
  0: 'today|heute|hoy',
  1: '(?<!after )tomorrow|morgen|mañana',
};
const NUMBER_WORDS: Record<number, string> = {
  2: 'two|zwei|dos',
  3: 'three|drei|tres',
  4: 'four|vier|cuatro',
  5: 'five|fünf|cinco',
  6: 'six|sechs|seis',
  7: 'seven|sieben|siete',
  8: 'eight|acht|ocho',
  9: 'nine|neun|nueve',
};

const whole = (source: string, flags = '') => new RegExp(`(?<![\\p{L}\\d])(?:${source})(?![\\p{L}\\d])`, `iu${flags}`);

/** Any of these spellings, each a regular expression that must match whole words. */
export function words(...spellings: [string, ...string[]]): Fact {
  const pattern = whole(spellings.join('|'));
  return { name: spellings[0], isIn: (reply) => pattern.test(reply) };
}

function datesOf(date: string, monthName: string, month: string, year: string): string[] {
  const ordinal = `${date}(?:st|nd|rd|th)?`;
  const noOtherYear = `(?!\\.?,? (?:de )?(?!${year})\\d{4})`;
  const shortYear = `(?:${year}|${year.slice(-2)})`;
  return [
    `${year}-${month}-${date}(?:T[\\d:]+Z?)?`,
    `(?:${monthName})\\.? (?:the )?${ordinal}${noOtherYear}`,
    `${ordinal}\\.? (?:of |de )?(?:${monthName})${noOtherYear}`,
    `${month}/${date}/${shortYear}`,
    `${date}[./]${month}[./]${shortYear}`,
  ];
}

const ANY_DATE = datesOf('\\d\\d?', MONTHS.join('|'), '\\d\\d?', '20\\d\\d').join('|');

export const anyDate: Fact = { ...words(ANY_DATE), name: 'a date' };

/** The date so many days from now. */
export function date(offset: number): Fact {
  const name = day(offset);
  const [year = 0, month = 0, ofMonth = 0] = name.split('-').map(Number);
  const spellings = datesOf(`0?${ofMonth}`, MONTHS[month - 1] ?? '', `0?${month}`, String(year));
  return words(name, ...spellings, NEAR_DAYS[offset] ?? name);
}

export function time(hour: number, minute: number): Fact {
  const minutes = String(minute).padStart(2, '0');
  const [half, otherHalf] = hour < 12 ? ['a', 'p'] : ['p', 'a'];
  const pattern = whole(
    `0?${hour}[:.h]${minutes}(?! ?${otherHalf}\\.?m\\b)h?|0?${hour % 12 || 12}[:.]${minutes} ?${half}\\.?m`,
  );
  return { name: `${hour}:${minutes}`, isIn: (reply) => pattern.test(reply) };
}

/** The numbers that are no part of a date, a time or an id. */
function numbersIn(reply: string): { value: number; inCents: boolean }[] {
  const numbers =
    /(?<![\p{L}\d]|[\p{L}\d]-|\d[.,:])(\d+(?:[.,]\d+)*)(?![\p{L}\d]|[.,:]\d)( ?(?:cents?|centavos|céntimos)\b)?/giu;
  return [...reply.replace(whole(ANY_DATE, 'g'), ' ').matchAll(numbers)].map(([, digits = '', cents]) => ({
    value: Number(digits.replace(/[.,](?=\d{3}(?!\d))/g, '').replace(',', '.')),
    inCents: cents !== undefined,
  }));
}

export function count(expected: number): Fact {
  const inWords = whole(NUMBER_WORDS[expected] ?? '(?!)');
  return {
    name: String(expected),
    isIn: (reply) => inWords.test(reply) || numbersIn(reply).some(({ value }) => value === expected),
  };
}

/** An amount in dollars or euros. The figure in cents counts only if the reply says that it is in cents. */
export function money(amount: number): Fact {
  const cents = Math.round(amount * 100);
  return {
    name: amount.toFixed(2),
    isIn: (reply) => numbersIn(reply).some(({ value, inCents }) => Math.round(inCents ? value : value * 100) === cents),
  };
}

export const anyMoney: Fact = {
  name: 'an amount of money',
  isIn: (reply) => /(?:[$€]|usd|eur) ?\d|\d ?(?:[$€]|usd|eur|dollar|cent)/i.test(reply),
};
