// What a calculation works on, and the arithmetic of each kind of value.
import { MEASURES, type Measure, ratioOf } from '../measures.ts';
import {
  add,
  divide,
  floor,
  isLess,
  magnitude,
  multiply,
  negate,
  type Rational,
  rational,
  toDecimal,
} from '../rational.ts';

/** Its message tells the model what to write instead. */
export class Mistake extends Error {}

/** What a source says of an amount of money. Sums and multiples of the amount keep it. */
export interface Money {
  inCents: boolean;
  currency?: string;
}

export interface Quantity {
  kind: 'quantity';
  amount: Rational;
  measure?: Measure;
  /** The quantity was multiplied or divided, so its unit is not shown: nights times a price are not days. */
  isScaled?: boolean;
  /** For a span: the two dates that it lies between, which converting to months or years needs. */
  between?: [from: number, to: number];
  money?: Money;
}

/** `seconds` are on its own clock, from 1970 or, for a `time`, from midnight. */
export interface Moment {
  kind: 'date' | 'time' | 'datetime';
  seconds: number;
  zone?: { text: string; seconds: number };
}

export type Value = Quantity | Moment;

const DAY = 86_400;
const REPEATING_PLACES = 10;
const measure = (name: string) => MEASURES.get(name) as Measure;
const whole = (value: number) => rational(BigInt(value));

export function quantityOf(value: Value, use: string): Quantity {
  if (value.kind === 'quantity') return value;
  throw new Mistake(`A date or a time cannot be ${use}. Subtract another from it, or add a span such as 3 days.`);
}

function amountIn({ amount, measure: from }: Quantity, to: Measure | undefined): Rational {
  if (!from || !to || from === to) return amount;
  if (from.dimension !== to.dimension) {
    const advice = [from, to].some(({ dimension }) => dimension === 'calendar')
      ? 'Months vary, so use two dates.'
      : 'Leave the units out, or use two of a kind.';
    throw new Mistake(`A ${from.name} cannot be converted to a ${to.name}. ${advice}`);
  }
  if (from.dimension !== 'temperature') return multiply(amount, ratioOf(from, to));
  // The two scales meet at -40.
  return add(multiply(add(amount, whole(40)), ratioOf(from, to)), whole(-40));
}

export function convert(value: Value, to: Measure): Quantity {
  const quantity = quantityOf(value, 'converted');
  if (!quantity.measure) throw new Mistake(`Say what unit it is in, as in "23 kg to lb".`);
  const { between } = quantity;
  if (between && to.dimension === 'calendar') {
    return { kind: 'quantity', amount: rational(BigInt(fullMonths(...between)) / to.size.numerator), measure: to };
  }
  return { kind: 'quantity', amount: amountIn(quantity, to), measure: to };
}

function monthsLater(seconds: number, months: number): number {
  const date = new Date(seconds * 1000);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months + 1, 0);
  // A month after 31 January is the last of February.
  return date.setUTCDate(Math.min(day, date.getUTCDate())) / 1000;
}

function fullMonths(from: number, to: number): number {
  if (to < from) return -fullMonths(to, from);
  const [start, end] = [new Date(from * 1000), new Date(to * 1000)];
  const months = (end.getUTCFullYear() - start.getUTCFullYear()) * 12 + end.getUTCMonth() - start.getUTCMonth();
  return monthsLater(from, months) > to ? months - 1 : months;
}

function later(moment: Moment, span: Quantity): Moment {
  const unit = span.measure ?? (moment.kind === 'date' ? measure('day') : undefined);
  const isMonths = unit?.dimension === 'calendar' && moment.kind !== 'time';
  if (!unit || (unit.dimension !== 'time' && !isMonths))
    throw new Mistake('Give the span a unit of time, as in "18:00 - 1 hour".');
  const { numerator, denominator } = multiply(span.amount, unit.size);
  if (denominator !== 1n) throw new Mistake(`Use a whole number of ${isMonths ? 'months' : 'seconds'}.`);
  const seconds = isMonths ? monthsLater(moment.seconds, Number(numerator)) : moment.seconds + Number(numerator);
  const year = new Date(seconds * 1000).getUTCFullYear();
  if (!(year >= 1000 && year <= 9999)) throw new Mistake('The date is out of range. Use a shorter span.');
  return { ...moment, seconds, kind: moment.kind === 'date' && seconds % DAY !== 0 ? 'datetime' : moment.kind };
}

function elapsed(from: Moment, to: Moment): Quantity {
  if ((from.kind === 'time') !== (to.kind === 'time'))
    throw new Mistake('Give both with their date, as in 2027-03-15 18:00, or neither.');
  // Where only one has a zone, the other is taken to be in it.
  const seconds = to.seconds - from.seconds - (from.zone && to.zone ? to.zone.seconds - from.zone.seconds : 0);
  const name = from.kind === 'date' && to.kind === 'date' ? 'day' : seconds % 3600 === 0 ? 'hour' : 'minute';
  const between: Quantity['between'] = from.kind === 'time' ? undefined : [from.seconds, from.seconds + seconds];
  return { kind: 'quantity', amount: divide(whole(seconds), measure(name).size), measure: measure(name), between };
}

/** Applies `operate` to the two amounts, once they are in the same unit: the smaller, so that 1 h + 20 min is exact. */
function inOneUnit(a: Quantity, b: Quantity, operate: (x: Rational, y: Rational) => Rational): Quantity {
  const [first, second] = [a, b].map((each) => (each.isScaled && !(a.measure && b.measure) ? undefined : each.measure));
  const unit = first && second && isLess(second.size, first.size) ? second : (first ?? second);
  if (unit?.dimension === 'temperature' && first && second && first !== second)
    throw new Mistake('Convert one temperature first, as in "20 °C to °F".');
  const [one, other] = [a.money, b.money];
  const agree = !one || !other || (one.inCents === other.inCents && one.currency === other.currency);
  const amount = operate(amountIn(a, unit), amountIn(b, unit));
  return {
    kind: 'quantity',
    amount,
    measure: unit,
    isScaled: a.isScaled || b.isScaled,
    money: agree ? (one ?? other) : undefined,
  };
}

export function plus(a: Value, b: Value): Value {
  if (a.kind !== 'quantity')
    return b.kind === 'time' && a.kind === 'date'
      ? { ...b, kind: 'datetime', seconds: a.seconds + b.seconds }
      : later(a, spanOf(b));
  return b.kind === 'quantity' ? inOneUnit(a, b, add) : later(b, a);
}

/** What is added to a time is a span, also if it is written as `1:30`. */
const spanOf = (value: Value): Quantity =>
  value.kind === 'time'
    ? { kind: 'quantity', amount: whole(value.seconds), measure: measure('second') }
    : quantityOf(value, 'added to another');

export function minus(a: Value, b: Value): Value {
  if (a.kind !== 'quantity' && b.kind !== 'quantity') return elapsed(b, a);
  const taken = quantityOf(b, 'taken from a number');
  return plus(a, { ...taken, amount: negate(taken.amount) });
}

/** `factor` turns cents into whole units if it is a hundredth, and one currency into another if it has decimals. */
function scaledMoney(money: Money | undefined, factor: Rational, isRate: boolean): Money | undefined {
  if (!money) return undefined;
  const isHundredth = factor.numerator === 1n && factor.denominator === 100n;
  return { inCents: money.inCents && !isHundredth, currency: isRate ? undefined : money.currency };
}

export function times(left: Value, right: Value): Quantity {
  const [a, b] = [quantityOf(left, 'multiplied'), quantityOf(right, 'multiplied')];
  const [priced, { amount: factor }] = b.money ? [b, a] : [a, b];
  const money = a.money && b.money ? undefined : scaledMoney(priced.money, factor, factor.denominator !== 1n);
  const unit = a.measure && b.measure ? undefined : (a.measure ?? b.measure);
  return { kind: 'quantity', amount: multiply(a.amount, b.amount), measure: unit, isScaled: true, money };
}

function divisorOf(value: Value): Quantity {
  const divisor = quantityOf(value, 'a divisor');
  if (divisor.amount.numerator === 0n) throw new Mistake('It divides by zero. Check the divisor.');
  return divisor;
}

export function over(left: Value, right: Value): Quantity {
  const [a, b] = [quantityOf(left, 'divided'), divisorOf(right)];
  const isRatio = a.measure?.dimension === b.measure?.dimension;
  const amount = divide(a.amount, isRatio ? amountIn(b, a.measure) : b.amount);
  const money = b.money ? undefined : scaledMoney(a.money, divide(whole(1), b.amount), b.amount.denominator !== 1n);
  return { kind: 'quantity', amount, measure: b.measure ? undefined : a.measure, isScaled: true, money };
}

/** It has the sign of the divisor. */
export const remainder = (left: Value, right: Value): Quantity =>
  inOneUnit(quantityOf(left, 'divided'), divisorOf(right), (x, y) => add(x, negate(multiply(y, floor(divide(x, y))))));

export function isBefore(a: Value, b: Value): boolean {
  return quantityOf(minus(a, b), 'compared with a number').amount.numerator < 0n;
}

/** Those whose plural is not made with an s. */
const SYMBOLS: Record<string, string> = { foot: 'ft', inch: 'inches', celsius: '°C', fahrenheit: '°F' };
const counted = (figure: string | number | bigint, name: string) =>
  `${figure} ${SYMBOLS[name] ?? (String(figure) === '1' ? name : `${name}s`)}`;
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

export function shown(value: Value): string {
  if (value.kind !== 'quantity') return shownMoment(value);
  const { amount, measure: unit, isScaled, between } = value;
  const figure = toDecimal(amount, REPEATING_PLACES);
  if (!unit || isScaled) return figure;
  const text = counted(figure, unit.name);
  const years = between ? Math.trunc(fullMonths(...between) / 12) : 0;
  if (years > 0) return `${text} (${shown(convert(value, measure('year')))} in full)`;
  const minutes = unit.name === 'minute' && amount.denominator === 1n ? magnitude(amount.numerator) : 0n;
  return minutes > 60n ? `${text} (${counted(minutes / 60n, 'hour')} ${counted(minutes % 60n, 'minute')})` : text;
}

function shownMoment({ kind, seconds, zone }: Moment): string {
  const date = new Date(seconds * 1000);
  const iso = date.toISOString();
  const [day, clock] = [iso.slice(0, 10), iso.slice(11, seconds % 60 === 0 ? 16 : 19)];
  if (kind !== 'time')
    return `${WEEKDAYS[date.getUTCDay()]} ${kind === 'date' ? day : `${day}${zone ? 'T' : ' '}${clock}${zone?.text ?? ''}`}`;
  const days = Math.floor(seconds / DAY);
  return days === 0 ? clock : `${clock} (${counted(Math.abs(days), 'day')} ${days < 0 ? 'earlier' : 'later'})`;
}
