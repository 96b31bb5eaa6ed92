// From text to the terms that recall matches on.
import { stem } from 'porter2';
import type { MemoryItem } from './engine.ts';
import { BASE_FORMS, VAGUE_WORDS } from './english.ts';
import {
  isUnspacedStop,
  type Language,
  languagesOf,
  type StopUse,
  stemByScript,
  stemIn,
  stopUseOf,
} from './languages.ts';
import { fold, normalized } from './spelling.ts';

/** Scripts that put no spaces between words, or join particles to them. */
const UNSPACED =
  '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const LETTER = '[\\p{L}\\p{N}\\p{M}]';
/** An unspaced run is cut short, because segmenting takes quadratic time on Node.js 20. */
const WORD = new RegExp(`((?:(?=[${UNSPACED}])${LETTER}){1,500})|(?:(?![${UNSPACED}])${LETTER})+`, 'gu');
const ASCII_WORD = /[a-z0-9]+/g;
const CONTRACTION = /\b(?:ca|wo)n['’]t\b|(?<=[a-z])(?:['’](?:s|d|m|ll|re|ve)|n['’]t)\b/g;

const MAX_TERM_CHARS = 64;

export interface Word extends StopUse {
  /** As a person would know it, without accents. */
  word: string;
  written: string;
  /** The same in every text, whatever language that is taken to be in. */
  term: string;
  /** It counts towards a score, but does not make a memory relevant. */
  isVague: boolean;
  /** What `stemsIn` has worked out. */
  stems?: Partial<Record<Language, string>>;
}

const known = new Map<string, Word>();
const MAX_KNOWN = 100_000;

const englishStem = (word: string) => stem(BASE_FORMS.get(word) ?? word);
const VAGUE_TERMS = new Set([...VAGUE_WORDS].map(englishStem));

function wordOf(found: string): Word {
  let entry = known.get(found);
  if (!entry) {
    // The word is copied, because a slice would keep the whole source text in memory.
    const written = Buffer.from(found.slice(0, MAX_TERM_CHARS)).toString();
    const word = fold(written);
    const term = /^[a-z]+$/.test(word)
      ? englishStem(word)
      : (stemByScript(written) ?? word.replace(/(?<=^\d+)(?:st|nd|rd|th)$/, ''));
    entry = { word, written, term, isVague: VAGUE_TERMS.has(term), ...stopUseOf(written) };
    if (known.size >= MAX_KNOWN) known.clear();
    known.set(written, entry);
  }
  return entry;
}

/** Every two characters in a row, and each ideograph. A segmenter would split a compound differently in each text. */
function gramsOf(run: string): { gram: string; from: number; to: number }[] {
  const characters = [...run];
  return characters.flatMap((character, from) => {
    const next = characters[from + 1];
    return [
      ...(next ? [{ gram: character + next, from, to: from + 1 }] : []),
      ...(characters.length === 1 || /\p{sc=Han}/u.test(character) ? [{ gram: character, from, to: from }] : []),
    ];
  });
}

const plainGramsOf = (run: string) => gramsOf(run).map(({ gram }) => wordOf(gram));

let segmenter: Intl.Segmenter | undefined;

/** The segmenter says which characters belong to a stop word, and which ideographs are only part of a word. */
function segmentedGramsOf(run: string): Word[] {
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  const segments = [...segmenter.segment(run)].flatMap(({ segment }) => [...segment].map(() => segment));
  return gramsOf(run).map(({ gram, from, to }) => {
    const stops = [from, to].map((place) => isUnspacedStop(segments[place] ?? ''));
    const isVague = stops.includes(true) || (from === to && gram !== segments[from]);
    return { ...wordOf(gram), isStop: !stops.includes(false), isVague };
  });
}

/**
 * A text's words, and the languages that it may be in besides those of its scripts. Its stop words are those of English,
 * unless it is surely in another language. Those of Chinese and Japanese are slow to find, and need `segments`.
 */
export function read(text: string, { segments = true } = {}): { words: Word[]; languages: Language[] } {
  const unspacedWordsOf = segments ? segmentedGramsOf : plainGramsOf;
  const plain = text.toLowerCase().replace(CONTRACTION, '');
  const words = /\P{ASCII}/u.test(plain)
    ? [...normalized(plain).matchAll(WORD)].flatMap(([word, run]) => (run ? unspacedWordsOf(run) : wordOf(word)))
    : (plain.match(ASCII_WORD) ?? []).map(wordOf);
  const { likely: languages, isSure } = languagesOf(words);
  if (!isSure) return { words, languages };
  const inLanguage = (word: Word): Word => {
    const isStop = languages.some((language) => word.stopIn.includes(language));
    return isStop || /^[a-z]/.test(word.word) ? { ...word, isStop, isVague: false } : word;
  };
  return { words: words.map(inLanguage), languages };
}

export const wordsOf = (text: string): Word[] => read(text).words;

/** In each language where it is no stop word, the term that a word shares with its other forms in that one alone. */
export function stemsIn(languages: Language[], { written, stopIn }: Word): string[] {
  if (languages.length === 0) return [];
  const word = wordOf(written);
  const stems = word.stems ?? {};
  word.stems = stems;
  return languages
    .filter((language) => !stopIn.includes(language))
    .map((language) => (stems[language] ??= `${language}:${stemIn(language, written)}`));
}

/** Whether sharing this word says that two texts are about the same thing. */
export function isTelling({ isStop, isVague }: Word): boolean {
  return !isStop && !isVague;
}

export function tellingTermsOf(text: string): Set<string> {
  return new Set(wordsOf(text).flatMap((word) => (isTelling(word) ? word.term : [])));
}

export const saysSomething = (text: string): boolean => tellingTermsOf(text).size >= 2;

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
