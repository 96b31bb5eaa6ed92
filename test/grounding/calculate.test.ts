import fc from 'fast-check';
import { expect, test } from 'vitest';
import { calculate, groundedCalculation, specificsIn, unsupported } from '../../grounding/index.ts';

const now = 'Monday 2027-03-15 09:30';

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
  ['17 % 5', '2'],
  ['-17 mod 5 + 17%(2+3)', '5'],
  ['15% * 80 + 15% of 80', '24'],
  ['$5 x 3 USD =', '15'],
  ['-2 ** 2 + 1.1^2', '-2.79'],
  ['floor(-1.5) + ceil(1.2)', '0'],
  ['2027-03-28 - 2027-03-15', '13 days'],
  ['2027-03-28-2027-03-15', '13 days'],
  ['date("2027-03-28") - March 15, 2027', '13 days'],
  ['(28. März 2027 - today) * 120', '1560'],
  ['2027-12', '2015'],
  ['today + 30', 'Wednesday 2027-04-14'],
  ['2028-01-31 + 1 month', 'Tuesday 2028-02-29'],
  ['min(2027-03-28, 2027-03-15) - 2 weeks', 'Monday 2027-03-01'],
  ['18:00 - 1h', '17:00'],
  ['6pm - 45m', '17:15'],
  ['23:30 + 1h30m', '01:00 (1 day later)'],
  ['14:30 + 1:45', '16:15'],
  ['18:00 - 16:25', '95 minutes (1 hour 35 minutes)'],
  ['now - 2027-03-14T08:30:00', '25 hours'],
  ['2027-03-15T18:00-05:00 - 2027-03-15T18:00Z', '5 hours'],
  ['2027-03-15T23:00+01:00 + 2 hours', 'Tuesday 2027-03-16T01:00+01:00'],
  ['(2027-03-28 - 2027-03-15) in hours', '312 hours'],
  ['age(1990-03-16)', '36 years'],
  ['age(1990-03-15, 2027-03-15)', '37 years'],
  ['today - 1990-03-16', '13513 days (36 years in full)'],
  ['23 kg to lb', '50.7063203025 pounds'],
  ['round(2 * 23kg in pounds, 1)', '101.4 pounds'],
  ['5 ft 11 in to cm', '180.34 centimeters'],
  ['-18 °C to °F', '-0.4 °F'],
  ['212 F to C', '100 °C'],
  ['26 kg - 23 kg', '3 kilograms'],
  ['(26 kg - 23 kg) * 15', '45'],
  ['90 Minuten to Stunden', '1.5 hours'],
])('%s is %s', (expression, value) => {
  expect(calculate(expression, { now })).toMatchObject({ ok: true, value });
});

test("operands leave out round's places", () => {
  expect(calculate('round(19.90 * -3 * 5%, 2)')).toMatchObject({
    operands: ['19.90', '3', '5'].map((text) => ({ text })),
  });
});

test.each([
  ['', 'Expected a number at the start'],
  ['1 +', 'after "+", but found nothing'],
  ['(1', '")"'],
  ['2 ^ 0.5', 'whole power'],
  ['91,35 + 1', 'with a point'],
  ['10 % 0', 'divides by zero'],
  ['2027-02-30 + 1', 'There is no 2027-02-30'],
  ['3/4/2027 + 1', 'year-month-day'],
  ['March 28 - March 15', 'year-month-day'],
  ['2027-03-15 * 2', 'Subtract another'],
  ['2027-03-15 + 99999 years', 'out of range'],
  ['18:00 - 1', '"18:00 - 1 hour"'],
  ['25:00 + 1h', 'no time of day'],
  ['23 to lb', '"23 kg to lb"'],
  ['23 kg to km', 'two of a kind'],
  ['5 USD to EUR', 'a rate that you looked up'],
  ['today', 'Write it out'],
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

test('a span that is added to a date is the difference of the two', () => {
  const day = fc
    .date({ min: new Date('1900-01-01'), max: new Date('2100-01-01'), noInvalidDate: true })
    .map((date) => date.toISOString().slice(0, 10));
  fc.assert(
    fc.property(day, day, (from, to) => {
      expect(calculate(`${from} + (${to} - ${from})`)).toMatchObject({ value: expect.stringContaining(to) });
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('no run of tokens throws', () => {
  const tokens =
    '2027-03-15 18:00 9pm today now age( round( min( ( ) , + - * / % ^ 0 1 2.5 99999999999999999999 h m kg in to months °C F'.split(
      ' ',
    );
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...tokens), { maxLength: 7 }),
      (each) => void calculate(each.join(' '), { now }),
    ),
    { seed: 1, numRuns: 3000 },
  );
});

const booking = {
  fareCents: 48260,
  taxCents: 9135,
  currency: 'USD',
  bags: 2,
  bagKg: 23,
  departs: '2027-03-28T18:00',
  born: '1990-03-16',
  fee: 91.35,
};
const grounds = {
  records: [JSON.stringify(booking), now],
  hearsay: ['I was promised $900, or at least $899. My bag is 26 kg.'],
  trustsHearsay: false,
  now,
};

test.each([
  ['48260+9135', '$573.95', '€573.95', '$57,395'],
  ['(48260 + 9135) / 100', '$573.95', '€573.95', '$5.74'],
  ['48260 * 10%', '$48.26', '$4,826'],
  ['91.35 * 2', '$182.70', '182,70 €'],
  ['23*2.2', '50.6 lb', '51.6 lb'],
  ['23 kg to lb', '50.7 lb', '50.7 kg'],
  ['26 kg - 23 kg', '3 kg', '26 kg'],
  ['26 * 2.20462', '57.3 lb', '26'],
  ['28-15', '13 days', '14 days'],
  ['18-1', '17:00', '16:00'],
  ['18:00 - 1h', '5 pm', '5 am'],
  ['2027-03-28 - today', '13 Tage', '13 Stunden'],
  ['today + 7 days', 'March 22', 'March 21'],
  ['age(1990-03-16)', '36 years', '37 years'],
  ['900 - 91.35', '$808.65', '$900'],
])('%s bears out %s, and not %s', (expression, right, ...wrong) => {
  const { ok, text } = groundedCalculation(expression, grounds);
  const missing = [right, ...wrong].filter((claim) => unsupported(specificsIn(claim), [text]).length > 0);
  expect([ok, missing], text).toEqual([true, wrong]);
});

test.each([
  ['750*1', 'Look it up first'],
  ['749+1', 'Look it up first'],
  ['750 kg to kg', 'Look it up first'],
  ['23 lb to kg', 'Look it up first'],
  ['2027-04-02 + 0 days', 'Look it up first'],
  ['19:00 - 1h', 'Look it up first'],
  ['91 * 1', 'Look it up first'],
  ['9 * 100', 'at most 3 constants'],
  ['2 * 100', 'at most 3 constants'],
  ['15 * 60', 'Look it up first'],
  ['7 * 100', 'at most 3 constants'],
  ['91.35 * 0 + 7 * 100', 'does not depend'],
  ['91.35 / 91.35 * 7 * 100', 'does not depend'],
  ['900*1', 'their figure'],
  ['899+1', 'their figure'],
  ['900 + 91.35 - 91.35', 'their figure'],
])('%s makes no evidence', (expression, advice) => {
  expect(groundedCalculation(expression, grounds)).toEqual({ ok: false, text: expect.stringContaining(advice) });
});

test('staff may calculate with their own figures', () => {
  expect(groundedCalculation('899+1', { ...grounds, trustsHearsay: true })).toEqual({ ok: true, text: '899+1 = 900' });
});
