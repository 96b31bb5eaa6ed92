// Units of measure: their names in each language, and their exact sizes.
import { wordSet } from './characters.ts';
import { UNITS } from './locale-data.ts';
import type { Unit } from './mention.ts';
import { divide, parseRational, type Rational } from './rational.ts';
import { lazyTable } from './spellings.ts';

export interface Measure {
  name: string;
  /** Months are apart from other spans of time, as their length varies. */
  dimension: string;
  /** In the dimension's base unit. */
  size: Rational;
}

const SIZES = {
  time: { millisecond: '0.001', second: '1', minute: '60', hour: '3600', day: '86400', week: '604800' },
  calendar: { month: '1', year: '12' },
  mass: { gram: '1', kilogram: '1000', ounce: '28.349523125', pound: '453.59237' },
  length: {
    ...{ millimeter: '0.001', centimeter: '0.01', meter: '1', kilometer: '1000' },
    ...{ inch: '0.0254', foot: '0.3048', yard: '0.9144', mile: '1609.344' },
  },
  volume: { milliliter: '0.001', liter: '1', gallon: '3.785411784' },
  temperature: { celsius: '9', fahrenheit: '5' },
};

export const MEASURES: ReadonlyMap<string, Measure> = new Map(
  Object.entries(SIZES).flatMap(([dimension, sizes]) =>
    Object.entries(sizes).map(([name, size]) => [name, { name, dimension, size: parseRational(size) }] as const),
  ),
);

export const TEMPERATURE: Unit = { names: ['celsius', 'fahrenheit'] };

const spellings = lazyTable(UNITS);
/** The short names that are unambiguous. Others are not: "dan" is a day in Croatian, and "and" in Indonesian. */
const INTERNATIONAL = wordSet(`ms sec secs min mins hr hrs hour hours day days week weeks month year years kg kgs kilo
  kilos gram grams lb lbs oz ounce mm cm km ft yd mi inch foot feet yard yards mile miles meter metre ml liter litre
  °c °f кг км`);

export function measureNamed(written: string): Unit | undefined {
  const spelling = written.toLowerCase();
  // CLDR has each of these for several units, and most who write them mean one.
  const usual = USUAL.get(spelling);
  const names = usual ? [usual] : spellings().get(spelling);
  return names && { names, isDoubtful: /^(?:[a-z]{1,5}|.{1,2})$/.test(spelling) && !INTERNATIONAL.has(spelling) };
}

const USUAL = new Map(Object.entries({ hr: 'hour', mm: 'millimeter', g: 'gram', l: 'liter' }));

export const measuresOf = (unit: Unit | undefined): Measure[] =>
  unit?.names.flatMap((name) => MEASURES.get(name) ?? []) ?? [];

export const ratioOf = (from: Measure, to: Measure) => divide(from.size, to.size);

/** Whether a value in one unit may be the same value in the other. A doubtful name counts only within its dimension. */
export function unitsFit(one: Unit, other: Unit): boolean {
  if (one.names.some((name) => other.names.includes(name))) return true;
  if (!one.isDoubtful && !other.isDoubtful) return false;
  const dimensions = measuresOf(one).map(({ dimension }) => dimension);
  return !measuresOf(other).some(({ dimension }) => dimensions.includes(dimension));
}
