// What is indexed of a memory, and what is looked for in a query.
import type { Memory } from './engine.ts';
import type { Language } from './languages.ts';
import { isTelling, read, stemsIn, type Word, wordsOf } from './terms.ts';

/** Marks a term that only tasks have: a stop word or a pair of words. They tell one question from another. */
const PHRASING = '~';
/** Marks a term of `at`. */
export const DATE = '@';
/** Marks a term of `speaker`. */
export const SPEAKER = '#';

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const TIME_WORDS = new Set(
  [
    'yesterday today tonight tomorrow ago last next recently since weekend week weeks month months year years',
    'monday tuesday wednesday thursday friday saturday sunday',
    ...MONTHS.filter((month) => month !== 'may'),
  ].flatMap((words) => words.split(' ')),
);
const FIRST_PERSON = new Set(['i', 'me', 'my', 'we', 'our']);
const ASKS_WHEN = /^\W*when\b|\bhow long\b|\b(?:what|which) (?:year|month|week|day|date)\b/i;

const ISO_DATE = /\b(\d{4})[-/.](0?[1-9]|1[0-2])[-/.](\d\d?)(?!\d)/g;
/** With slashes, the day and the month could be either way round. */
const DOTTED_DATE = /\b(\d\d?)\.(0?[1-9]|1[0-2])\.(\d{4})\b/g;
const CLOCK = /T?\d\d?:\d\d(?::[\d.]+)?(?:\s*[ap]m\b|Z|[+-]\d\d:?\d\d)?/gi;

/** The days, months and years that a text may name. */
function dateTermsOf(text: string): string[] {
  const spelled = text
    .replace(DOTTED_DATE, '$3-$2-$1')
    .replace(ISO_DATE, (_, year, month, day) => `${day} ${MONTHS[month - 1]} ${year} `)
    .replace(CLOCK, ' ');
  const parts = wordsOf(spelled).flatMap(({ word, term }) => {
    const month = MONTHS.find((name) => name === word || name.slice(0, 3) === word);
    return month ?? (/^(\d\d?|\d{4})$/.test(term) ? String(Number(term)) : []);
  });
  const month = parts.find((part) => MONTHS.includes(part));
  const ofDay = (part: string) => (month ? `${DATE}${Number(part)} ${month}` : []);
  return parts.flatMap((part) => (part.length <= 2 ? ofDay(part) : DATE + part));
}

/** Makes all numbers one term, so that questions which differ only in their numbers match. */
const anyNumber = (term: string) => term.replace(/^\d+$/, '0');

function phrasingOf(words: Word[]): string[] {
  const terms = words.map(({ term }) => anyNumber(term));
  const singles = terms.filter((term, index) => term === '0' || words[index]?.isStop);
  const pairs = terms.map((term, index) => `${terms[index - 1] ?? ''} ${term}`);
  return [...singles, ...pairs].map((term) => PHRASING + term);
}

/** Drops stop words, unless the text has no others. */
function withoutStops(words: Word[]): Word[] {
  const content = words.filter(({ isStop }) => !isStop);
  return content.length > 0 ? content : words;
}

const contentOf = (words: Word[]) => withoutStops(words).map(({ term }) => term);

const stemsOf = ({ words, languages }: ReturnType<typeof read>) =>
  languages.length > 0 ? withoutStops(words).flatMap((word) => stemsIn(languages, word)) : [];

export interface Features {
  counts: Map<string, number>;
  /** Those by whose stems it is indexed too. */
  languages: Language[];
  length: number;
  tellsTime: boolean;
  hasQuestion: boolean;
  /** From -1 for a turn that ends in a question, to 1 for one in which speakers tell of themselves. */
  informs: number;
  /** The terms that several of its tasks have, each with how surprising it is for a task to lack it. */
  typical: [term: string, surprise: number][] | undefined;
  /** How those of its tasks begin that name no topic, as "where is" does without its value. */
  openings: string[] | undefined;
}

function countsOf(terms: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

const openingOf = (words: Word[]) => `${words[0]?.term} ${words[1]?.term}`;

const topicsOf = (words: Word[]) => [...new Set(contentOf(words).map(anyNumber))];

export function featuresOf({ text, tasks = [], speaker, at }: Memory): Features {
  const own = read(text, { segments: false });
  const ofTasks = tasks.map((task) => read(task));
  const { words } = own;
  const asked = ofTasks.map((task) => task.words);
  // How often a word stands in a procedure's own text says little about what it is for.
  const terms = asked.length > 0 ? [...new Set(contentOf(words))] : contentOf(words);
  for (const task of asked) terms.push(...new Set([...contentOf(task), ...phrasingOf(task)]));
  const { length } = terms;
  terms.push(...stemsOf(own));
  for (const task of ofTasks) terms.push(...new Set(stemsOf(task)));
  if (speaker) terms.push(...wordsOf(speaker).map(({ term }) => SPEAKER + term));
  if (at) terms.push(...dateTermsOf(at));
  const repeated = [...countsOf(asked.flatMap(topicsOf))].filter(([, count]) => count > 1);
  return {
    counts: countsOf(terms),
    languages: [own, ...ofTasks].flatMap(({ languages }) => languages),
    length,
    tellsTime: words.some(({ word }) => TIME_WORDS.has(word)),
    hasQuestion: /[?？؟]/.test(text),
    informs:
      Math.min(1, words.filter(({ word }) => FIRST_PERSON.has(word)).length / 3) - Number(/[?？؟]\s*$/.test(text)),
    openings: asked.length > 0 ? asked.filter((task) => !task.some(isTelling)).map(openingOf) : undefined,
    typical:
      repeated.length > 0
        ? repeated.map(([term, count]) => [term, -Math.log(1 - count / (asked.length + 1))])
        : undefined,
  };
}

export interface QueryWord extends Word {
  isTelling: boolean;
}

const QUERY_CHARS = 4000;

export function parseQuery(whole: string) {
  // What a long message asks is at its start or its end.
  const text =
    whole.length > QUERY_CHARS ? `${whole.slice(0, QUERY_CHARS / 2)} ${whole.slice(-QUERY_CHARS / 2)}` : whole;
  const all = wordsOf(text);
  const words = new Map(withoutStops(all).map((word) => [word.term, { ...word, isTelling: isTelling(word) }]));
  return {
    words: [...words.values()],
    topics: new Set(topicsOf(all)),
    opening: openingOf(all),
    phrasing: [...new Set(phrasingOf(all))],
    // "May I" is no date.
    dates: [...new Set(dateTermsOf(text.replace(/^\W*may\b/i, '').replace(/\bmay\b(?! \d)/g, '')))],
    asksWhen: ASKS_WHEN.test(text),
  };
}

export type Query = ReturnType<typeof parseQuery>;
