import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { json as jsonOption } from '../../cli/arguments.ts';
import { callsWrittenIn } from '../../core/rules/call-text.ts';
import { evaluateRule, resultForRules } from '../../core/rules/cel.ts';
import { tool } from '../../index.ts';
import { parseJson, resultText, resultValue } from '../../values/json.ts';
import { isLong, markLongNumbers, quoteLongNumbers, stringifyMarked } from '../../values/numbers.ts';

const SEEDED = { seed: 16, numRuns: 1000 };
const ID = '1834567890123456789';

const whole = fc.oneof(
  fc.bigInt(-(10n ** 30n), 10n ** 30n),
  fc.bigInt(2n ** 53n - 9n, 2n ** 53n + 9n),
  fc.bigInt(-999n, 999n),
);
const literal = fc
  .tuple(whole, fc.stringMatching(/^(\.\d{1,25})?$/), fc.option(fc.integer({ min: -400, max: 400 }), { freq: 2 }))
  .map(([int, fraction, exponent]) => `${int}${fraction}${exponent === null ? '' : `e${exponent}`}`);
const decoy = fc.array(fc.constantFrom('"', '\\', ID, ':', ' ')).map((pieces) => JSON.stringify(pieces.join('')));

/** The value times 10^500, by other means than the code under test. */
function scaled(text: string): bigint {
  const [mantissa, exponent = '0'] = text.split('e');
  const [int, fraction = ''] = mantissa.split('.');
  return BigInt(int + fraction) * 10n ** BigInt(500 + Number(exponent) - fraction.length);
}

test('a number is read exactly or refused, and always survives in a result and between marks', () => {
  fc.assert(
    fc.property(literal, decoy, (number, text) => {
      const written = `{"a":${text},"n":[${number}],"z":${text}}`;
      const parsed = parseJson(written);
      if (parsed.ok) expect(scaled(String(parsed.value.n[0]))).toBe(scaled(number));
      else expect(parsed.problem).toContain(`"${number}"`);

      const { a, n, z } = resultValue(written);
      expect([JSON.stringify(a), scaled(String(n[0])), JSON.stringify(z)]).toEqual([text, scaled(number), text]);
      const again = stringifyMarked(JSON.parse(markLongNumbers(written)));
      expect(scaled(/"n":\[(.*?)\]/.exec(again)[1])).toBe(scaled(number));
    }),
    SEEDED,
  );
});

test('safe integers, and fractions as JavaScript prints them, are never refused', () => {
  const ordinary = fc.oneof(fc.maxSafeInteger(), fc.double({ min: -1e15, max: 1e15, noNaN: true }));
  fc.assert(
    fc.property(ordinary, (number) => parseJson(JSON.stringify([number])).ok),
    SEEDED,
  );
  expect(['1.50000000000000000000', '1000000000000000000', '6.02e23', '-0.0'].filter(isLong)).toEqual([]);
  expect(['9007199254740993', '1834567890123456800', '1e400', '1E-400'].every(isLong)).toBe(true);
});

test('quoting makes no broken JSON whole', () => {
  for (const broken of [`{${ID} :1}`, `[0${ID}]`, `[${ID}.]`])
    expect(parseJson(quoteLongNumbers(broken)).ok).toBe(false);
});

const holds = (rule: string, text: string, args = {}) =>
  evaluateRule(rule, { args, subject: null, metadata: {}, actor: '', audience: '', results: resultForRules(text) });

test('a rule tells neighbouring integers apart, and does not order a long decimal by its rounding', () => {
  fc.assert(
    fc.property(whole, (int) => {
      const rule = 'results.a < results.b && results.a != results.b && string(results.a) == args.id';
      expect(holds(rule, `{"a":${int},"b":${int + 1n}}`, { id: String(int) })).toEqual({ holds: true });
    }),
    SEEDED,
  );
  expect(holds(`results.id == ${ID}`, `{"id":${ID}}`).holds).toBe(true);
  expect(holds('results.x <= 1.0', '{"x":1.00000000000000000001}').holds).toBe(false);
  expect(holds('double(results.x) < 2.0', '{"x":1.00000000000000000001}').holds).toBe(true);
});

test('a call written as text, a BigInt result and an option keep their digits', () => {
  expect(callsWrittenIn(`{"name":"get","arguments":{"id":${ID}}}`, ['get'])).toMatchObject([
    { arguments: `{"id":${ID}}` },
  ]);
  expect(resultText({ id: BigInt(ID) })).toBe(`{"id":"${ID}"}`);
  expect(() => jsonOption(`{"id":${ID}}`)).toThrow(`"${ID}"`);
});

test('a schema may not round what came as a string', async () => {
  const parse = (id: z.ZodType) =>
    tool({ name: 'get', description: 'Get', tier: 'read', input: z.object({ id }), run() {} }).parse({ id: ID });
  expect(await parse(z.coerce.number())).toMatchObject({ ok: false, problem: expect.stringContaining(ID) });
  expect(await parse(z.string().transform(BigInt))).toEqual({ ok: true, value: { id: BigInt(ID) } });
});
