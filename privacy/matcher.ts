// Finding known values in a text, whatever their letter case, accents and separators.
import type { Finding } from './finding.ts';
import { findInPlain } from './plain.ts';

export interface Token {
  key: string;
  start: number;
  end: number;
}

/** Scripts that put no space between words, or none before a particle: each character is a token. */
const UNSPACED =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
/** After `[` or a comma, commas part the items of a list and are not within one number. */
const NUMBER = '(?<![[,])\\d{1,3}(?:,\\d{3}){1,6}(?:\\.\\d+)?(?!\\d)|\\d+\\.\\d+';
const ASCII_TOKEN = new RegExp(`${NUMBER}|[A-Za-z0-9]+`, 'g');
const TOKEN = new RegExp(`${NUMBER}|[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, 'gu');
const NOT_ASCII = /[\u0080-\uffff]/;
/** With the vowel points of Hebrew and Arabic. */
const ACCENTS = /[\u0300-\u036f]|[\u05b0-\u05c7]|[\u064b-\u0652]/g;
/** Arabic and Hebrew join "and", "to" and the like to the next word. */
const PROCLITIC = /^[وفبلكובלכמשה]/;
const MAX_GAP = 4;
const MAX_TOKENS = 1000;

function keyOfToken(token: string, mayBeAccented: boolean): string {
  if (token.charCodeAt(0) <= 57 && /[.,]/.test(token)) return token.replace(/,|\.0+$|(?<=\.\d*[1-9])0+$/g, '');
  if (!mayBeAccented || !NOT_ASCII.test(token)) return token.toLowerCase();
  // Upper case first, so that ß meets SS and a final sigma meets any other.
  return token.normalize('NFKD').replace(ACCENTS, '').normalize('NFC').toUpperCase().toLowerCase();
}

export const tokensOf = (text: string): Token[] => findInPlain(text, tokensOfPlain);

function tokensOfPlain(text: string): Token[] {
  const isAscii = !NOT_ASCII.test(text);
  const pattern = isAscii ? ASCII_TOKEN : TOKEN;
  const tokens: Token[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    tokens.push({ key: keyOfToken(match[0], !isAscii), start: match.index, end: pattern.lastIndex });
  }
  return tokens;
}

/** The same for every spelling of a value. */
export function keyOf(value: string): string {
  return tokensOf(value)
    .map(({ key }) => key)
    .join(' ');
}

/**
 * Whether to mask a value in other places too. Masking every 3 or `true` would reveal the value, and hide much else.
 */
export function isDistinctive(key: string): boolean {
  return !/^(.?|\d\d|true|false)$/.test(key);
}

interface Node {
  next?: Map<string, Node>;
  /** `before` and `after` are what the value has outside its tokens, such as the dot of `Inc.` */
  value?: { kind: string; letter?: string; before: string; after: string };
}

/** A trie of tokens, so that the time to search a text does not depend on the number of values. */
export class Matcher {
  readonly #root: Node = {};

  get isEmpty(): boolean {
    return !this.#root.next;
  }

  /** A value that is not distinctive is left out, unless it is `listed`. A lone letter is then found only in its own case. */
  add(value: string, kind: string, { listed = false } = {}): void {
    const tokens = tokensOf(value);
    if (!listed && tokens.length === 1 && !isDistinctive(tokens[0]?.key ?? '')) return;
    const letter = /^[A-Za-z]$/.test(value) ? value : undefined;
    for (let from = 0; from < tokens.length; from += MAX_TOKENS) {
      let node = this.#root;
      for (const { key } of tokens.slice(from, from + MAX_TOKENS)) {
        node.next ??= new Map();
        const child = node.next.get(key) ?? {};
        node.next.set(key, child);
        node = child;
      }
      node.value ??= { kind, letter, before: value.slice(0, tokens[0]?.start), after: value.slice(tokens.at(-1)?.end) };
    }
  }

  /** The longest value at each token. Findings may overlap. */
  find(text: string, tokens: Token[]): Finding[] {
    const found: Finding[] = [];
    for (let first = 0; first < tokens.length; first++) {
      const token = tokens[first] as Token;
      const start = token.start + (this.#root.next?.has(token.key) ? 0 : 1);
      let longest: Finding | undefined;
      for (let at = first, node = childOf(this.#root, text, token, true); node; ) {
        const { end } = tokens[at] as Token;
        if (node.value && (node.value.letter ?? text[start]) === text[start]) {
          const { kind, before, after } = node.value;
          longest = {
            kind,
            start: text.endsWith(before, start) ? start - before.length : start,
            end: text.startsWith(after, end) ? end + after.length : end,
          };
        }
        const next = tokens[++at];
        node = next && joins(text, end, next.start) ? childOf(node, text, next) : undefined;
      }
      if (longest && !isYearOfDate(text, longest)) found.push(longest);
    }
    return found;
  }
}

/** Plain text may quote JSON, in which the `n` of `\nacme` is a line break and no part of the word. */
function childOf({ next }: Node, text: string, { key, start }: Token, isFirst = false): Node | undefined {
  const hasPrefix = followsEscape(text, start + 1) || (isFirst && key.length > 3 && PROCLITIC.test(key));
  return next?.get(key) ?? (hasPrefix ? next?.get(key.slice(1)) : undefined);
}

export const followsEscape = (text: string, at: number) => text[at - 2] === '\\' && 'nrt'.includes(text[at - 1] ?? ' ');

const isYearOfDate = (text: string, { start, end }: Finding) =>
  end - start === 4 && /^\d{4}-[01]\d-[0-3]\d(?!\d)/.test(text.slice(start, start + 11));

/** Whether two tokens can belong to one value: the gap is short, and does not leave a JSON string or a list item. */
function joins(text: string, from: number, to: number): boolean {
  const gap = text.slice(from, to);
  return !/"\s*[,:\]}]|[,:[{]"|[{}]/.test(gap) && gap.replace(/\s/g, '').length <= MAX_GAP;
}
