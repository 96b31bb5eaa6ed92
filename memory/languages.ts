// The languages that recall knows, and which of them a text is in. Lists and stemmers are loaded on first use.
import { createRequire } from 'node:module';
import { STOP_WORDS as ENGLISH_STOP_WORDS } from './english.ts';
import { fold } from './spelling.ts';

const require = createRequire(import.meta.url);

const snowball = (name: string): string[] => require(`@orama/stopwords/${name}`).stopwords;
const listed = (code: string): string[] => require('stopword')[code];

/** The languages that share a script with another, and so are known by their stop words. */
const STOP_WORDS = {
  bulgarian: () => snowball('bulgarian'),
  danish: () => snowball('danish'),
  dutch: () => snowball('dutch'),
  finnish: () => snowball('finnish'),
  french: () => snowball('french'),
  german: () => snowball('german'),
  indonesian: () => snowball('indonesian'),
  italian: () => snowball('italian'),
  norwegian: () => snowball('norwegian'),
  polish: () => listed('pol'),
  portuguese: () => snowball('portuguese'),
  // The short list lacks "es" and "está". The long words of the long one include nouns, such as "cuenta" and "valor".
  spanish: () => [...listed('spa'), ...snowball('spanish').filter(({ length }) => length <= 4)],
  swedish: () => snowball('swedish'),
  turkish: () => listed('tur'),
  ukrainian: () => listed('ukr'),
};

export type Language = keyof typeof STOP_WORDS;

/** What a word is taken to be by its script alone, apart from English. */
const SCRIPTS = [
  { letter: /^\p{sc=Cyrillic}/u, name: 'russian' },
  { letter: /^\p{sc=Greek}/u, name: 'greek' },
  { letter: /^\p{sc=Arabic}/u, name: 'arabic' },
  { letter: /^\p{sc=Devanagari}/u, name: 'indian' },
];

function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}

/** A stop word counts without its accents too, but a word with accents is only itself: "thé" is not "the". */
const languagesByStop = once(() => {
  const languages = new Map<string, Language[]>();
  for (const language of Object.keys(STOP_WORDS) as Language[]) {
    for (const word of new Set(STOP_WORDS[language]().flatMap((each) => [each, fold(each)])))
      languages.set(word, [...(languages.get(word) ?? []), language]);
  }
  return languages;
});
const scriptStops = once(() => new Set(SCRIPTS.flatMap(({ name }) => snowball(name)).map(fold)));
const unspacedStops = once(() => new Set([...listed('zho'), ...snowball('japanese')]));

/** For a whole word of Chinese or Japanese. */
export const isUnspacedStop = (word: string) => unspacedStops().has(word);

/** Where a word is a stop word. */
export interface StopUse {
  /** In English, or in the language that its script stands for. */
  isStop: boolean;
  stopIn: readonly Language[];
}

export function stopUseOf(written: string): StopUse {
  const isStop = /^\p{ASCII}/u.test(written) ? ENGLISH_STOP_WORDS.has(written) : scriptStops().has(fold(written));
  return { isStop, stopIn: languagesByStop().get(written) ?? [] };
}

const stemmers = new Map<string, (word: string) => string>([['polish', (word) => word]]);

function stemmerOf(name: string): (word: string) => string {
  const stemmer = stemmers.get(name) ?? require(`@orama/stemmers/${name}`).stemmer;
  stemmers.set(name, stemmer);
  return stemmer;
}

export const stemIn = (language: Language, written: string) => fold(stemmerOf(language)(written));

/** Undefined unless the word's script stands for a language. */
export function stemByScript(written: string): string | undefined {
  const script = SCRIPTS.find(({ letter }) => letter.test(written));
  return script && (fold(stemmerOf(script.name)(written)) || undefined);
}

/** A text is surely in a language with this many of its stop words, and with this many for each that it lacks. */
const SURE = { least: 2, forEachAgainst: 3 };

/**
 * The likeliest languages of a text, or none if it is as likely English. "Die" and "war" alone are no proof of German,
 * so English stop words that a language lacks count against it. Single letters may be anything, and do not count.
 */
export function languagesOf(words: (StopUse & { written: string })[]): { likely: Language[]; isSure: boolean } {
  const counted = words.filter(({ isStop, stopIn, written }) => (isStop || stopIn.length > 0) && written.length > 1);
  if (counted.every(({ isStop }) => isStop)) return { likely: [], isSure: false };
  const stops = [...new Map(counted.map((word) => [word.written, word])).values()];
  const votes = [...new Set(stops.flatMap(({ stopIn }) => stopIn))].map((language) => ({
    language,
    own: stops.filter(({ isStop, stopIn }) => !isStop && stopIn.includes(language)).length,
    against: stops.filter(({ isStop, stopIn }) => isStop && !stopIn.includes(language)).length,
  }));
  const lead = Math.max(1, ...votes.map(({ own, against }) => own - against));
  const best = votes.filter(({ own, against }) => own - against === lead);
  return {
    likely: best.map(({ language }) => language),
    isSure: best.some(({ own, against }) => own >= SURE.least && own >= SURE.forEachAgainst * against),
  };
}
