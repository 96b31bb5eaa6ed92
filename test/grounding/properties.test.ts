import fc from 'fast-check';
import { expect, test } from 'vitest';
import { calculate, specificsIn, unsupported } from '../../grounding/index.ts';

const RUNS = { seed: 1, numRuns: 500 };

const STYLES = [
  ['', '.'],
  [',', '.'],
  ['.', ','],
  [' ', ','],
  ['\u202f', ','],
  ['’', '.'],
  ['', ','],
] as const;
const format = fc
  .tuple(
    fc.constantFrom(...STYLES),
    fc.constantFrom('N', '$N', 'N USD', '**N**', '(N)'),
    fc.constantFrom(0x30, 0x660, 0x966),
  )
  .map(([[group, point], frame, zero]) => (cents: string) => {
    const numeral = cents.slice(0, -2).replace(/\B(?=(\d{3})+$)/g, group) + point + cents.slice(-2);
    return `It is ${frame.split('N').join(numeral)}.`.replace(/\d/g, (d) => String.fromCharCode(zero + Number(d)));
  });
const cents = fc
  .bigInt(100n, 10n ** 24n)
  .chain((n) => fc.integer({ min: 3, max: 25 }).map((to) => `${n}`.slice(0, to)));
const missing = (claim: string, source: string) => unsupported(specificsIn(claim), [source]);

test('any formatting of a number supports any other', () => {
  fc.assert(
    fc.property(cents, format, format, (digits, claim, source) => {
      expect(specificsIn(claim(digits))).toHaveLength(1);
      expect(missing(claim(digits), source(digits))).toEqual([]);
      expect(missing(claim(digits), `{"n":${digits.slice(0, -2)}.${digits.slice(-2)}}`)).toEqual([]);
    }),
    RUNS,
  );
});

test('a changed digit is not supported', () => {
  fc.assert(
    fc.property(cents, format, format, fc.nat(), (digits, claim, source, seed) => {
      const at = seed % digits.length;
      const changed = digits.slice(0, at) + ((Number(digits[at]) % 9) + 1) + digits.slice(at + 1);
      expect(missing(claim(changed), source(digits))).toHaveLength(1);
    }),
    RUNS,
  );
});

const pieces = fc.constantFrom(
  ...'0159 ,.-:/$%#@"`“”[]{}\\()+*_\nakxT٣é'.split(''),
  'May ',
  'pm',
  '2026',
  '000',
  '\ud800',
  'round(',
);
const noise = fc.string({ unit: pieces, maxLength: 30 });

test('nothing throws, and specifics are as written', () => {
  fc.assert(
    fc.property(noise, noise, (text, source) => {
      for (const specific of missing(text, `{"${source}`).concat(missing(text, source))) {
        expect(text).toContain(specific.text);
      }
      calculate(text);
    }),
    { ...RUNS, numRuns: 3000 },
  );
});

test.each([
  '1',
  '0',
  '1,',
  '1.',
  '1-',
  '1 ',
  'a',
  'a.',
  'a-1',
  'x1',
  '1x',
  'a@',
  '+1',
  ' ',
  '“',
  '"',
  '`',
  '[',
  '{"a":',
  '\\',
  'a a ',
  'www.',
  '1 h ',
  '€1 ',
  '1万',
])('a long run of %j takes linear time', (unit) => {
  const text = unit.repeat(50_000 / unit.length);
  const started = process.cpuUsage();
  unsupported(specificsIn(`$7.25 "${'a '.repeat(2000)}b" ${text}`), [text, JSON.stringify([text])]);
  expect(process.cpuUsage(started).user / 1000).toBeLessThan(8000);
});
