import fc from 'fast-check';
import { parse } from 'libpg-query';
import { describe, expect, test } from 'vitest';
import { restoreReply } from '../../core/prompt/restore-reply.ts';
import { clearanceOf } from '../../models/routing.ts';
import { markedIn } from '../../privacy/marks.ts';
import { redact } from '../../privacy/redact.ts';
import { madeUpIn, restoreValue, streamRestorer } from '../../privacy/restore.ts';
import { fillSql, UnsafeValue } from '../../privacy/sql.ts';
import { clipAtBreak } from '../../values/text.ts';
import { newProxy } from './proxy.ts';

const TERMS = { CUSTOMER: ['Acme Foods, Inc.', "O'Brien", 'Müller', '山田', 'Foods Direct'], PRICE: [1250.5] };
const PIECES = [
  ...['Acme Foods, Inc.', 'ACME FOODS inc', "o'brien", 'MULLER', '山田', 'Foods Direct', '1,250.50', '1250.5'],
  ...['jo@example.com', '+1 415 555 0132', '10.1.2.3', 'CUSTOMER_001', 'CUSTOMER_001b', 'TEXT_001', 'PRICE_002'],
  ...[
    'customer_001',
    'SKU_100',
    'A',
    'x',
    '_',
    '_001',
    '7',
    ' ',
    ' ',
    ' ',
    '\n',
    '\\n',
    '\\u00C9',
    '"',
    '\\',
    '😀',
    '.',
  ],
];
const anyText = fc
  .array(fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...PIECES) }, fc.string()), { maxLength: 12 })
  .map((all) => all.join(''));
const RUNS = { seed: 5, numRuns: 400 };

describe('round trips', () => {
  test('any texts come back whole, wherever the stream is split', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(anyText, { minLength: 1, maxLength: 3 }),
        fc.array(fc.nat(12), { minLength: 1 }),
        async (texts, sizes) => {
          const proxy = newProxy(TERMS);
          const masked: string[] = [];
          for (const text of texts) masked.push(await proxy.mask(text));
          for (const [index, text] of masked.entries()) {
            expect(proxy.restore(text)).toBe(texts[index]);
            const deltas: string[] = [];
            expect(madeUpIn(proxy.dictionary, text)).toEqual([]);
            const stream = streamRestorer(proxy.dictionary, (delta) => deltas.push(delta));
            for (let rest = text, turn = 0; rest; turn++) {
              const size = 1 + sizes[turn % sizes.length];
              stream.write(rest.slice(0, size));
              rest = rest.slice(size);
            }
            stream.end();
            expect(deltas.join('')).toBe(texts[index]);
          }
        },
      ),
      RUNS,
    );
  });

  test('JSON stays JSON, and comes back with its types', async () => {
    const leaf = fc.oneof(anyText, fc.constantFrom(1250.5, -1250.5, 7, true, null));
    await fc.assert(
      fc.asyncProperty(fc.record({ one: leaf, many: fc.array(leaf, { maxLength: 3 }) }), async (value) => {
        const proxy = newProxy(TERMS);
        const masked = JSON.parse(await proxy.mask({ text: JSON.stringify(value), escaped: true }));
        const asText = (each) =>
          JSON.parse(JSON.stringify(each, (_, child) => (typeof child === 'number' ? String(child) : child)));
        expect(asText(restoreValue(proxy.dictionary, masked, {}))).toEqual(asText(value));
      }),
      RUNS,
    );
  });

  test('a stream holds back only what may be the start of a placeholder, and ends at a made-up one', async () => {
    const proxy = newProxy(TERMS);
    await proxy.mask('Müller');
    const deltas: string[] = [];
    const stream = streamRestorer(proxy.dictionary, (delta) => deltas.push(delta));
    for (const piece of ['Hello', ' CUST', 'OMER_0', '01', ', and', ' CUSTOMER_9', '99 too', ' later'])
      stream.write(piece);
    stream.end();
    expect(deltas).toEqual(['Hello', ' ', 'Müller, and', ' ']);
  });
});

describe('what is masked', () => {
  test.each([
    ['ACME FOODS, INC. and acme  foods inc', 'CUSTOMER_001 and CUSTOMER_001b'],
    ['Muller, MÜLLER and Mu\u0308ller', 'CUSTOMER_001, CUSTOMER_001b and CUSTOMER_001c'],
    ["O’Brien, o''brien", 'CUSTOMER_001, CUSTOMER_001b'],
    ['こちらは山田さんです', 'こちらはCUSTOMER_001さんです'],
    ['$1,250.50 or 1250.5, not 11250.5', '$PRICE_001 or PRICE_001b, not 11250.5'],
    ['Error: {"to":"Dear\\nmüller of foods\\ndirect"}', 'Error: {"to":"Dear\\nCUSTOMER_001 of CUSTOMER_002"}'],
    ['Mullers and Schmuller', 'Mullers and Schmuller'],
    ['Dear\\nMüller, M\\u00fcller', 'Dear\\nCUSTOMER_001, CUSTOMER_002'],
  ])('%s', async (text, masked) => {
    expect(await newProxy(TERMS).mask(text)).toBe(masked);
  });

  test('matches that overlap become one placeholder', async () => {
    const proxy = newProxy({ CUSTOMER: ['Acme Foods'], VENDOR: ['Foods Direct Ltd'] });
    expect(await proxy.mask('To Acme Foods Direct Ltd today')).toBe('To VENDOR_001 today');
  });

  test('two people get two placeholders, and keep them, as do the parts of their names', async () => {
    const proxy = newProxy({}, 'light');
    expect(await proxy.mask('My name is Ingrid Halvorsen.')).toBe('My name is PERSON_001.');
    expect(await proxy.mask('Ask Dr. Tobias Okonkwo, not ingrid halvorsen')).toBe(
      'Ask Dr. PERSON_002, not PERSON_001b',
    );
    expect(await proxy.mask('okonkwo agrees with Ingrid Halvorsen')).toBe('PERSON_002b agrees with PERSON_001');
  });

  test('text that looks like a placeholder stays that text, before or after the name is taken', async () => {
    const proxy = newProxy(TERMS);
    expect(await proxy.mask('CUSTOMER_001 is not Müller')).toBe('CUSTOMER_001 is not CUSTOMER_002');
    expect(await proxy.mask('Who is CUSTOMER_002?')).toBe('Who is TEXT_001?');
    expect(proxy.restore('CUSTOMER_001, CUSTOMER_002, TEXT_001')).toBe('CUSTOMER_001, Müller, CUSTOMER_002');
  });

  test('a value that the edge of a page cuts in two is hidden on both pages', async () => {
    const proxy = newProxy(TERMS);
    const source = 'Sold to Foods Direct today';
    const page = (start: number, end: number) =>
      proxy.mask({
        text: `[e2] ${source.slice(start, end)}`,
        escaped: false,
        page: { source, start, end, at: 5, marked: [] },
      });
    expect([await page(0, 16), await page(16, 26)]).toEqual(['[e2] Sold to CUSTOMER_001', '[e2] CUSTOMER_002 today']);
  });

  test('a long error is not cut through a value', () => {
    expect(clipAtBreak('No such lot. Owners: Ann Lee, Foods Direct', 38)).toBe('No such lot. Owners: Ann Lee…');
  });

  test('a short term is masked, and hides no label, no article and no date', async () => {
    const masked = await newProxy({ TERM: ['A', 'E1', 2027, 45] }).mask(
      '[e1] On 2027-01-02, a sale of 2027 by A to E1 at 45',
    );
    expect(masked).toBe('[e1] On 2027-01-02, a sale of TERM_001 by TERM_002 to TERM_003 at TERM_004');
  });

  test('a mark reaches keys that are data, and JSON inside a string', () => {
    const text = JSON.stringify({
      owed: { 'Quillon Ltd': { days: 3 } },
      body: JSON.stringify({ price: 77.25, by: 'x"y', n: 1 }),
    });
    const found = markedIn(
      text,
      ['owed', 'price', 'by'].map((field) => ({ field, kind: 'X' })),
    );
    expect(found.map(({ value }) => value)).toEqual(['Quillon Ltd', '3', '77.25', 'x"y']);
    expect(found.map(({ start, end }) => text.slice(start, end)).slice(0, 3)).toEqual(['Quillon Ltd', '3', '77.25']);
  });

  test.each(['Put the order on 4242 4242 4242 4242', 'Please refund my order to 4242 4242 4242 4242'])(
    '%s',
    async (text) => {
      expect(redact(text)).toContain('[card ending 4242]');
      expect(await newProxy().mask(`${text}. My order? 415-555-0132`)).toMatch(/CARD_001. My order\? PHONE_001$/);
    },
  );

  test('Tier 0 is masked whatever the tenant and the provider say', () => {
    const own = { provider: 'openai-compatible', model: 'own', privacy: 'full' } as const;
    const policy = { privacyMode: 'native', federal: false, sovereign: true } as const;
    expect(clearanceOf(own, policy, 'operator').bypass).toBe('tenant_sovereign');
    expect(clearanceOf(own, policy, 'tier_0_public').bypass).toBeNull();
  });
});

describe('restoring', () => {
  test('a token counts as made up by its kind or its number, unless the model was shown it', async () => {
    const proxy = newProxy({ FARM: ['Hilltop'] });
    await proxy.mask('Hilltop has LOT_007');
    const text =
      'FARM_001 FARM_002 FARM_001s farm_001 PLACEHOLDER_999 LOT_007 HTTP_404 price_100 FIRM_001 FARM_1 UTF_8';
    expect(madeUpIn(proxy.dictionary, text)).toEqual([
      'FARM_002',
      'FARM_001s',
      'PLACEHOLDER_999',
      'FIRM_001',
      'farm_001',
      'FARM_1',
    ]);
  });

  test('a value takes the type that the schema wants, else the one that it had', async () => {
    const proxy = newProxy({ PRICE: [1250.5, 4400] });
    await proxy.mask({ text: '{"number":1250.5,"string":"4,400"}', escaped: true });
    const properties = { text: { type: 'string' }, count: { anyOf: [{ $ref: '#/$defs/n' }, { type: 'null' }] } };
    const args = { text: 'PRICE_001', count: 'PRICE_002', free: ['PRICE_001', 'PRICE_002', 'at PRICE_001'] };
    expect(restoreValue(proxy.dictionary, args, { properties, $defs: { n: { type: 'integer' } } })).toEqual({
      text: '1250.5',
      count: 4400,
      free: [1250.5, '4,400', 'at 1250.5'],
    });
  });

  test('structured output stays JSON, and a placeholder may span two blocks of text', async () => {
    const proxy = newProxy({ CUSTOMER: ['Al "Big" Co'] });
    await proxy.mask('Al "Big" Co');
    const parts = ['{"name":"CUSTO', 'MER_001"}'].map((text) => ({ type: 'text' as const, text }));
    const restored = restoreReply(proxy.dictionary, { offered: [], outputSchema: {} }, parts);
    expect(restored.parts).toEqual([{ type: 'text', text: JSON.stringify({ name: 'Al "Big" Co' }) }]);
  });

  test('whatever a value holds, PostgreSQL reads it as that value and nothing else', async () => {
    const value = fc.array(fc.constantFrom("'", '"', '\\', '$$', '--', '*/', ';', '\n', ' or 1=1', "O'Brien"), {
      minLength: 1,
    });
    const places = ["'X_001'", "E'X_001'", '$$X_001$$', 'X_001', "/* X_001 */ 'X_001' -- X_001\n"];
    let filled = 0;
    await fc.assert(
      fc.asyncProperty(value, fc.constantFrom(...places), async (pieces, place) => {
        let sql: string;
        try {
          sql = fillSql(`select ${place}`, () => pieces.join(''));
        } catch (error) {
          expect(error).toBeInstanceOf(UnsafeValue);
          expect(pieces.join('')).toMatch(/[\\$]/);
          return;
        }
        filled += 1;
        const targets = (await parse(sql)).stmts.flatMap(({ stmt }) => stmt.SelectStmt.targetList);
        expect(targets.map(({ ResTarget }) => ResTarget.val.A_Const.sval.sval)).toEqual([pieces.join('')]);
      }),
      RUNS,
    );
    expect(filled).toBeGreaterThan(200);
    expect(fillSql('select 1-X_001', () => '-5')).toBe('select 1-(-5)');
  });

  test('a value never becomes the statement, nor ends a nested comment', async () => {
    const proxy = newProxy({ CUSTOMER: ['drop table lots'] });
    await proxy.mask('drop table lots');
    expect(restoreValue(proxy.dictionary, { sql: 'CUSTOMER_001' }, {})).toEqual({ sql: "'drop table lots'" });
    expect(() => fillSql("select 1 /* /* */ 'X_001' */", () => '*/ + 1 --')).toThrow(UnsafeValue);
  });

  test('a value is encoded for a URL, a form or JSON text', async () => {
    const proxy = newProxy({ VENDOR: ['Joe "Big" & Sons #2'], PRICE: [1250.5] });
    await proxy.mask({ text: JSON.stringify(['Joe "Big" & Sons #2', 1250.5, '10.1.2.3']), escaped: true });
    const args = [
      'http://IP_001/v1?name=VENDOR_001&n=1',
      'name=VENDOR_001&n=1',
      '{ "to": "Dear VENDOR_001", "at": "PRICE_001" }',
    ];
    const [url, form, json] = restoreValue(proxy.dictionary, args, {});
    expect(new URL(url).host).toBe('10.1.2.3');
    for (const query of [new URL(url).search, form]) {
      expect([...new URLSearchParams(query).values()]).toEqual(['Joe "Big" & Sons #2', '1']);
    }
    expect(JSON.parse(json)).toEqual({ to: 'Dear Joe "Big" & Sons #2', at: 1250.5 });
  });

  test('prose is not taken for SQL', async () => {
    const proxy = newProxy(TERMS);
    await proxy.mask("O'Brien");
    const args = { query: "select * from t where n = 'CUSTOMER_001'", body: "Select 'CUSTOMER_001' from the list" };
    expect(restoreValue(proxy.dictionary, args, {})).toEqual({
      query: "select * from t where n = 'O''Brien'",
      body: "Select 'O'Brien' from the list",
    });
  });
});
