import { findCuedSecrets, NO_SECRET, PAGING } from './cued-secrets.ts';
import { eachMatch, type Graded, matchAt, wordsOf } from './matches.ts';

const TOKEN_SHAPES = {
  'OpenAI, Anthropic': /sk-(?=[\w-]{0,60}(?:[A-Z][\w-]{0,20}\d|\d[\w-]{0,20}[A-Z]|[a-z\d]{20}))[\w-]{20,400}/,
  Stripe: /(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z\d+/=]{16,250}/,
  GitHub: /gh[pousr]_[A-Za-z\d]{30,255}|github_pat_\w{30,255}/,
  GitLab: /glpat-[\w-]{20,255}/,
  Slack: /(?:xox[abeprs]|xapp)-\d[A-Za-z\d-]{10,255}|hooks\.slack\.com\/services\/[\w/]{30,100}/,
  AWS: /A[KS]IA[A-Z\d]{16}\b/,
  Google: /AIza[\w-]{35}|ya29\.[\w-]{20,2048}|GOCSPX-[\w-]{20,60}/,
  SendGrid: /SG\.[\w-]{16,32}\.[\w-]{30,64}/,
  'npm, Hugging Face, Groq, Shopify, DigitalOcean': /(?:npm|hf|gsk|shpat|shpss|dop_v1)_[A-Za-z\d]{32,100}/,
  PyPI: /pypi-AgE[\w-]{50,1024}/,
  JWT: /eyJ(?<!-eyJ)[\w-]{8,4096}\.[\w-]{2,16384}\.[\w-]{0,4096}(?:\.[\w-]{1,16384}\.[\w-]{16,128})?/,
};
const TOKEN = new RegExp(
  String.raw`\b(?:${Object.values(TOKEN_SHAPES)
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);
const LABEL = /(?<=([\w-]{1,40})\\{0,7}["']? ?[:=]? ?\\{0,7}["']?)/y;

const KEY_BLOCK = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_BLOCK_STOP = /-----END [A-Z\d ]{1,40}-----|(?=-----|"|$)/g;
const KEY_LINES = /(?:\s{1,16}[A-Za-z\d+/=\\]{15,8192}[A-Za-z\d+/=]){1,200}/y;
const URL_PASSWORD = /:\\?\/\\?\/[^\s:/@"\\]{0,128}:([^\s/"\\?]{1,256})@(?=[\w[])/g;

export function findSecrets(text: string): Graded[] {
  const secrets: Graded[] = [];
  const add = (start: number, end: number, certain = true) => secrets.push({ start, end, kind: 'SECRET', certain });
  eachMatch(text, TOKEN, ({ 0: token, index }, end) => {
    if (!(token.startsWith('eyJ') && PAGING.test(wordsOf(matchAt(text, index, LABEL)?.[1] ?? '')))) add(index, end);
  });
  eachMatch(text, KEY_BLOCK, ({ index }, bodyStart) => {
    KEY_BLOCK_STOP.lastIndex = bodyStart;
    const isClosed = Boolean(KEY_BLOCK_STOP.exec(text)?.[0]);
    const end = isClosed
      ? KEY_BLOCK_STOP.lastIndex
      : bodyStart + (matchAt(text, bodyStart, KEY_LINES)?.[0].length ?? 0);
    if (/[A-Za-z\d+]{16}/.test(text.slice(bodyStart, end))) add(index, end);
  });
  eachMatch(text, URL_PASSWORD, ({ 1: password = '' }, end) => {
    if (!NO_SECRET.test(password) && !/^pass(?:word)?$/i.test(password)) add(end - 1 - password.length, end - 1);
  });
  return secrets.concat(findCuedSecrets(text));
}
