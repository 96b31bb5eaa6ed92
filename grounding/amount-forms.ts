import { type Decimal, decimal, type Rounding, round, shift, spell, withoutFloatNoise } from '../values/decimal.ts';
import { type Amount, amountAt, isScaled } from './amounts.ts';
import { matchAt } from './characters.ts';
import { currenciesOf, minorDigitsOf } from './currencies.ts';
import { type Measure, measuresOf } from './measures.ts';
import type { NormalForm, Unit } from './mention.ts';
import { multiply, type Rational, rational } from './rational.ts';

/**
 * Kept apart so that 1500 cents never supports $1,500, nor 15% $15. Cents of a known currency are `minor` as they stand,
 * and `major` once its decimals are applied.
 */
export type Denomination = 'number' | 'percent' | 'cents' | 'minor' | 'major';

/** One way to read a numeral. `precision` is the power of ten of its last written digit. */
export interface Reading {
  value: Decimal;
  precision: number;
}

export function amountForm(denomination: Denomination, value: Decimal, rounding?: Rounding): NormalForm {
  return `${denomination}:${spell(value)}${rounding ? `:${rounding.direction}${rounding.exponent}` : ''}`;
}

export function parseNumeral(numeral: string, point: string, negative: boolean, scale = 0): Reading {
  const [mantissa = '', exponent = '0'] = numeral.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split(point);
  const precision = Number(exponent) + scale - fraction.length;
  return { value: decimal(whole.replace(/\D/g, '') + fraction, precision, negative), precision };
}

/** A claim may be in any locale. A source is read in a second way only where that is likely. */
export function readingsOf(amount: Amount, { isClaim = false } = {}): Reading[] {
  const { numeral, sign, scales, form } = amount;
  const read = (...points: string[]) =>
    scales.flatMap((scale) => points.map((point) => parseNumeral(numeral, point, sign === '-', scale)));
  if (/^0,|,\d\d?$|,\d{4,}$|[^\d,]\d{3},\d+$|\.\d{3}\./.test(numeral)) return read(',');
  if (isClaim && /^\d{1,3},\d\d[1-9]$/.test(numeral)) return read('.', ',');
  // `1.200` may be twelve hundred, which a price or a needless zero makes likely.
  const mayBeGrouped = /^[1-9]\d{0,2}\.\d{3}$/.test(numeral) && (isClaim || form === 'money' || numeral.endsWith('0'));
  return mayBeGrouped && !isScaled(amount) ? read('.', ',') : read('.');
}

/** `2 100` and `1,2345` may be two numbers that happen to be neighbours. */
export function neighboursIn({ numeral, sign, form }: Amount): NormalForm[] {
  if (sign === '-' || form === 'money' || !/^\d+(?: [1-9]\d\d)+(?:\.\d+)?$|^\d,[1-9]\d{3,}$/.test(numeral)) return [];
  return numeral.split(/[ ,]/).map((part) => amountForm('number', parseNumeral(part, '.', false).value));
}

const RANGE_LINK = /(?: ?[-–—~〜] ?| \p{L}{1,3} )[$£€]?(?=\d)/uy;

/** The amount itself and, at the start of `10-15%` or `$3 to 5 million`, the same with the suffix of the end. */
export function withSharedSuffix(amount: Amount, text: string): Amount[] {
  const link = !isScaled(amount) && matchAt(RANGE_LINK, text, amount.end);
  const last = link && amountAt(text, amount.end + link[0].length);
  if (!last || (last.form === 'plain' && !last.unit && !isScaled(last))) return [amount];
  const { form, unit } = amount.form === 'plain' ? last : amount;
  return [amount, { ...amount, form, unit, scales: last.scales }];
}

export function valueForms(denomination: Denomination, value: Decimal, roundings: Rounding[]): NormalForm[] {
  const forms = [amountForm(denomination, value)];
  const meant = withoutFloatNoise(value);
  if (meant) forms.push(amountForm(denomination, meant));
  for (const rounding of roundings) {
    for (const rounded of round(value, rounding)) forms.push(amountForm(denomination, rounded, rounding));
  }
  return forms;
}

export function centsForms(value: Decimal, [currency]: string[], roundings: Rounding[]): NormalForm[] {
  if (!currency) return valueForms('cents', value, roundings);
  return [
    ...valueForms('minor', value, roundings),
    ...valueForms('major', shift(value, -minorDigitsOf(currency)), roundings),
  ];
}

const MAX_CONVERTED_EXPONENT = 15;

export function inBaseUnit({ negative, digits, exponent }: Decimal, { size }: Measure): Rational {
  const [whole, power] = [BigInt(digits) * (negative ? -1n : 1n), 10n ** BigInt(Math.abs(exponent))];
  return multiply(exponent < 0 ? rational(whole, power) : rational(whole * power), size);
}

export const measureForm = (dimension: string, { numerator, denominator }: Rational): NormalForm =>
  `measure:${dimension}:${numerator}/${denominator}`;

/** A form that 60 minutes and 1 hour share. Temperatures get none, as their scales have different zeros. */
export function convertedForms(value: Decimal, unit: Unit | undefined): NormalForm[] {
  if (Math.abs(value.exponent) > MAX_CONVERTED_EXPONENT) return [];
  return measuresOf(unit)
    .filter(({ dimension }) => dimension !== 'temperature')
    .map((measure) => measureForm(measure.dimension, inBaseUnit(value, measure)));
}

/** The places a value may stand in a source: each denomination, with the decimal shift into it. */
export function equivalents({ form, unit }: Amount, { value, precision }: Reading): [Denomination, Reading][] {
  const as = (denomination: Denomination, places = 0): [Denomination, Reading] => [
    denomination,
    { value: shift(value, places), precision: precision + places },
  ];
  const [currency] = currenciesOf(unit);
  const asMoney = [as('number'), as('major'), as('cents', minorDigitsOf(currency))];
  if (form === 'money' || currency) return asMoney;
  if (form === 'percent') return [as('percent'), as('number'), as('number', -2)];
  if (form === 'cents') return [as('cents'), as('minor'), as('number'), as('number', -2)];
  if (form === 'measure') return [as('number')];
  return [
    as('percent'),
    as('cents'),
    as('minor'),
    ...(precision < 0 ? [as('percent', 2), ...asMoney] : [as('number')]),
  ];
}
