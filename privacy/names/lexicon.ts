// What is known of single words. scripts/word-lists builds the list, and CREDITS.md names its sources.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import * as vocabulary from './vocabulary.ts';
import { WordTable } from './word-table.ts';

/** What is known of a word, as bits. */
export const Is = {
  /** Everyday English. */
  ordinary: 1,
  /** In a larger English dictionary. */
  rare: 2,
  given: 4,
  /** Somebody's given name or surname, which nearly any short word is. */
  listed: 8,
  /** A place, a language, a date, a company or a product. */
  thing: 16,
  alsoGiven: 32,
  alsoSurname: 64,
  particle: 128,
  never: 256,
  thingEnding: 512,
  thingBeginning: 1024,
  /** A given name in many languages. */
  widespread: 2048,
  /** Among the few thousand most common English words. */
  common: 4096,
  /** With a capital, it is nearly always a person. */
  personal: 8192,
  /** Like `personal`, but in the texts of several languages, and an everyday word in none. */
  renowned: 16384,
} as const;

/** Languages are bits, in the order of the list's build script. Only these are needed by name. */
export const ENGLISH = 1;
export const GERMAN = 2;
export const SLAVIC = 0b1111_1111 << 2;
export const ROMANCE = 0b11_1111 << 10;

export interface Known {
  facts: number;
  /** The languages other than English in which it is an everyday word. */
  languages: number;
}

const NOTHING: Known = { facts: 0, languages: 0 };

function load(): (word: string) => Known {
  const table = new WordTable();
  const all = [NOTHING];
  const get = (word: string) => all[table.get(word)] ?? NOTHING;
  const list = gunzipSync(readFileSync(new URL('words.tsv.gz', import.meta.url))).toString();
  for (const [, names = '', languages, words = ''] of list.matchAll(/^([a-z ]*)\t(\d+)\t(.*)/gm)) {
    const facts = names.split(' ').reduce((sum, name) => sum | Is[name as keyof typeof Is], 0);
    table.set(words, all.push({ facts, languages: Number(languages) }) - 1);
  }

  const mark = (words: string[], add: number, remove = 0) => {
    for (const word of words) {
      const { facts, languages } = get(word);
      table.set(word, all.push({ facts: (facts & ~remove) | add, languages }) - 1);
    }
  };
  const inEnglish = Is.ordinary | Is.common | Is.rare | Is.thing;
  mark(vocabulary.MOSTLY_GIVEN, Is.listed | Is.personal | Is.given, inEnglish);
  mark(vocabulary.MOSTLY_SURNAMES, Is.listed | Is.personal, inEnglish | Is.given);
  mark(vocabulary.ALSO_GIVEN, Is.listed | Is.ordinary | Is.alsoGiven, Is.thing);
  mark(vocabulary.ALSO_SURNAMES, Is.listed | Is.ordinary | Is.alsoSurname, Is.thing);
  mark(vocabulary.THINGS, Is.thing);
  mark(vocabulary.PARTICLES, Is.particle);
  mark([...vocabulary.FUNCTION_WORDS, ...vocabulary.NOT_NAMES], Is.never | Is.ordinary);
  mark(vocabulary.THING_ENDINGS, Is.thingEnding);
  mark(vocabulary.THING_BEGINNINGS, Is.thingBeginning);
  return get;
}

let lexicon: ((word: string) => Known) | undefined;

/** The list is read on first use. A name that it has only without accents may still be one. */
export function lookUp(lowerCaseWord: string): Known {
  lexicon ??= load();
  const known = lexicon(lowerCaseWord);
  if (known !== NOTHING || !/[^ -~]/.test(lowerCaseWord)) return known;
  const spelt = lexicon(lowerCaseWord.normalize('NFC').replace('’', "'"));
  if (spelt !== NOTHING) return spelt;
  const { facts } = lexicon(lowerCaseWord.normalize('NFD').replace(/\p{M}/gu, ''));
  return { facts: facts & (Is.listed | Is.thing), languages: 0 };
}

export const factsOf = (lowerCaseWord: string) => lookUp(lowerCaseWord).facts;

/** The languages in which a word is an article, a pronoun, a preposition or the like. */
export function functionWordIn(lowerCaseWord: string): number {
  lexicon ??= load();
  return lexicon(`.${lowerCaseWord}`).languages;
}
