/** In lowest terms, with a positive denominator. */
export interface Rational {
  numerator: bigint;
  denominator: bigint;
}

export const magnitude = (value: bigint) => (value < 0n ? -value : value);

export function rational(numerator: bigint, denominator = 1n): Rational {
  let [divisor, rest] = [magnitude(numerator), magnitude(denominator)];
  while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
  if (denominator < 0n) divisor = -divisor;
  return { numerator: numerator / divisor, denominator: denominator / divisor };
}

/** Digits, with or without a point. */
export function parseRational(numeral: string): Rational {
  const [whole = '', fraction = ''] = numeral.split('.');
  return rational(BigInt(whole + fraction), 10n ** BigInt(fraction.length));
}

export const negate = (a: Rational): Rational => ({ ...a, numerator: -a.numerator });
export const add = (a: Rational, b: Rational) =>
  rational(a.numerator * b.denominator + b.numerator * a.denominator, a.denominator * b.denominator);
export const multiply = (a: Rational, b: Rational) =>
  rational(a.numerator * b.numerator, a.denominator * b.denominator);
export const divide = (a: Rational, b: Rational) => rational(a.numerator * b.denominator, a.denominator * b.numerator);
export const isLess = (a: Rational, b: Rational) => a.numerator * b.denominator < b.numerator * a.denominator;

export const floor = ({ numerator, denominator }: Rational) =>
  rational(numerator / denominator - (numerator % denominator < 0n ? 1n : 0n));

/** Halves go away from zero, as they do on an invoice. Negative `places` round to tens, hundreds and so on. */
export function roundTo(value: Rational, places: number): Rational {
  const power = 10n ** BigInt(Math.abs(places));
  const unit = places < 0 ? rational(power) : rational(1n, power);
  const { numerator, denominator } = divide(value, unit);
  const units = (2n * magnitude(numerator) + denominator) / (2n * denominator);
  return multiply(rational(numerator < 0n ? -units : units), unit);
}

/** Every decimal if they end, and otherwise `places` of them. */
export function toDecimal(value: Rational, places: number): string {
  let rest = value.denominator;
  let needed = 0;
  for (; rest % 2n === 0n || rest % 5n === 0n; needed++) rest /= rest % 10n === 0n ? 10n : rest % 2n === 0n ? 2n : 5n;
  const shown = rest === 1n ? needed : places;
  const { numerator, denominator } = roundTo(value, shown);
  const digits = String((magnitude(numerator) * 10n ** BigInt(shown)) / denominator).padStart(shown + 1, '0');
  const unsigned = shown === 0 ? digits : `${digits.slice(0, -shown)}.${digits.slice(-shown)}`;
  return numerator < 0n ? `-${unsigned}` : unsigned;
}
