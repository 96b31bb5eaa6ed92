import fc from 'fast-check';
import { expect, test } from 'vitest';
import { calculate } from '../../core/grounding/index.ts';

test.each([
  ['0.1 + 0.2', '0.3'],
  ['2 + 3 * 4 - -1', '15'],
  ['-(2 + 3) × 4', '-20'],
  ['10 - 4 - 3', '3'],
  ['80 * 15%', '12'],
  ['2 / 3', '0.6666666667'],
  ['1 / 3 * 3', '1'],
  ['1 / 4096', '0.000244140625'],
  ['round(1.005, 2)', '1.01'],
  ['round(-2.5)', '-3'],
  ['round(1250, -2)', '1300'],
  ['round(-0.001, 2)', '0'],
  ['SUM(1, 2, .5) + min(4, 3) + max(-1, -2) + abs(-7)', '12.5'],
  ['max(100,200)', '200'],
  ['9007199254740993 + 1', '9007199254740994'],
])('%s is %s', (expression, value) => {
  expect(calculate(expression)).toMatchObject({ ok: true, value });
});

test("operands leave out round's places", () => {
  expect(calculate('round(19.90 * -3 * 5%, 2)')).toMatchObject({ operands: ['19.90', '3', '5'] });
});

test.each([
  ['', 'Expected a number at the start'],
  ['1 +', 'after "+", but found nothing'],
  ['(1', '")"'],
  ['$5', 'found "$"'],
  ['2 ** 3', 'found "**"'],
  ['10 % 3', 'Expected an operator'],
  ['constructor(1)', 'found "constructor"'],
  ['abs(1, 2)', 'found ","'],
  ['1,200 + 1', 'thousands separators'],
  ['sum(1,200, 5)', 'thousands separators'],
  ['1 / (2 - 2)', 'divides by zero'],
  ['round(1, 0.5)', 'whole number'],
  ['9'.repeat(41), '40 digits'],
  [`1${'/7'.repeat(300)}`, 'too many decimals'],
  ['('.repeat(33), 'nests'],
  ['1'.repeat(2001), '2000 characters'],
])('mistake %#', (expression, problem) => {
  expect(calculate(expression)).toEqual({ ok: false, problem: expect.stringContaining(problem) });
});

test('agrees with floating point to within its error', () => {
  type Term = [text: string, value: number];
  const leaf = fc.integer({ min: 1, max: 9999 }).map((n): Term => [String(n / 100), n / 100]);
  const term = (depth: number): fc.Arbitrary<Term> =>
    depth === 0
      ? leaf
      : fc
          .tuple(term(depth - 1), term(depth - 1), leaf)
          .chain(([[a, x], [b, y], [c, z]]) =>
            fc.constantFrom<Term>(
              [`(${a} + ${b} * ${c}%)`, x + (y * z) / 100],
              [`(${a} - ${b} - ${c})`, x - y - z],
              [`(-${a} / ${c})`, -x / z],
              [`max(${a}, abs(${b}))`, Math.max(x, Math.abs(y))],
            ),
          );
  fc.assert(
    fc.property(term(3), ([text, value]) => {
      const result = calculate(text);
      expect(result.ok && Number(result.value)).toBeCloseTo(value, 5);
    }),
    { seed: 1, numRuns: 300 },
  );
});
