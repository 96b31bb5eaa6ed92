// From text to the terms that recall matches on.
import { stem } from 'porter2';
import type { MemoryItem } from './engine.ts';
import { BASE_FORMS, STOP_WORDS, VAGUE_WORDS } from './english.ts';

/** Scripts that put no spaces between words, or join particles to them. */
const UNSPACED =
  '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const LETTER = '[\\p{L}\\p{N}\\p{M}]';
const WORD = new RegExp(`((?:(?=[${UNSPACED}])${LETTER})+)|(?:(?![${UNSPACED}])${LETTER})+`, 'gu');
const ASCII_WORD = /[a-z0-9]+/g;
const MARKS =
  /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{scx=Arabic}\p{sc=Hebrew}])\p{M}+|\u0640|[\u00ad\u200c\u200d]/gu;
const SPELLINGS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
  ة: 'ه',
  ى: 'ي',
  ی: 'ي',
  ک: 'ك',
};
const SPELLED = new RegExp(`[${Object.keys(SPELLINGS).join('')}]`, 'g');
const CONTRACTION = /\b(?:ca|wo)n['’]t\b|(?<=[a-z])(?:['’](?:s|d|m|ll|re|ve)|n['’]t)\b/g;

const MAX_TERM_CHARS = 64;
/** Where there is no stemmer, the start of a word stands for it. */
const PREFIX_CHARS = 6;

export interface Word {
  /** As a person would know it. */
  word: string;
  term: string;
  isStop: boolean;
}

const known = new Map<string, Word>();
const MAX_KNOWN = 100_000;

function termOf(word: string): string {
  if (/^[a-z]+$/.test(word)) return stem(BASE_FORMS.get(word) ?? word);
  if (/^\p{sc=Arabic}/u.test(word)) {
    return word.replace(/^(?:[وفبك]?ال|لل)(?=...)/, '').replace(/(?<=...)(?:ات|ون|ين|ان|ها|يه|ه|ي)$/, '');
  }
  if (/^[\p{sc=Cyrillic}\p{sc=Greek}]+$/u.test(word)) {
    return word.replace(/(?<=...)(?:[ая]ми|[аеоя][мхв]|[аеиоуыьэюя]+)$/, '').slice(0, PREFIX_CHARS);
  }
  return word.replace(/(?<=^\d+)(?:st|nd|rd|th)$/, '');
}

function wordOf(found: string): Word {
  let word = known.get(found);
  if (!word) {
    // The word is copied, because a slice would keep the whole source text in memory.
    const own = Buffer.from(found.slice(0, MAX_TERM_CHARS)).toString();
    word = { word: own, term: termOf(own), isStop: STOP_WORDS.has(own) };
    if (known.size >= MAX_KNOWN) known.clear();
    known.set(own, word);
  }
  return word;
}

/** Case, accents and width do not count. Unspaced text gives every two characters in a row, and each ideograph. */
export function wordsOf(text: string): Word[] {
  const plain = text.toLowerCase().replace(CONTRACTION, '');
  if (!/\P{ASCII}/u.test(plain)) return (plain.match(ASCII_WORD) ?? []).map(wordOf);
  const folded = plain
    .normalize('NFKD')
    .replace(MARKS, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(SPELLED, (letter) => SPELLINGS[letter] ?? letter);
  return [...folded.matchAll(WORD)].flatMap(([word, unspaced]) => {
    if (!unspaced) return wordOf(word);
    const characters = [...unspaced];
    const pairs = characters.slice(1).map((character, index) => characters[index] + character);
    const singles = characters.filter((character) => characters.length === 1 || /\p{sc=Han}/u.test(character));
    return [...pairs, ...singles].map(wordOf);
  });
}

const VAGUE_TERMS = new Set([...VAGUE_WORDS].map(termOf));

/** Whether sharing this word says that two texts are about the same thing. */
export function isTelling({ term, isStop }: Word): boolean {
  return !isStop && !VAGUE_TERMS.has(term);
}

export function saysSomething(text: string): boolean {
  return new Set(wordsOf(text).filter(isTelling)).size >= 2;
}

/** The same for texts that differ only in case, spacing, "the" and the punctuation that ends a clause. */
export function wordingOf(text: string): string {
  return text
    .normalize('NFC')
    .toLowerCase()
    .replace(/[.,;!。]+(?=\s|$)|\bthe\b/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();
}

/** What an embedding model or an AWM server is given. Either may read only the start. */
export function searchTextOf({ speaker, text, tasks = [] }: Pick<MemoryItem, 'speaker' | 'text' | 'tasks'>): string {
  return [...tasks.slice(-8), speaker ? `${speaker}: ${text}` : text].join('\n');
}
