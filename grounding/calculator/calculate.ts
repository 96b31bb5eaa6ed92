import { clip } from '../../values/text.ts';
import { fold } from '../characters.ts';
import { currencyNamed } from '../currencies.ts';
import { MEASURES, type Measure, measureNamed, measuresOf } from '../measures.ts';
import { floor, magnitude, negate, parseRational, type Rational, rational, roundTo } from '../rational.ts';
import { type Token, tokensOf } from './tokens.ts';
import {
  convert,
  isBefore,
  Mistake,
  type Moment,
  type Money,
  minus,
  over,
  plus,
  type Quantity,
  quantityOf,
  remainder,
  shown,
  times,
  type Value,
} from './values.ts';

/** A number, with the unit that it was given, or a date or a time. As written, without sign or percent. */
export interface Operand {
  text: string;
  measure?: string;
  isMoment?: boolean;
}

export type Calculation =
  { ok: true; value: string; operands: Operand[]; money?: Money } | { ok: false; problem: string };

export interface Context {
  /** The turn's date and time, for `today`, `now` and `age`. */
  now?: string;
  /** What a number is money in, if it is. */
  moneyOf?(numeral: string): Money | undefined;
}

const MAX_LENGTH = 2000;
const MAX_NESTING = 32;
const MAX_WHOLE_DIGITS = 40;
const MAX_PLACES = 20;
const MAX_POWER = 100n;
const MAX_DENOMINATOR = 10n ** 200n;
const MAX_VALUE = 10n ** BigInt(MAX_WHOLE_DIGITS);
const GRAMMAR =
  'Use numbers, + - * / % ^, parentheses, round(x, n), floor, ceil, min, max, abs and sum, or write as in ' +
  '"2027-03-28 - 2027-03-15", "18:00 - 1h", "today + 30 days", "age(1990-05-17)" and "23 kg to lb".';

const FOLDS = new Map<string, (a: Value, b: Value) => Value>([
  ['sum', plus],
  ['min', (a, b) => (isBefore(b, a) ? b : a)],
  ['max', (a, b) => (isBefore(a, b) ? b : a)],
  ['mod', remainder],
]);
const ADJUSTMENTS = new Map<string, (amount: Rational) => Rational>([
  ['abs', (amount) => ({ ...amount, numerator: magnitude(amount.numerator) })],
  ['floor', floor],
  ['ceil', (amount) => negate(floor(negate(amount)))],
]);
const FUNCTIONS = new Set([...FOLDS.keys(), ...ADJUSTMENTS.keys(), 'round', 'age', 'date']);
const CONVERSIONS = ['to', 'in', 'as', 'into'];
/** What these letters mean in a calculation, whatever else they are in some language. */
const LETTERS = new Map(Object.entries({ c: 'celsius', f: 'fahrenheit', d: 'day', w: 'week', y: 'year', m: 'meter' }));

/** Exact arithmetic on numbers, dates, times and measures. `operands` leave out the places of `round`. */
export function calculate(expression: string, context: Context = {}): Calculation {
  try {
    if (expression.length > MAX_LENGTH) throw new Mistake(`It is over ${MAX_LENGTH} characters. Work in steps.`);
    const text = fold(expression);
    // `sum(1,200, 5)` would otherwise be 206 with no warning.
    const grouped = /(?<![\d.])\d{1,3},\d{3}(?!\d)/.exec(text)?.[0];
    if (grouped && (/,\s|,0\d/.test(text) || !/[a-z]\(/i.test(text))) {
      throw new Mistake(`"${grouped}" is ambiguous. Drop thousands separators, and put a space after other commas.`);
    }
    const parser = new Parser(tokensOf(text), context);
    const value = parser.evaluate();
    return {
      ok: true,
      value: shown(value),
      operands: parser.operands,
      money: value.kind === 'quantity' ? value.money : undefined,
    };
  } catch (error) {
    if (error instanceof Mistake) return { ok: false, problem: error.message };
    throw error;
  }
}

function bounded<Kind extends Value>(value: Kind): Kind {
  if (value.kind !== 'quantity') return value;
  const { numerator, denominator } = value.amount;
  if (magnitude(numerator) >= MAX_VALUE * denominator) {
    throw new Mistake(`A value has more than ${MAX_WHOLE_DIGITS} digits before the point. Use larger units.`);
  }
  if (denominator > MAX_DENOMINATOR) throw new Mistake('A value has too many decimals. Round it with round(x, n).');
  return value;
}

const numberOf = (amount: Rational): Quantity => ({ kind: 'quantity', amount });
const isNumeral = (token = '') => /^(?:\d+(?:\.\d+)?|\.\d+)$/.test(token);

class Parser {
  readonly operands: Operand[] = [];
  readonly #tokens: Token[];
  readonly #context: Context;
  #next = 0;
  #nesting = 0;

  constructor(tokens: Token[], context: Context) {
    this.#tokens = tokens;
    this.#context = context;
  }

  evaluate(): Value {
    this.#take('convert');
    const value = this.#conversion();
    if (this.#peek() === ',')
      throw new Mistake('Write decimals with a point, as in 91.35, and one expression at a time.');
    if (this.#next < this.#tokens.length) throw this.#expected('an operator');
    return value;
  }

  #peek(ahead = 0): string | undefined {
    return this.#tokens[this.#next + ahead]?.text;
  }

  #take(...tokens: string[]): boolean {
    if (!tokens.includes(this.#peek() ?? '')) return false;
    this.#next++;
    return true;
  }

  #expected(what: string): Mistake {
    const [previous, token] = [this.#peek(-1), this.#peek()];
    const place = previous ? `after "${clip(previous, 20)}"` : 'at the start';
    return new Mistake(
      `Expected ${what} ${place}, but found ${token ? `"${clip(token, 20)}"` : 'nothing'}. ${GRAMMAR}`,
    );
  }

  #measureAt(ahead: number): Measure | undefined {
    const word = this.#peek(ahead) ?? '';
    // In "5 in to cm" the first is inches, and in "(a - b) in days" it converts.
    if (word === 'in' && this.#peek(ahead + 1) !== 'in' && this.#measureAt(ahead + 1)) return undefined;
    return MEASURES.get(LETTERS.get(word) ?? word) ?? measuresOf(measureNamed(word))[0];
  }

  #conversion(): Value {
    const value = this.#sum();
    if (!this.#take(...CONVERSIONS)) return value;
    const measure = this.#measureAt(0);
    if (!measure)
      throw new Mistake(
        'Convert to a unit of time, weight, length, volume or temperature. For a currency, multiply by a rate that you looked up.',
      );
    this.#next++;
    return bounded(convert(value, measure));
  }

  #sum(): Value {
    let value = this.#product();
    for (;;) {
      if (this.#take('+')) value = bounded(plus(value, this.#term(value)));
      else if (this.#take('-')) value = bounded(minus(value, this.#term(value)));
      else return value;
    }
  }

  /** After a time, the m of "18:00 - 45m" is minutes. */
  #term(left: Value): Value {
    const unit = this.#tokens[this.#next + 1];
    if (unit?.text === 'm' && (left.kind !== 'quantity' || left.measure?.dimension === 'time')) unit.text = 'minute';
    return this.#product();
  }

  #product(): Value {
    let value = this.#factor();
    for (;;) {
      if (this.#take('*', 'of')) value = bounded(times(value, this.#factor()));
      else if (this.#take('/')) value = bounded(over(value, this.#factor()));
      else if (this.#take('%', 'mod')) value = bounded(remainder(value, this.#factor()));
      else return value;
    }
  }

  #factor(): Value {
    let negative = false;
    for (;;) {
      if (this.#take('-')) negative = !negative;
      else if (!this.#take('+')) break;
    }
    let value = bounded(this.#primary());
    if (this.#take('^')) value = this.#power(quantityOf(value, 'raised to a power'));
    // Before another operand, it is a remainder.
    if (!isNumeral(this.#peek(1)) && this.#peek(1) !== '(' && this.#take('%'))
      value = over(value, numberOf(rational(100n)));
    if (!negative) return bounded(value);
    const quantity = quantityOf(value, 'negative');
    return bounded({ ...quantity, amount: negate(quantity.amount), between: undefined });
  }

  #power({ amount }: Quantity): Quantity {
    const { numerator: power, denominator } = quantityOf(this.#primary(), 'a power').amount;
    if (denominator !== 1n || power < 0n || power > MAX_POWER)
      throw new Mistake(`Use a whole power from 0 to ${MAX_POWER}.`);
    return numberOf({ numerator: amount.numerator ** power, denominator: amount.denominator ** power });
  }

  #primary(): Value {
    const { text = '', moment } = this.#tokens[this.#next] ?? {};
    if (isNumeral(text)) return this.#quantity();
    if (!moment && !FUNCTIONS.has(text) && !['(', 'today', 'now'].includes(text)) throw this.#expected('a number');
    if (text !== '(') this.#next++;
    if (moment) this.operands.push({ text, isMoment: true });
    if (moment || text === 'today' || text === 'now') return moment ?? this.#present(text);
    if (!this.#take('(')) throw this.#expected('"("');
    if (++this.#nesting > MAX_NESTING) throw new Mistake(`It nests more than ${MAX_NESTING} deep. Work in steps.`);
    const value = this.#apply(text, this.#conversion());
    if (!this.#take(')')) throw this.#expected('an operator or ")"');
    this.#nesting--;
    return value.kind === 'quantity' && (!value.measure || value.isScaled) ? this.#withUnit(value) : value;
  }

  #withUnit(quantity: Quantity): Quantity {
    const measure = this.#measureAt(0);
    if (measure || currencyNamed(this.#peek() ?? '') || this.#peek() === 'cents') this.#next++;
    return measure ? { kind: 'quantity', amount: quantity.amount, measure } : quantity;
  }

  /** Also "1h 30m" and "5 ft 11 in". */
  #quantity(): Value {
    let total: Quantity | undefined;
    do {
      const text = this.#peek() ?? '';
      this.#next++;
      const unit = this.#tokens[this.#next];
      const isMinutes = total?.measure?.name === 'hour' && (unit?.text === 'm' || !this.#measureAt(0));
      if (isMinutes) this.#take('m');
      const number = numberOf(parseRational(text));
      const part = isMinutes ? { ...number, measure: MEASURES.get('minute') } : this.#withUnit(number);
      this.operands.push({ text, measure: part.measure?.name });
      if (!part.measure) part.money = this.#context.moneyOf?.(text);
      total = total ? quantityOf(bounded(plus(total, part)), 'added') : part;
    } while (total.measure && isNumeral(this.#peek()));
    return total;
  }

  #present(word: string): Moment {
    if (this.#peek() === '(' && this.#peek(1) === ')') this.#next += 2;
    const [, day, clock] = /(\d{4}-\d\d-\d\d)( \d\d:\d\d)/.exec(this.#context.now ?? '') ?? [];
    const moment = day && tokensOf(word === 'now' ? day + clock : day)[0]?.moment;
    if (moment) return moment;
    throw new Mistake("Today's date is not known here. Write it out, as in 2027-03-15.");
  }

  /** Reads the arguments that follow the first. */
  #apply(name: string, first: Value): Value {
    if (name === 'age') {
      if (first.kind === 'quantity') throw new Mistake('Give a whole date of birth, as in age(1990-05-17).');
      return convert(
        minus(this.#take(',') ? this.#sum() : this.#present('today'), first),
        MEASURES.get('year') as Measure,
      );
    }
    const places = name === 'round' && this.#take(',') ? this.#places() : 0;
    const adjust = name === 'round' ? (amount: Rational) => roundTo(amount, places) : ADJUSTMENTS.get(name);
    if (adjust) {
      const quantity = quantityOf(first, 'rounded');
      return { ...quantity, amount: adjust(quantity.amount), between: undefined };
    }
    const combine = FOLDS.get(name);
    let value = first;
    while (combine && this.#take(',')) value = bounded(combine(value, this.#sum()));
    return value;
  }

  #places(): number {
    const sign = this.#take('-') ? -1 : 1;
    const places = Number(this.#tokens[this.#next++]?.text);
    if (Number.isInteger(places) && places <= MAX_PLACES) return sign * places;
    throw new Mistake(`In round(x, n), n must be a whole number from -${MAX_PLACES} to ${MAX_PLACES}.`);
  }
}
