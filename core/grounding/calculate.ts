import { clip } from '../text.ts';
import { fold } from './characters.ts';
import {
  add,
  divide,
  isLess,
  magnitude,
  multiply,
  negate,
  type Rational,
  rational,
  roundTo,
  toDecimal,
} from './rational.ts';

export type Calculation = { ok: true; value: string; operands: string[] } | { ok: false; problem: string };

const MAX_LENGTH = 2000;
const MAX_NESTING = 32;
const MAX_WHOLE_DIGITS = 40;
const MAX_PLACES = 20;
const MAX_DENOMINATOR = 10n ** 200n;
const MAX_VALUE = 10n ** BigInt(MAX_WHOLE_DIGITS);
const REPEATING_PLACES = 10;
const GRAMMAR = 'Use plain numbers, + - * / %, parentheses, round(x, n), min, max, abs and sum.';

const TOKEN = /\d+(?:\.\d+)?|\.\d+|[a-z_]\w*|\*\*|\S/giu;
const OPERATOR_VARIANTS: Record<string, string> = { '×': '*', '÷': '/' };
const FOLDS = new Map<string, (a: Rational, b: Rational) => Rational>([
  ['sum', add],
  ['min', (a, b) => (isLess(b, a) ? b : a)],
  ['max', (a, b) => (isLess(a, b) ? b : a)],
]);

class Mistake extends Error {}

/** Exact arithmetic. `operands` are the numbers as written, without sign or percent, and without round's places. */
export function calculate(expression: string): Calculation {
  try {
    if (expression.length > MAX_LENGTH) throw new Mistake(`It is over ${MAX_LENGTH} characters. Work in steps.`);
    const text = fold(expression);
    // `sum(1,200, 5)` would otherwise be 206 with no warning.
    const grouped = /(?<![\d.])\d{1,3},\d{3}(?!\d)/.exec(text)?.[0];
    if (grouped && (/,\s|,0\d/.test(text) || !/[a-z]/i.test(text))) {
      throw new Mistake(`"${grouped}" is ambiguous. Drop thousands separators, and put a space after other commas.`);
    }
    const parser = new Parser((text.match(TOKEN) ?? []).map((token) => token.toLowerCase()));
    return { ok: true, value: toDecimal(parser.evaluate(), REPEATING_PLACES), operands: parser.operands };
  } catch (error) {
    if (error instanceof Mistake) return { ok: false, problem: error.message };
    throw error;
  }
}

function bounded(value: Rational): Rational {
  if (magnitude(value.numerator) >= MAX_VALUE * value.denominator) {
    throw new Mistake(`A value has more than ${MAX_WHOLE_DIGITS} digits before the point. Use larger units.`);
  }
  if (value.denominator > MAX_DENOMINATOR)
    throw new Mistake('A value has too many decimals. Round it with round(x, n).');
  return value;
}

class Parser {
  readonly operands: string[] = [];
  readonly #tokens: string[];
  #next = 0;
  #nesting = 0;

  constructor(tokens: string[]) {
    this.#tokens = tokens.map((token) => (token.length === 1 && OPERATOR_VARIANTS[token]) || token);
  }

  evaluate(): Rational {
    const value = this.#sum();
    if (this.#next < this.#tokens.length) throw this.#expected('an operator');
    return value;
  }

  #take(token: string): boolean {
    if (this.#tokens[this.#next] !== token) return false;
    this.#next++;
    return true;
  }

  #expected(what: string): Mistake {
    const [previous, token] = [this.#tokens[this.#next - 1], this.#tokens[this.#next]];
    const place = previous ? `after "${clip(previous, 20)}"` : 'at the start';
    return new Mistake(
      `Expected ${what} ${place}, but found ${token ? `"${clip(token, 20)}"` : 'nothing'}. ${GRAMMAR}`,
    );
  }

  #sum(): Rational {
    let value = this.#product();
    for (;;) {
      if (this.#take('+')) value = bounded(add(value, this.#product()));
      else if (this.#take('-')) value = bounded(add(value, negate(this.#product())));
      else return value;
    }
  }

  #product(): Rational {
    let value = this.#factor();
    for (;;) {
      if (this.#take('*')) value = bounded(multiply(value, this.#factor()));
      else if (this.#take('/')) {
        const divisor = this.#factor();
        if (divisor.numerator === 0n) throw new Mistake('It divides by zero. Check the divisor.');
        value = bounded(divide(value, divisor));
      } else return value;
    }
  }

  #factor(): Rational {
    let negative = false;
    for (;;) {
      if (this.#take('-')) negative = !negative;
      else if (!this.#take('+')) break;
    }
    let value = this.#primary();
    if (this.#take('%')) value = divide(value, rational(100n));
    return bounded(negative ? negate(value) : value);
  }

  #primary(): Rational {
    const token = this.#tokens[this.#next] ?? '';
    if (/^\.?\d/.test(token)) {
      this.#next++;
      this.operands.push(token);
      const [whole = '', fraction = ''] = token.split('.');
      return rational(BigInt(whole + fraction), 10n ** BigInt(fraction.length));
    }
    if (token !== '(' && token !== 'round' && token !== 'abs' && !FOLDS.has(token)) throw this.#expected('a number');
    if (token !== '(') this.#next++;
    if (!this.#take('(')) throw this.#expected('"("');
    if (++this.#nesting > MAX_NESTING) throw new Mistake(`It nests more than ${MAX_NESTING} deep. Work in steps.`);
    const value = this.#apply(token, this.#sum());
    if (!this.#take(')')) throw this.#expected('an operator or ")"');
    this.#nesting--;
    return value;
  }

  /** Reads the arguments that follow the first. */
  #apply(name: string, first: Rational): Rational {
    if (name === 'abs') return { ...first, numerator: magnitude(first.numerator) };
    if (name === 'round') return roundTo(first, this.#take(',') ? this.#places() : 0);
    const combine = FOLDS.get(name);
    let value = first;
    while (combine && this.#take(',')) value = bounded(combine(value, this.#sum()));
    return value;
  }

  #places(): number {
    const sign = this.#take('-') ? -1 : 1;
    const places = Number(this.#tokens[this.#next++]);
    if (Number.isInteger(places) && places <= MAX_PLACES) return sign * places;
    throw new Mistake(`In round(x, n), n must be a whole number from -${MAX_PLACES} to ${MAX_PLACES}.`);
  }
}
