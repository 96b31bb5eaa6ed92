import { expect, test } from 'vitest';
import { specificsIn, textOfJson } from '../../grounding/index.ts';

test.each<[string, ...string[]]>([
  ['Order #W100200 has 3 items for $1,200.50.', 'id #W100200', 'count 3', 'money $1,200.50'],
  ['It costs 1.200,50 € or USD 99, less -$5.', 'money 1.200,50 €', 'money USD 99', 'money -$5'],
  ['99 of 100, or 12.5%', 'count 99', 'number 100', 'number 12.5%'],
  ['The 2nd box weighs 5kg and comes at 3pm.', 'number 5kg', 'date 3pm'],
  ['1. First\n2) Second\n**3.** Third\n### Step 4: go'],
  ['A 30-day window, in 3-5 days', 'count 30', 'count 3', 'count 5'],
  ['On March 5, 2026 at 2:30 p.m. sharp', 'date March 5, 2026', 'date 2:30 p.m.'],
  ['Le 3 von 150, 2 real ones, ALL 4 at MAD 5', 'count 3', 'number 150', 'count 2', 'count 4', 'count 5'],
  ['Only 5 may be left.', 'count 5'],
  ['Mail a.b@example.com or call +1 (555) 123-4567.', 'id a.b@example.com', 'id +1 (555) 123-4567'],
  ['See [it](https://example.com/a?b=1), or www.example.org.', 'id https://example.com/a?b=1', 'id www.example.org'],
  ['123e4567-e89b-12d3-a456-426614174000 and v1.2.3.', 'id 123e4567-e89b-12d3-a456-426614174000', 'id v1.2.3'],
  ['The last 4 digits are 4242.', 'count 4', 'number 4242'],
  ['Schritt 2: the top 3 under EU261 in Q4 weigh 26 lb', 'name EU261', 'name Q4', 'count 26 lb'],
  [
    '"one" “two” „drei“ « quatre » 「五」 `six`',
    ...['one', 'two', 'drei', 'quatre', '五', 'six'].map((q) => `quotation ${q}`),
  ],
  ['It says "ships in 3 days" of `A-100`.', 'quotation ships in 3 days', 'id A-100'],
  ['A 27" screen and a 32" one', 'count 27', 'count 32'],
  ['| **A-1** | _2_ | **-5.5** |\n|---|---|---|', 'id A-1', 'count 2', 'number -5.5'],
  ['```json\n{"total": 120}\n```', 'number 120'],
  ['合计１２００元，共٣件', 'money １２００元', 'count ٣'],
  ["It's well-known, e.g. to snake_case fans."],
])('%s', (text, ...expected) => {
  expect(specificsIn(text).map(({ kind, text }) => `${kind} ${text}`)).toEqual(expected);
});

test('textOfJson gives the values in order, without keys', () => {
  expect(textOfJson({ a1: 'x "y"', b: [1.5, { c: true }], d: null })).toBe('x "y"\n1.5\ntrue');
  expect(textOfJson(JSON.parse(`${'['.repeat(50_000)}7${']'.repeat(50_000)}`))).toBe('7');
});
