// Whole dates as people write them, in figures or with the name of a month.
import { MONTH_NAMES } from './month-names.ts';
import { plainOf } from './plain.ts';

const MONTH = String.raw`\p{L}[\p{L}\p{M}]{2,11}`;
const DAY = String.raw`\d\d?(?:st|nd|rd|th|er|[.º°])?`;

export const DATE = new RegExp(
  `(?<![\\d.-])(?:${[
    String.raw`\d{4}([-./])\d\d?\1\d\d?`,
    String.raw`\d\d?([-/]|\. ?)\d\d?\2(?:\d{4}|\d\d)`,
    String.raw`\d{4} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일号]`,
    String.raw`${DAY}[ -](?:of |de )?${MONTH}\.?,?[ -](?:del? )?\d{4}`,
    String.raw`(?<!\p{L})${MONTH}\.? ${DAY},? \d{4}`,
  ].join('|')})(?!\\d)`,
  'gu',
);

const MONTHS = new Map(
  MONTH_NAMES.flatMap((names, index) => names.split('|').map((name) => [name, index + 1] as const)),
);

const LEADING_DATE = new RegExp(`^${DATE.source}`, 'u');

function monthIn(date: string): number | undefined {
  const words = date.toLowerCase().match(/\p{L}[\p{L}\p{M}]{2,}/gu);
  if (!words) return undefined;

  return words.map((word) => MONTHS.get(word)).find(Boolean) ?? Number.NaN;
}

export interface ReadDate {
  /** Undefined if the year has only two digits. */
  year?: string;
  /** Undefined if the century is left out, or if day and month could be either way round, as in 03/04/1990. */
  iso?: string;
}

/** Undefined unless the text starts with a date. */
export function readDate(text: string): ReadDate | undefined {
  const date = LEADING_DATE.exec(plainOf(text).plain)?.[0];
  if (!date) return undefined;
  const figures = date.match(/\d+/g) ?? [];
  const year = figures.find(({ length }) => length === 4);
  const [first = 0, second = 0] = figures.filter((figure) => figure !== year).map(Number);
  const named = monthIn(date);
  const isMonthFirst = year === figures[0] || second > 12;
  const [month, day] = named === undefined ? (isMonthFirst ? [first, second] : [second, first]) : [named, first];
  if (!(month >= 1 && month <= 12 && day >= 1 && day <= 31)) return undefined;
  const isSure = named || isMonthFirst || day > 12 || day === month || date.includes('.');
  const iso = [year, month, day].map((part) => String(part).padStart(2, '0')).join('-');
  return { year, iso: year && isSure ? iso : undefined };
}
