// Digits, punctuation and spaces of every script and width, read as the ASCII that they stand for.
import type { Finding } from './finding.ts';

const SPACES = String.raw`\u00a0\u2000-\u200a\u202f\u205f\u3000`;
const HYPHENS = String.raw`\u2010-\u2012\u2212\ufe63`;
/** Dashes, and the long vowel that a Japanese keyboard gives for a hyphen. Between words they are something else. */
const DASH_IN_A_NUMBER = String.raw`(?<=\p{Nd})[\u2013-\u2015\u30fc\uff70](?=\p{Nd})`;
const VARIANT = new RegExp(
  String.raw`(?=[^\0-\x7f])(?:(\p{Nd})|([${SPACES}])|([${HYPHENS}]|${DASH_IN_A_NUMBER})|(\p{Cf})|[\uff01-\uff5e\u066b\u066c])`,
  'gu',
);
const NOT_ASCII = /[\u0080-\uffff]/;
const ARABIC_SEPARATORS: Record<string, string> = { '\u066b': '.', '\u066c': ',' };

/** Unicode keeps each script's ten digits in a row, from zero. */
function valueOfDigit(digit: string): number {
  const codePoint = digit.codePointAt(0) ?? 0;
  let zero = codePoint;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return (codePoint - zero) % 10;
}

function asciiOf([found, digit, space, hyphen, invisible]: RegExpMatchArray): string {
  if (digit) return String(valueOfDigit(digit));
  if (invisible) return '';
  return space ? ' ' : hyphen ? '-' : (ARABIC_SEPARATORS[found] ?? found.normalize('NFKC'));
}

/** The text without what cannot be seen, and a way from its offsets back to those of the original. */
export function plainOf(text: string): { plain: string; toSource(offset: number): number } {
  if (!NOT_ASCII.test(text) || text.search(VARIANT) < 0) return { plain: text, toSource: (offset) => offset };
  const offsets: number[] = [];
  let plain = '';
  let at = 0;
  for (const match of text.matchAll(VARIANT)) {
    const ascii = asciiOf(match);
    plain += text.slice(at, match.index) + ascii;
    while (at < match.index + ascii.length) offsets.push(at++);
    at = match.index + match[0].length;
  }
  plain += text.slice(at);
  while (at < text.length) offsets.push(at++);
  return { plain, toSource: (offset) => offsets[offset] ?? text.length };
}

/** What `find` finds in the plain text, at its place in the original. */
export function findInPlain<Found extends Omit<Finding, 'kind'>>(
  text: string,
  find: (plain: string) => Found[],
): Found[] {
  const { plain, toSource } = plainOf(text);
  const found = find(plain);
  return plain === text
    ? found
    : found.map((each) => ({ ...each, start: toSource(each.start), end: toSource(each.end) }));
}
