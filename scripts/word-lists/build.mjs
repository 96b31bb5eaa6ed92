// Writes the name detector's word list. Run `npm run build` in this folder, which needs pip.
// A line has tab-separated fields: facts, languages as bits, and all the words that have just those.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { classify, corpora } from './classify.mjs';
import * as lists from './sources.mjs';

const OUTPUT = join(import.meta.dirname, '../../privacy/names/words.tsv.gz');
const WORD = /^\p{L}[\p{L}\p{M}]*(?:['-]\p{L}+)?$/u;
const PHRASE = /^\p{L}+(?: [\p{L}']+){1,3}$/u;
/** Natural logarithms: once in 15 million words, and in 5 million. */
const LEAST_FREQUENCY = -16.5;
const LEAST_FREQUENCY_OF_A_NOUN = -15.5;
const WIDESPREAD_LANGUAGES = 5;
/** A given name in this many languages is one even where it is also a word or a town. */
const isUniversal = (key) => lists.givenNames.get(key) >= 12;

const dictionary = lists.english(10, 20, 35, 40, 50);
const entries = new Map();
function note(key, fact, language) {
  const entry = entries.get(key) ?? { facts: new Set(), languages: 0 };
  if (fact) entry.facts.add(fact);
  if (language) entry.languages |= 1 << lists.LANGUAGES.indexOf(language);
  entries.set(key, entry);
}

const capitalisedIn = ({ frequencies }, least = LEAST_FREQUENCY) =>
  [...frequencies].filter(([word, frequency]) => frequency > least && lists.isCapitalised(word));
const attested = new Set(
  Object.values(corpora).flatMap((corpus) => capitalisedIn(corpus).map(([word]) => lists.keyOf(word))),
);

/** The logarithm of how much more often a word has a capital than not. */
function leaningToCapital({ frequencies }, word) {
  const [capitalised, lowerCase] = [word[0].toUpperCase() + word.slice(1), word].map(
    (form) => frequencies.get(form) ?? -20,
  );
  return capitalised - lowerCase;
}

function noteProperNoun(key) {
  const { given, surname, place, brand } = classify(key);
  const languages = lists.givenNames.get(key) ?? 0;
  // Nearly any short word is in the longest lists, so those count only for a word that is in use.
  const isInUse = attested.has(key) || dictionary.has(key);
  const isListed = languages > 0 || lists.surnames.has(key) || (isInUse && lists.rarerNames.has(key));
  if (isListed || given + surname > 0.7) note(key, 'listed');
  if ((given > 0.5 && isInUse) || languages > 1 || (languages > 0 && given > 0.05)) note(key, 'given');
  if (languages >= WIDESPREAD_LANGUAGES && given > 0.5) note(key, 'widespread');
  if (given + surname > 0.8) note(key, 'personal');
  const witnesses = Object.keys(corpora).filter((language) => {
    const alone = classify(key, [language]);
    return leaningToCapital(corpora[language], key) > 2 && alone.given + alone.surname > 0.8;
  });
  if (witnesses.length > 1) note(key, 'renowned');
  const isCountry = lists.countries.has(key) && witnesses.length < 2;
  const isAirport = lists.airports.has(key) && given < 0.4 && !lists.commonSurnames.has(key);
  if ((place + brand > 0.7 && !isUniversal(key)) || isAirport || isCountry) note(key, 'thing');
}

const places = [...lists.cities.keys(), ...lists.countries, ...lists.regions, ...lists.airports];
const names = [...lists.givenNames.keys(), ...lists.surnames.keys(), ...lists.rarerNames];
for (const key of new Set([...names, ...places, ...lists.brands, ...attested])) if (WORD.test(key)) noteProperNoun(key);
for (const key of [...places, ...lists.brands]) if (PHRASE.test(key)) note(key, 'thing');

const [common, ordinary] = [lists.english(10, 20), lists.english(10, 20, 35)];
for (const key of dictionary) {
  // Such as john, which is in the dictionary but seldom means that.
  if (entries.get(key)?.facts.has('personal') && leaningToCapital(corpora.en, key) > 0.5) continue;
  note(key, ordinary.has(key) ? 'ordinary' : 'rare');
  if (common.has(key)) note(key, 'common');
  if (ordinary.has(key)) entries.get(key).facts.delete('thing');
}

// German gives every noun a capital, so all its frequent nouns are kept.
for (const [word, frequency] of capitalisedIn(corpora.de)) {
  const key = lists.keyOf(word);
  const matters = entries.has(key) || (frequency > LEAST_FREQUENCY_OF_A_NOUN && /^\p{L}+$/u.test(key));
  if (matters && !isUniversal(key) && classify(key, ['de']).word > 0.5) note(key, undefined, 'de');
}
// Of the other words of other languages, only those that could be taken for a name.
for (const language of lists.LANGUAGES.slice(1)) {
  const isMostlyLowerCase = (word) => !corpora[language] || leaningToCapital(corpora[language], word) < 1;
  for (const word of lists.wordFormsOf(language)) {
    if (entries.get(word)?.facts.has('listed') && isMostlyLowerCase(word) && !isUniversal(word)) {
      note(word, undefined, language);
      entries.get(word).facts.delete('renowned');
    }
  }
}

// A function word is entered a second time, after a dot, with only the languages that it tells of.
for (const language of lists.LANGUAGES.slice(1)) {
  for (const key of lists.functionWordsOf(language)) if (WORD.test(key)) note(`.${key}`, undefined, language);
}

const lines = new Map();
for (const key of [...entries.keys()].sort()) {
  const { facts, languages } = entries.get(key);
  const head = `${[...facts].sort().join(' ')}\t${languages}`;
  if (!lines.has(head)) lines.set(head, []);
  lines.get(head).push(key);
}
const text = [...lines].map(([head, keys]) => `${head}\t${keys.join('\t')}\n`).join('');
writeFileSync(OUTPUT, gzipSync(text, { level: 9 }));
console.log(`${entries.size} words`);
