import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redact } from '../../privacy/redact.ts';
import { cardNumber, HOSTILE, RUNS, TOKENS } from './detectors-support.ts';

const CARD = '4242424242424242';
const NOTE = '[card ending 4242]';
const GONE = '[secret removed]';

test.each([
  [CARD, NOTE],
  ['It is 4242 4242 4242 4242 12/27, CVV 123.', `It is ${NOTE} 12/27, CVV ${GONE}.`],
  [`Pay for order 1182 with ${CARD}`, `Pay for order 1182 with ${NOTE}`],
  [`For my order, use the card ${CARD}`, `For my order, use the card ${NOTE}`],
  [`{"card": ${CARD}, "cvc":123,"all":[1,${CARD}]}`, `{"card": "${NOTE}", "cvc":"${GONE}","all":[1,"${NOTE}"]}`],
  [`{"note":"mine:\\n${CARD}\\tthanks"}`, `{"note":"mine:\\n${NOTE}\\tthanks"}`],
  [JSON.stringify({ body: `{"pan":[${CARD}]}` }), JSON.stringify({ body: `{"pan":["${NOTE}"]}` })],
  [`It sent {"card":${CARD}} twice`, `It sent {"card":"${NOTE}"} twice`],
  [`id,card\n7,${CARD}`, `id,card\n7,${NOTE}`],
  ...TOKENS.map((token) => [`Use ${token}, please`, `Use ${GONE}, please`]),
  ...TOKENS.map((token) => [JSON.stringify([`a\n${token}`]), JSON.stringify([`a\n${GONE}`])]),
  ['My password is Tr0ub4dor&3.', `My password is ${GONE}.`],
  ['{"db_password":"a\\"b\\\\c","user":"app"}', `{"db_password":"${GONE}","user":"app"}`],
  ['?user=app&password=letmein&page=2', `?user=app&password=${GONE}&page=2`],
  ['redis://:hunter2@cache:6379', `redis://:${GONE}@cache:6379`],
  ['curl -H "Authorization: Bearer abc123def456"', `curl -H "Authorization: Bearer ${GONE}"`],
  ['AWS_SECRET_ACCESS_KEY=wJalr7XUtnFEMI/K7MDENG\nREGION=eu', `AWS_SECRET_ACCESS_KEY=${GONE}\nREGION=eu`],
])('removes from %s', (text, expected) => {
  expect(redact(text)).toBe(expected);
  expect(redact(expected)).toBe(expected);
});

test.each([
  'card 4242424242424241, 1234567812345670, barcode-like 4006381333932, 0.4242424242424242',
  `Order ${CARD}; tracking number: ${CARD}; account no. ${CARD}; IMEI 378282246310005; loyalty card ${CARD}`,
  `Where is my order? It should be ${CARD}`,
  `${CARD} is my order number`,
  `ORD-${CARD}, #${CARD}, https://social.example/status/${CARD}`,
  `{"orderId":${CARD},"card_id":"${CARD}","tracking_numbers":[${Array(9).fill(`"${CARD}"`)}]}`,
  `carrier,tracking\nups,1\nfedex,${CARD}`,
  'IBAN DE89 4242 4242 4242 4242 00',
  `{"nextPageToken":"${TOKENS[7]}","cursor":"aB3dE6gH9aB3dE6gH9","token":"aB3dE6gH9aB3dE6gH9"}`,
  '{"password_hash":"5f4dcc3b5aa765d61d8327deb882cf99","password":null,"pwd":"/home/app/src"}',
  '{"password":{"type":"string"},"secret":true,"api_key":"YOUR_API_KEY","passwd":"********"}',
  '["password: ","next","password=",1234]',
  'Password reset: click the link. Forgot your password: follow the steps. The password is 8-64 characters long.',
  'My password was changed on 2024-03-15. Reset the password for user123 today. Send the password to kim@example.com.',
  'password=$DB_PASSWORD, password: <yours>, password = :password, Authorization: Bearer $TOKEN, SET password = NULL',
  'task-management-system-2024-Q1, sk-learn-is-a-library-for-python, the secret is patience',
  '{"password":"[SECRET_1]","require_password":"always"}',
  'It begins with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.',
  'The password is SHA-256 hashed: login({ password: userPassword })',
])('keeps %s', (text) => {
  expect(redact(text)).toBe(text);
});

const fragment = fc.oneof(
  cardNumber,
  fc.constantFrom(
    ...TOKENS,
    ...HOSTILE,
    'card ',
    'order ',
    'cvv ',
    'hunter2',
    '\n',
    ',',
    '=',
    '":',
    '{',
    '}',
    "'",
    '\u0001',
  ),
  fc.string({ maxLength: 5 }),
);
const text = fc.array(fragment, { maxLength: 8 }).map((parts) => parts.join(''));

test('a second call changes nothing', () => {
  fc.assert(
    fc.property(text, (input) => {
      expect(redact(redact(input))).toBe(redact(input));
    }),
    RUNS,
  );
});

test('JSON stays JSON of the same shape', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      cardNumber.map(Number),
      fc.array(tie('value'), { maxLength: 3 }),
      fc
        .tuple(fc.oneof(text, fc.constantFrom('password', 'card')), tie('value'))
        .map(([key, inner]) => ({ [key]: inner })),
      tie('value').map((inner) => JSON.stringify(inner)),
    ),
  }));
  const shapeOf = (json) => (typeof json === 'object' ? Object.values(json).map(shapeOf) : 0);
  fc.assert(
    fc.property(value, fc.constantFrom(0, 2), (json, indent) => {
      expect(shapeOf(JSON.parse(redact(JSON.stringify([json], null, indent))))).toEqual(shapeOf([json]));
    }),
    RUNS,
  );
});

test('any issued card goes, and leaves its last four digits', () => {
  fc.assert(
    fc.property(cardNumber, (card) => {
      expect(redact(`Here: ${card}.`)).toBe(`Here: [card ending ${card.slice(-4)}].`);
    }),
    RUNS,
  );
});

test('a card after a long hostile text still goes', () => {
  for (const piece of HOSTILE) {
    expect(redact(`${piece.repeat(60_000 / piece.length)}"\n\n card ${CARD}`).slice(-NOTE.length)).toBe(NOTE);
  }
});
