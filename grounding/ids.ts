import { ALPHANUMERIC, matchAt } from './characters.ts';
import { anyOf, type Literal, type NormalForm } from './mention.ts';
import { seriesOf } from './names.ts';

const URL = /(?:https?:\/\/|www\.)[^\s<>"`|*\\)\]“”«»、。，）」]+/iy;
const BARE_DOMAIN = /(?:[a-z\d-]{1,63}\.){1,4}(?:com|org|net|io|gov|edu)(?![.@-]?\w)(?:\/[^\s<>"`|*\\)\]“”]*)?/y;
const EMAIL = new RegExp(
  `[${ALPHANUMERIC}._%+'-]{1,64}@[${ALPHANUMERIC}-]{1,63}(?:\\.[${ALPHANUMERIC}-]{1,63}){1,8}`,
  'y',
);
const PHONE = new RegExp(
  `(?:${[
    /\+[1-9](?:[ .-]?\(?\d\)?){7,14}/,
    /(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}/,
    /\(?0\d{1,4}\)? \d{3,4} ?\d{3,4}|0\d(?: \d\d){4}/,
    /\d{4}(?: \d{4}){3}/,
  ]
    .map(({ source }) => source)
    .join('|')})(?![._,-]?[${ALPHANUMERIC}])`,
  'y',
);
/** A signed amount, although it starts as an international phone number does. */
const SIGNED_AMOUNT = /^\+(?:\d+\.\d+|\d{1,3}(?:[ .]\d{3}){1,2}(?:\.\d\d)?)$/;

function literal(start: number, end: number, names: string[], alsoStates: string[] = []): Literal {
  const formsOf = (ids: string[]): NormalForm[] => ids.map((id) => `id:${id}`);
  return { kind: 'id', start, end, proofs: anyOf(formsOf(names)), forms: formsOf(names.concat(alsoStates)) };
}

function trimEnd(text: string, characters: string): string {
  let end = text.length;
  while (end > 0 && characters.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

export function urlAt(text: string, index: number): Literal | undefined {
  const match = matchAt(URL, text, index) ?? matchAt(BARE_DOMAIN, text, index);
  if (!match) return undefined;
  const written = trimEnd(match[0], ".,;:!?'_");
  const name = trimEnd(written.toLowerCase().replace(/^(?:https?:\/\/)?(?:www\.)?/, ''), '/');
  // A link states its host, and the tracking number or order id that it carries.
  return literal(index, index + written.length, [name], name.split(/[/?&=#]/, 64));
}

export function emailAt(text: string, index: number): Literal | undefined {
  const address = matchAt(EMAIL, text, index)?.[0];
  if (!address) return undefined;
  const name = address.toLowerCase();
  return literal(index, index + address.length, [name], [name.slice(name.indexOf('@') + 1)]);
}

/** Phone and card numbers are compared by their digits. */
export function phoneAt(text: string, index: number): Literal | undefined {
  const match = matchAt(PHONE, text, index)?.[0];
  if (!match || SIGNED_AMOUNT.test(match)) return undefined;
  const written = trimEnd(match, ')');
  const digits = written.replace('(0)', '').replace(/\D/g, '');
  const names = /^1\d{10}$/.test(digits) ? [digits, digits.slice(1)] : [digits];
  const national = written.startsWith('+')
    ? [2, 3].flatMap((code) => [digits.slice(code), `0${digits.slice(code)}`])
    : [];
  // Four groups of four may also be a row of years.
  const groups = /^(?:\d{4} ){3}\d{4}$/.test(written) ? written.split(' ') : [];
  return literal(index, index + written.length, names, [...national, ...groups]);
}

const TOKEN_END = new RegExp(`[^${ALPHANUMERIC}._-]|[._-](?![${ALPHANUMERIC}])(?!(?<=_)_[${ALPHANUMERIC}])`, 'g');

/** Letters and digits, joined by dots, hyphens or underscores. */
export function tokenAt(text: string, index: number): string {
  return text.slice(index, matchAt(TOKEN_END, text, index)?.index);
}

export function idOf(token: string, text: string, index: number): Literal {
  const name = token.toLowerCase();
  const start = text[index - 1] === '#' ? index - 1 : index;
  const end = index + token.length;
  const masked = /^(?:(?:x{2,16}-?){1,4}|x(?=\d{4}$))(\d{2,6})$/.exec(name)?.[1];
  // `X1000` is a model, where `x1000` and `XXXX1000` hide the start of a number.
  if (masked && !/^X\d/.test(token))
    return { ...literal(start, end, [name], [masked]), proofs: [[`ending:${masked}`]] };
  if (!/[^\d-]/.test(name)) return literal(start, end, [name, name.replaceAll('-', '')]);
  // People say "gift card 1725971" for gift_card_1725971. A shorter serial could pass for a quantity.
  const id = literal(start, end, [name], /[_-](\d{5,32})$/.exec(name.slice(-33))?.slice(1));
  const series = seriesOf(token);
  return series ? { ...id, forms: [...id.forms, series] } : id;
}
