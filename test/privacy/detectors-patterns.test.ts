import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findPatterns } from '../../privacy/patterns.ts';
import { cardNumber, HOSTILE, marked, RUNS, TOKENS } from './detectors-support.ts';

/** In each case, what must be found stands between « and ». */
const CASES = {
  EMAIL: [
    'Write to «ana.ruiz+news@mail.example.co.uk».',
    "'«sean.o'brien@example.ie»' or <«JÖRG@müller.example»>",
    'https://shop.example/unsubscribe?to=«kim%40example.com»&list=2',
    '邮箱是«li.wei@example.cn»谢谢',
  ],
  PHONE: [
    'It is «+44 (0)20 7946 0958», or «+14155550132».',
    '«(415) 555-0132 ext. 12» and «1-800-555-0199» and «415.555.0132x7»',
    'Springfield 62704 «217-555-0132» 24 hours a day',
    'Try «020 7946 0958», «06 12 34 56 78», «0171/2345678» or «(02) 9876 5432».',
    '«07911123456», «98765 43210», «612 345 678», «555-0132»',
    'Call me on «4155550132» please',
    'Tel.«22334455» and «33445566» (mobile)',
    '{"homePhone":"«4155550132»","phones":[«4155550133»,«4155550134»]}',
    '{"type":"phone","value":"«4155550132»"}',
    '«4155550132» is my phone number',
    'About the order, you can try «415-555-0132»',
  ],
  CARD: [
    'Use «4242 4242 4242 4242» 123, «3782-822463-10005» or «5555555555554444».',
    'Since 2019 «4242 4242 4242 4242»',
    'My card number is «4242424242424241», I think',
    'Pay for the order with «6759649826438453»',
    '{"account":«4242424242424242»}',
  ],
  IBAN: [
    'Send it to «DE89 3704 0044 0532 0130 00» now',
    '«BE68 5390 0754 7034» from «gb82west12345698765432»',
    'IBAN: «NL91ABNA0417164301», with a typo',
  ],
  IDNUMBER: [
    '«078-05-1120», «AB 12 34 56 C», «12345678Z», «RSSMRA85T10A562S», «390.533.447-05»',
    '«11010519491231002X» and «811218-9876» and «046-454-286» and «ABCPE1234F»',
    'My SSN is «078051120» and my passport number is «C03005988».',
    "Driver's licence: «MORGA753116SM9IJ», DL# «D123-4567-8901»",
    '{"passportId":"«533380006»","tax_id":"«12-3456789»","nhs_number":"«943 476 5919»"}',
  ],
  IP: [
    'From «203.0.113.7»:8080 and «10.0.0.0»/8, http://«8.8.8.8»/.',
    'ip:«2001:db8::8a2e:370:7334», [«fe80::1»]:443, «2001:0db8:0000:0000:0000:ff00:0042:8329»: down',
  ],
  SECRET: [
    ...TOKENS.map((token) => `Try «${token}».`),
    'postgres://app:«p@ss-w0rd»@db/shop',
    'Authorization: Basic «dXNlcjpwYXNz»',
    'My password is «swordfish».',
    'The PIN is «4821»',
    '{"token":"«f3A9c1D7e5B2a8C4d6E0»"}',
  ],
};

describe.each(Object.entries(CASES))('%s', (kind, cases) => {
  test.each(cases)('%s', (expected) => {
    const text = expected.replace(/[«»]/g, '');
    const findings = findPatterns(text);
    expect(marked(text, findings)).toBe(expected);
    expect(new Set(findings.map((finding) => finding.kind))).toEqual(new Set([kind]));
  });
});

test.each([
  '2024-03-15, 15.03.2024, 03/15/2024, 03-15-24, 2024-03-15 10:30:00, 2024-03-15T10:30:00.123456+01:00, 2019-2023',
  'Call me on 2024-03-15 at 10:30, or 10.30-11.45',
  '$1,234,567.89, 1.234.567,89 €, 12 345 678, +1234567.89, 1234567.5, 331 449 281 people, 100-2000',
  '155.33 - 147.05 + 268.77 - 235.13, 12.50 13.75 14.20, 2500 - 1375',
  'Order 4155550132, order no. #415-555-0132, #W2378156, ORD-415-555-0132, 112-1234567-1234567, INV-2024-001234',
  'tracking number 4242424242424243 and 9400 1118 9922 3197 4284 90, ISBN 978-3-16-148410-0',
  '{"item_id":"0107812777","created":1700000000,"name":"Phone","price":1234567,"0107812777":{"qty":12345678}}',
  'v1.2.3.4, version 10.0.0.1, 1.22.333, Chrome/120.0.0.0, 1.3.6.1.4.1, react@18.2.0, logo@2x.png',
  '123e4567-e89b-12d3-a456-426614174000 and 00000000-0000-4000-8000-555555555555',
  '1700000000 and 1700000000000 and 20240315103000; the call took 12345678 ms',
  'Sizes 38 40 42 44, at 37.7749295, -122.4194155, ZIP 94107-1234, pi 3.4242424242424242',
  'placed::date, 1::dec, a[1::2], std::vector, 00:1a:2b:3c:4d:5e, 12:30:45',
  'My passport expires on 2031-05-17 and cost 130.00',
  'Send a password reset link. The password is incorrect. Password: required. Basic information is a bearer bond.',
  '{"next_page_token":"f3A9c1D7e5B2a8C4d6E0","max_tokens":12345678,"password":"must be at least 8 characters"}',
])('stays readable: %s', (text) => {
  expect(marked(text, findPatterns(text))).toBe(text);
});

test('any issued card is found, however it is grouped', () => {
  fc.assert(
    fc.property(cardNumber, fc.constantFrom('', ' ', '-', '\u00a0'), (digits, gap) => {
      const card = digits.replace(digits.length === 15 ? /^(.{4})(.{6})/ : /^(.{4})(.{4})(.{4})/, (...groups) =>
        groups.slice(1, -2).join(gap).concat(gap),
      );
      expect(findPatterns(`🙂 (${card})`)).toEqual([{ start: 4, end: 4 + card.length, kind: 'CARD' }]);
    }),
    RUNS,
  );
});

test('no UUID, time, epoch or price is found', () => {
  const time = fc.date({ min: new Date('2002-01-01'), max: new Date('2033-01-01'), noInvalidDate: true });
  const value = fc.oneof(
    fc.uuid(),
    time.map((date) => date.toISOString()),
    time.map((date) => date.toISOString().replace('T', ' ').slice(0, 19)),
    time.map((date) => String(date.getTime())),
    time.map((date) => String(Math.floor(date.getTime() / 1000))),
    fc.nat().map((cents) => (cents / 100).toFixed(2)),
  );
  fc.assert(
    fc.property(fc.array(value, { maxLength: 4 }), fc.constantFrom(', ', '\n', '","', ' | '), (values, gap) => {
      expect(findPatterns(values.join(gap))).toEqual([]);
    }),
    RUNS,
  );
});

test('a value after a long hostile text is still found', () => {
  for (const piece of HOSTILE) {
    const text = `${piece.repeat(60_000 / piece.length)}"\n\n kim@example.com`;
    expect(findPatterns(text).some(({ kind, end }) => kind === 'EMAIL' && end === text.length)).toBe(true);
  }
});
