import fc from 'fast-check';

export const RUNS = { seed: 1, numRuns: 500 };

/** The text with « and » around each stretch that some finding covers. */
export function marked(text, findings) {
  const isCovered = (index) => findings.some(({ start, end }) => start <= index && index < end);
  return text.replace(/[\s\S]/g, (unit, index) =>
    isCovered(index) ? `${isCovered(index - 1) ? '' : '«'}${unit}${isCovered(index + 1) ? '' : '»'}` : unit,
  );
}

const filler = (length) => 'aB3dE6gH9'.repeat(12).slice(0, length);

/** Put together here, so that no scanner takes this file for a leak. */
export const TOKENS = [
  `sk-proj-${filler(48)}`,
  `sk-ant-api03-${filler(80)}`,
  `sk_live_${filler(24)}`,
  `ghp_${filler(36)}`,
  `xoxb-1-${filler(24)}`,
  `AKIA${filler(16).toUpperCase()}`,
  `AIza${filler(35)}`,
  `eyJ${filler(17)}.eyJ${filler(30)}.${filler(43)}`,
  ['-----BEGIN RSA PRIVATE', ` KEY-----\n${filler(64)}\n${filler(10)}==\n-----END RSA PRIVATE KEY-----`].join(''),
];

export const cardNumber = fc
  .tuple(fc.constantFrom('4', '51', '55', '2221', '37', '6011', '3530', '62'), fc.stringMatching(/^\d{15}$/))
  .map(([prefix, rest]) => {
    const body = (prefix + rest).slice(0, prefix === '37' ? 14 : 15);
    const doubled = [...body].reverse().map((digit, place) => (place % 2 ? digit : digit * 2));
    const sum = [...doubled.join('')].reduce((total, digit) => total + Number(digit), 0);
    return body + ((10 - (sum % 10)) % 10);
  });

/** Repeated, each is a near miss that a careless pattern would read again and again. */
export const HOSTILE = [
  ...[
    '1',
    '1 ',
    '1-',
    '1.',
    '+1',
    '(1',
    '4242 ',
    'a',
    'a@',
    'a.',
    '@a.',
    ':',
    'a:',
    '::1',
    'DE89 ',
    '\\',
    '\\"',
    '"',
    ' ',
  ],
  ...['eyJ', 'eyJaaaaaaaaa-', 'sk-', 'password', 'password=', 'password: "', 'token=$A', 'Bearer ', '://a:', '['],
  ...[
    '-----BEGIN PRIVATE KEY-----',
    'A',
    'A ',
    'A.',
    'Aa-',
    'Ann ',
    'Ann de ',
    'name:',
    'mr ',
    'ann ',
    'É',
    '\u0301',
    '名',
    '４',
    '\u200b',
  ],
];
