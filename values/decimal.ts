/** `digits` × 10^`exponent`. The digits have no zeros at either end, so zero has none at all. */
export interface Decimal {
  negative: boolean;
  digits: string;
  exponent: number;
}

/** To a multiple of 10^`exponent`. `down` and `up` are by magnitude. */
export interface Rounding {
  direction: 'nearest' | 'down' | 'up';
  exponent: number;
}

export function decimal(digits: string, exponent: number, negative = false): Decimal {
  let start = 0;
  let end = digits.length;
  while (digits[start] === '0') start++;
  if (start === end) return { negative: false, digits: '', exponent: 0 };
  while (digits[end - 1] === '0') end--;
  return { negative, digits: digits.slice(start, end), exponent: exponent + digits.length - end };
}

export function shift(value: Decimal, places: number): Decimal {
  return value.digits ? { ...value, exponent: value.exponent + places } : value;
}

export function spell({ negative, digits, exponent }: Decimal): string {
  return `${negative ? '-' : ''}${digits}e${exponent}`;
}

/** Nothing if there is nothing to round off. A tie gives both neighbours, since conventions differ. */
export function round(value: Decimal, { direction, exponent }: Rounding): Decimal[] {
  if (!value.digits || value.exponent >= exponent) return [];
  const length = value.digits.length - (exponent - value.exponent);
  const kept = value.digits.slice(0, Math.max(0, length));
  const dropped = length < 0 ? '0' : value.digits.slice(length);
  const results: Decimal[] = [];
  if (direction === 'down' || (direction === 'nearest' && dropped <= '5')) {
    results.push(decimal(kept, exponent, value.negative));
  }
  if (direction === 'up' || (direction === 'nearest' && dropped >= '5')) {
    results.push(decimal(String(BigInt(kept) + 1n), exponent, value.negative));
  }
  return results;
}

/** What a tool meant by 14.999999999999998, if the value ends as binary floating point errors do. */
export function withoutFloatNoise(value: Decimal): Decimal | undefined {
  if (value.digits.length < 15 || value.exponent > -8 || !/(?:0{6}|9{6})\d{1,3}$/.test(value.digits)) return undefined;
  return round(value, { direction: 'nearest', exponent: value.exponent + 5 })[0];
}
