// What a word is when it has a capital. The lists overlap and miss much, so they only teach a naive Bayes classifier
// which clusters of words are given names, surnames, places, brands and everyday words.
import * as lists from './sources.mjs';

const PRIORS = { given: 1, surname: 2, place: 1.5, brand: 2, word: 3 };
const CLASSES = Object.keys(PRIORS);
/** The corpora are not independent witnesses. */
const WEIGHT_OF_A_CORPUS = 0.7;

const words = new Set([...lists.english(10, 20, 35), ...['de', 'es'].flatMap(lists.wordFormsOf).map(lists.keyOf)]);

/** How much likelier each class becomes by the lists that have the word. */
function oddsByLists(key) {
  const population = lists.cities.get(key) ?? 0;
  const rarer = lists.rarerNames.has(key) ? 4 : 1;
  return {
    given: lists.givenNames.has(key) ? 15 * lists.givenNames.get(key) ** 2 : Math.sqrt(rarer),
    surname: lists.surnames.has(key) ? 15 * lists.surnames.get(key) : rarer,
    place: Math.max(1, population / 3000, lists.regions.has(key) ? 100 : 1, lists.countries.has(key) ? 3000 : 1),
    brand: lists.brands.has(key) ? 60 : 1,
    word: words.has(key) ? 10 : 1,
  };
}

/** A word teaches only if the lists agree on it. */
function taughtClassOf(key) {
  const odds = oddsByLists(key);
  const claimed = CLASSES.filter((name) => odds[name] >= 10);
  return claimed.length === 1 ? claimed[0] : undefined;
}

/** Gives, for a word that the corpus has with a capital, how likely its cluster is in each class. */
function learn({ frequencies, clusters }) {
  const features = new Map();
  for (const [word, frequency] of frequencies) {
    const cluster = clusters.get(word);
    // A rare word's cluster says less, so rare words are counted apart.
    if (cluster && lists.isCapitalised(word) && !features.has(lists.keyOf(word))) {
      features.set(lists.keyOf(word), { cluster, band: frequency > -15.5 ? 'frequent' : 'rare' });
    }
  }
  const counts = new Map();
  const count = (...path) => counts.get(path.join()) ?? 0;
  for (const [key, { cluster, band }] of features) {
    const taught = taughtClassOf(key);
    for (const path of taught ? [[band], [band, cluster], [band, taught], [band, cluster, taught]] : []) {
      counts.set(path.join(), count(...path) + 1);
    }
  }
  return (key, name) => {
    const { cluster, band } = features.get(key) ?? {};
    if (!cluster) return 1;
    const expected = (count(band, cluster) + 1) / count(band);
    return (count(band, cluster, name) + 30 * expected) / (count(band, name) + 30);
  };
}

export const corpora = Object.fromEntries(
  ['en', 'de', 'es'].map((language) => {
    const corpus = lists.corpusOf(language);
    return [language, { ...corpus, likelihood: learn(corpus) }];
  }),
);

/** The probability of each class, by the corpora of `languages`. */
export function classify(key, languages = Object.keys(corpora)) {
  const odds = oddsByLists(key);
  const weight = languages.length > 1 ? WEIGHT_OF_A_CORPUS : 1;
  const scores = CLASSES.map((name) =>
    languages.reduce((score, each) => score * corpora[each].likelihood(key, name) ** weight, PRIORS[name] * odds[name]),
  );
  const total = scores.reduce((sum, score) => sum + score);
  return Object.fromEntries(CLASSES.map((name, place) => [name, scores[place] / total]));
}
