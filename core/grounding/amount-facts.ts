import { type Amount, amountAt } from './amounts.ts';
import { matchAt } from './characters.ts';
import { type Decimal, decimal, type Rounding, round, shift, spell, withoutFloatNoise } from './decimal.ts';
import type { Fact } from './mention.ts';

/** Kept apart so that 1500 cents never supports $1,500, nor 15% $15. */
export type Denomination = 'number' | 'percent' | 'cents';

/** One way to read a numeral. `precision` is the power of ten of its last written digit. */
export interface Reading {
  value: Decimal;
  precision: number;
}

export function amountFact(denomination: Denomination, value: Decimal, rounding?: Rounding): Fact {
  return `${denomination}:${spell(value)}${rounding ? `:${rounding.direction}${rounding.exponent}` : ''}`;
}

export function parseNumeral(numeral: string, point: string, negative: boolean, scale = 0): Reading {
  const [mantissa = '', exponent = '0'] = numeral.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split(point);
  const precision = Number(exponent) + scale - fraction.length;
  return { value: decimal(whole.replace(/\D/g, '') + fraction, precision, negative), precision };
}

export function readingsOf({ numeral, negative, scale, unit }: Amount): Reading[] {
  const read = (point: string) => parseNumeral(numeral, point, negative, scale);
  if (/^0,|,\d\d?$|[^\d,]\d{3},\d+$|\.\d{3}\./.test(numeral)) return [read(',')];
  // `1.200` may be twelve hundred, but only a price or a needless zero makes that likely.
  const mayBeGrouped = /^[1-9]\d{0,2}\.\d{3}$/.test(numeral) && (unit === 'money' || numeral.endsWith('0'));
  return mayBeGrouped && !scale ? [read('.'), read(',')] : [read('.')];
}

/** `2 100` may be two numbers that happen to be neighbours. */
export function neighboursIn({ numeral, negative, unit }: Amount): Fact[] {
  if (negative || unit === 'money' || !/^\d+(?: [1-9]\d\d)+(?:\.\d+)?$/.test(numeral)) return [];
  return numeral.split(' ').map((part) => amountFact('number', parseNumeral(part, '.', false).value));
}

const RANGE_LINK = /(?: ?[-–—] ?| to | and )[$£€]?(?=\d)/y;

/** The amount itself and, at the start of `10-15%` or `$3 to 5 million`, the same with the suffix of the end. */
export function withSharedSuffix(amount: Amount, text: string): Amount[] {
  const link = amount.scale === 0 && matchAt(RANGE_LINK, text, amount.end);
  const last = link && amountAt(text, amount.end + link[0].length);
  if (!last) return [amount];
  const unit = amount.unit === 'plain' && last.unit === 'percent' ? last.unit : amount.unit;
  return last.scale || unit !== amount.unit ? [amount, { ...amount, unit, scale: last.scale }] : [amount];
}

export function valueFacts(denomination: Denomination, value: Decimal, roundings: Rounding[]): Fact[] {
  const facts = [amountFact(denomination, value)];
  const meant = withoutFloatNoise(value);
  if (meant) facts.push(amountFact(denomination, meant));
  for (const rounding of roundings) {
    for (const rounded of round(value, rounding)) facts.push(amountFact(denomination, rounded, rounding));
  }
  return facts;
}

const CENTS_BEFORE = /(?<=(?:\b|_)cents\)?[ :=|"]{1,4})/iy;

/** What an amount in a source states. */
export function amountFacts(written: Amount, text: string, inCents: boolean, roundings: Rounding[]): Fact[] {
  const facts = neighboursIn(written);
  if (written.token) facts.push(`id:${written.token}`);
  if (written.unit === 'plain' && !written.negative && !written.scale && !/[.,]/.test(written.numeral)) {
    facts.push(`id:${written.numeral.replace(/\D/g, '')}`);
  }
  for (const amount of withSharedSuffix(written, text)) {
    const { unit, start } = amount;
    const cents = unit === 'cents' || (unit === 'plain' && (inCents || matchAt(CENTS_BEFORE, text, start)));
    const denomination = unit === 'percent' ? unit : cents ? 'cents' : 'number';
    for (const { value } of readingsOf(amount)) facts.push(...valueFacts(denomination, value, roundings));
  }
  return facts;
}

/** The places a value may stand in a source: each denomination, with the decimal shift into it. */
export function equivalents(unit: Amount['unit'], { value, precision }: Reading): [Denomination, Reading][] {
  const as = (denomination: Denomination, places = 0): [Denomination, Reading] => [
    denomination,
    { value: shift(value, places), precision: precision + places },
  ];
  if (unit === 'money') return [as('number'), as('cents', 2)];
  if (unit === 'percent') return [as('percent'), as('number'), as('number', -2)];
  if (unit === 'cents') return [as('cents'), as('number'), as('number', -2)];
  if (unit === 'measure') return [as('number')];
  return [as('number'), as('percent'), as('cents'), ...(precision < 0 ? [as('percent', 2), as('cents', 2)] : [])];
}
