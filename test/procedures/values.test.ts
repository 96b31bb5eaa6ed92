import fc from 'fast-check';
import { parse } from 'libpg-query';
import { expect, test } from 'vitest';
import { callsOfStep } from '../../core/prompt/procedures.ts';
import { expectedCalls, vectorOf } from '../../memory/procedures/blend.ts';
import { isOfTheClock } from '../../memory/procedures/calendar.ts';
import { readingsOf } from '../../memory/procedures/wording.ts';
import { UnsafeValue } from '../../privacy/sql.ts';
import { fieldsOf, walk } from '../../tools/sql/tree.ts';

const recipeOf = (language, text) => ({
  steps: [{ tool: 't', holes: ['a'], statement: { argument: 'code', language, text } }],
  fills: [[{ parameter: 'a' }]],
  parameters: { a: 'words' },
});
const awkward = fc
  .array(fc.constantFrom("'", '"', '\\', '$1', '$&', '--', ';', '\n', 'a', '`', '${', 'é'), { minLength: 1 })
  .map((parts) => parts.join(''));

test('a value stays one literal of its statement', () =>
  fc.assert(
    fc.asyncProperty(awkward, async (a) => {
      const [script] = callsOfStep(recipeOf('javascript', 'return [$1, $1]'), 0, { a }, []);
      expect(new Function(script.code)()).toEqual([a, a]);
      try {
        const [{ code }] = callsOfStep(recipeOf('sql', 'select "x$1" from t where a = $1'), 0, { a }, []);
        const literals = [];
        walk((await parse(code)).stmts[0].stmt, {
          A_Expr: ({ rexpr }) => literals.push(fieldsOf(rexpr, 'A_Const').sval.sval),
        });
        expect([code.slice(0, 12), ...literals]).toEqual(['select "x$1"', a]);
      } catch (error) {
        if (!(error instanceof UnsafeValue && a.includes('\\'))) throw error;
      }
    }),
    { seed: 22, numRuns: 200 },
  ));

test.each([
  ['Orders over {n} in {city}?', 'orders over 1,250,000 in San José', [{ n: 1250000, city: 'San José' }]],
  ['Orders over {n} in {city}?', 'orders over 1.500 in Bonn', []],
  ['Orders over {n} in {city}?', 'orders under 15 in Bonn', []],
  ['Orders over {n} in {city}?', 'orders over -15 in Bonn', []],
  ['Orders over {n} in {city}?', 'orders over 15 in the north', []],
  ['Orders over {n} in {city}?', 'orders over 15 in Bonn, Paris', []],
  ['Orders over {n} in {city}?', 'orders over 15 in Bonn 2024', []],
  ['since {day}', 'since 2026-04-03', [{ day: '2026-04-03' }]],
  ['since {day}', 'since 03/04/2026', []],
  ['since {id}', 'since 03/04/2026', []],
  ['total > {n}', 'total < 5', []],
  ['from {city} to {city}', 'from Bonn to Paris', []],
  ['Wo ist Auftrag {id}?', 'wo ist auftrag #W-102?', [{ id: '#W-102' }]],
  ['{city}有多少订单', '北京有多少订单？', [{ city: '北京' }]],
])('%s, as a reading of %s', (asked, message, readings) => {
  const parameters = { n: 'number', city: 'words', id: 'code', day: 'date' };
  expect(readingsOf(message, { asked, parameters }, (word) => word !== 'the')).toEqual(readings);
});

test('a value that may come from the calendar is no constant', () => {
  const dated = ['Tuesday', 'jan', 'Dienstag', 'March 2027', 'Q1', '2026', '2026-12', '9:30', '1798761600'];
  expect([...dated, 'active', '150000', 'usa', '750'].filter(isOfTheClock)).toEqual(dated);
});

test('the parts of a call that no procedure has together are expected from the words that go with each', () => {
  const vector = (text) => vectorOf(text.split(' ').map((part) => [part, 1]));
  const answered = [
    ['oldest member', 'min members'],
    ['newest member', 'max members'],
    ['newest loan', 'max loans'],
  ].map(([request, calls]) => ({ request: vector(request), calls: vector(calls) }));
  const likeliest = [...expectedCalls(vector('oldest loan'), answered)].sort(([, one], [, other]) => other - one);
  expect(
    likeliest
      .slice(0, 2)
      .map(([part]) => part)
      .sort(),
  ).toEqual(['loans', 'min']);
});
