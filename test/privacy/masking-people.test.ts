import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { numberOf } from '../../privacy/dictionary.ts';
import { restoreValue } from '../../privacy/restore.ts';
import { json, newProxy } from './proxy.ts';

/** As the fold notes a session's subject. */
function proxyFor(subject: string) {
  const proxy = newProxy({}, 'light');
  proxy.dictionary.watch({ kind: 'PERSON', value: subject });
  return proxy;
}

describe('the parts of a name', () => {
  test('share its number, and each comes back as it was written', async () => {
    const proxy = newProxy({}, 'light');
    await proxy.mask(json([{ name: 'Ingrid Halvorsen' }, { name: 'Tom Becker' }]));
    const masked = await proxy.mask('Tell Tom, I mean Mr Becker, that tom becker flies');
    expect(masked).toBe('Tell PERSON_002b, I mean Mr PERSON_002c, that PERSON_002d flies');
    expect(proxy.restore(masked)).toBe('Tell Tom, I mean Mr Becker, that tom becker flies');
  });

  test('give their number to the full name when that comes later', async () => {
    const proxy = newProxy({}, 'light');
    expect(await proxy.mask('Which seat has Tom?')).toBe('Which seat has PERSON_001?');
    expect(await proxy.mask(json({ passenger: 'Tom Becker' }))).toBe('{"passenger":"PERSON_001b"}');
  });

  test('are given to nobody once two people have them', async () => {
    const proxy = proxyFor('Tom Becker');
    expect(await proxy.mask('Tom Becker is Tom')).toBe('PERSON_001 is PERSON_001b');
    expect(await proxy.mask('Tom Meier came. Ask Tom or Meier or Becker')).toBe(
      'PERSON_002 came. Ask PERSON_003 or PERSON_002b or PERSON_001c',
    );
  });

  test('may be two fields of a record', async () => {
    const proxy = newProxy({}, 'light');
    expect(
      await proxy.mask(json({ id: 'noah_brown_61', first_name: 'Noah', last_name: 'Brown', color: 'brown' })),
    ).toBe('{"id":"PERSON_001_61","first_name":"PERSON_001b","last_name":"PERSON_001c","color":"brown"}');
  });

  test('fill two arguments from one placeholder', async () => {
    const proxy = newProxy({}, 'light');
    await proxy.mask('I am Ana Maria de la Cruz');
    const args = { firstName: 'PERSON_001', last_name: 'PERSON_001', note: 'PERSON_001' };
    expect(restoreValue(proxy.dictionary, args, {})).toEqual({
      firstName: 'Ana Maria',
      last_name: 'de la Cruz',
      note: 'Ana Maria de la Cruz',
    });
  });

  test('in any order of mention, two full names never share a number, and all is restored', async () => {
    const full = ['Tom Becker', 'Tom Meier', 'Anna Becker', 'Priya Natarajan'];
    const mention = fc.constantFrom(...full, 'Tom', 'Becker', 'Meier', 'Anna', 'Priya');
    await fc.assert(
      fc.asyncProperty(fc.array(fc.array(mention, { minLength: 1, maxLength: 4 }), { maxLength: 5 }), async (turns) => {
        const proxy = newProxy({}, 'light');
        for (const text of turns.map((names) => `We met ${names.join(' and ')}.`)) {
          const masked = await proxy.mask(text);
          expect(masked).not.toMatch(/Tom|Becker|Meier|Anna|Priya/);
          expect(proxy.restore(masked)).toBe(text);
        }
        const entries = [...proxy.dictionary.entries.values()].filter(({ value }) => full.includes(value));
        expect(new Set(entries.map(({ placeholder }) => numberOf(placeholder))).size).toBe(entries.length);
      }),
      { seed: 3, numRuns: 150 },
    );
  });
});

test.each([
  ['Will', 'I will pay. Will you wait? Thanks, Will', 'I will pay. Will you wait? Thanks, PERSON_001'],
  ['Will', 'The customer is "Will". Will is late', 'The customer is "PERSON_001". PERSON_001 is late'],
  ['May Green', 'May I fly on 3 May? A green bag for Ms Green', 'May I fly on 3 May? A green bag for Ms PERSON_001'],
  ['Eva Zimmer', 'Ist das Zimmer für Frau Zimmer frei?', 'Ist das Zimmer für Frau PERSON_001 frei?'],
  ['Tom Zyxwell', 'Wo ist denn Zyxwells Koffer?', 'Wo ist denn PERSON_001 Koffer?'],
  ['田中太郎', '田中さん、田中 太郎です', 'PERSON_001さん、PERSON_001bです'],
  ['Tom Becker', 'Ｔｏｍ and Bec\u200bker', 'PERSON_001 and PERSON_001b'],
])('for the subject %s: %s', async (subject, text, masked) => {
  expect(await proxyFor(subject).mask(text)).toBe(masked);
});

test.each([
  [{ name: '王小明' }, '请问王小明的订单，小明说', '请问PERSON_001的订单，PERSON_001b说'],
  [{ passengers: ['山田 花子'] }, '山田様と花子さん', 'PERSON_001b様とPERSON_001cさん'],
  [{ name: '김민수', phone: null }, '김민수님은 민수가', 'PERSON_001님은 PERSON_001b가'],
  [{ customer: { name: 'สมชาย ใจดี' } }, 'คุณสมชายต้องการ', 'คุณPERSON_001bต้องการ'],
  [{ name: 'محمد الأحمد' }, 'أرسل لمحمد', 'أرسل لPERSON_001b'],
  [{ name: 'राहुल शर्मा', email: null }, 'राहुल को भेजें', 'PERSON_001b को भेजें'],
  [{ Vorname: 'Qwen', Nachname: 'Zyx' }, 'an qwen', 'an PERSON_001c'],
  [{ name: '高跟鞋', price: 300 }, '高跟鞋', '高跟鞋'],
])('a tool that returns %j', async (result, text, masked) => {
  const proxy = newProxy({}, 'light');
  await proxy.mask(json(result));
  expect(await proxy.mask(text)).toBe(masked);
});
