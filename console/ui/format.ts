import { visible } from '../../values/visible.ts';

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const EXACT = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const CENTS = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const FRACTIONS = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD', maximumSignificantDigits: 2 });
const UNROUNDED = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD', maximumFractionDigits: 6 });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const exact = (value: number) => EXACT.format(value);
export const compact = (value: number) => (value < 10_000 ? EXACT : COMPACT).format(value);
export const dollars = (usd: number) => (usd > 0 && usd < 0.1 ? FRACTIONS : CENTS).format(usd);
export const exactDollars = (usd: number) => UNROUNDED.format(usd);
export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const moment = (iso: string) => MOMENT.format(new Date(iso));
export const counted = (count: number, noun: string) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** A code such as `rule_not_met`, as the start of a sentence. */
export const words = (code: string) => code.charAt(0).toUpperCase() + code.slice(1).replace(/[_.]/g, ' ');

/** An offset into a recording, as minutes and seconds. */
export const clockOf = (ms: number) => new Date(ms).toISOString().slice(14, 19);

/** A session's id ends in its random part. */
export const shortId = (id: string) => id.slice(-6);

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

/** In its largest unit and those that follow it, up to `units` in all. What is left over is dropped. */
export function span(ms: number, units = 2): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)} s`;
  const whole = Math.round(ms / 1000) * 1000;
  const counts = UNITS.map(([unit, size], place) => ({
    unit,
    count: Math.floor((whole % (UNITS[place - 1]?.[1] ?? Infinity)) / size),
  }));
  const first = counts.findIndex(({ count }) => count > 0);
  return counts
    .slice(first, first + units)
    .flatMap(({ unit, count }) => (count > 0 ? `${count} ${unit}` : []))
    .join(' ');
}

export function costOf({ costUsd, unpricedCalls }: { costUsd: number; unpricedCalls: number }): string {
  if (unpricedCalls === 0) return dollars(costUsd);
  return costUsd === 0 ? 'Unpriced' : `${dollars(costUsd)}+`;
}

export { visible };

/** The start of some JSON, which may be cut anywhere, with its punctuation taken out for a glance. */
export function gist(text: string): string {
  if (!/^[[{]/.test(text)) return visible(text);
  const plain = text.replace(
    /"((?:[^"\\]|\\.)*)"?|[[\]{},:]/g,
    (mark, quoted?: string) => quoted ?? { ',': ' · ', ':': ': ' }[mark] ?? '',
  );
  return visible(plain);
}
