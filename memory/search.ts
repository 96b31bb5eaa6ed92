// The signals of one query, tallied on the entries that it reaches.
import type { Memory, RecallRequest } from './engine.ts';
import { DATE, type Query, type QueryWord, SPEAKER } from './features.ts';
import { focusOn, type RoughQuery } from './focus.ts';
import type { Entry, ScopeIndex, Thread } from './scope-index.ts';
import type { Tally } from './tally.ts';
import { stemsIn } from './terms.ts';
import { dot, lengthOf } from './vectors.ts';
import type { Weights } from './weights.ts';

export type Reader = Pick<RecallRequest, 'kinds' | 'planes' | 'reaches'>;

/** BM25's parameters. Each task that repeats a term is new evidence, so those counts saturate later. */
const BM25 = { plain: { k1: 1, b: 0.4 }, tasks: { k1: 4, b: 0.9 } };
/** What a word counts for in the memories around its own. An answer follows the question that names its topic. */
const CONTEXT = { next: 0.4, afterNext: 0.25, previous: 0.25, beforePrevious: 0.15 };
/** Of a long query, only the rarest words are looked for. Each has a bit in a tally. */
const MAX_WORDS = 30;
const MAX_PHRASINGS = 100;
/** With up to this many matches for each seed, scoring all in full costs about what a first pass would. */
const FULL_SCORES_PER_SEED = 10;

type Term = RoughQuery['terms'][number] & { bit?: number };

export function mayRecall(memory: Pick<Memory, 'kind' | 'planes' | 'scope'>, reader: Reader): boolean {
  const { kind, planes } = memory;
  if (reader.reaches && !reader.reaches(memory)) return false;
  if (reader.kinds && !reader.kinds.includes(kind)) return false;
  return !planes || reader.planes === 'all' || planes.every((plane) => reader.planes.includes(plane));
}

export function isSpeaker(indexes: ScopeIndex[], term: string): boolean {
  return indexes.some(({ postings }) => postings.has(SPEAKER + term));
}

const idf = (matches: number, among: number) => Math.log(1 + (among - matches + 0.5) / (matches + 0.5));
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

let searches = 0;

/** Valid only until the next search begins. */
export class Search {
  readonly id = ++searches;
  /** The matched entries that the reader may recall. No other entry affects a score. */
  readonly reached: Entry[] = [];
  /** The words looked for. The first has the lowest bit. */
  readonly words: QueryWord[];
  /** The bits of the words that make a memory relevant. */
  readonly telling: number;
  /** The query asks about a speaker, and nothing more. */
  readonly isAboutSpeaker: boolean;
  meanSimilarity = 0;
  readonly #indexes: ScopeIndex[];
  readonly #focus = new Map<ScopeIndex, Uint8Array>();
  readonly #reader: Reader;
  readonly #weights: Weights;
  readonly #count: { all: number; tasks: number; threads: number };
  readonly #meanLength: { plain: number; tasks: number };

  /** `seeds` is how many memories the first pass keeps, where there is one. */
  constructor(indexes: ScopeIndex[], reader: Reader, query: Query, weights: Weights, seeds: number) {
    this.#indexes = indexes;
    this.#reader = reader;
    this.#weights = weights;
    for (const index of indexes) index.link();
    const total = (group: 'plain' | 'tasks', of: 'count' | 'length') =>
      sum(indexes.map(({ totals }) => totals[group][of]));
    const meanOf = (group: 'plain' | 'tasks') => total(group, 'length') / total(group, 'count') || 1;
    this.#meanLength = { plain: meanOf('plain'), tasks: meanOf('tasks') };
    this.#count = {
      all: sum(indexes.map(({ entries }) => entries.size)),
      tasks: total('tasks', 'count'),
      threads: sum(indexes.map(({ threads }) => threads.size)),
    };

    const names = query.words.filter(({ term }) => isSpeaker(indexes, term));
    const topics = query.words.filter((word) => !names.includes(word));
    const hasTopic = topics.some(({ isTelling }) => isTelling);
    this.isAboutSpeaker = names.length > 0 && !hasTopic;
    // A query is often too short to show its language, so each word is looked for in every language of the memories.
    const languages = [...new Set(indexes.flatMap((index) => [...index.languages]))];
    const formsOf = (word: QueryWord) => [word.term, ...stemsIn(languages, word)];
    this.words = this.#rarest(query.words, formsOf, MAX_WORDS);
    const tells = (word: QueryWord) => !hasTopic || word.isTelling;
    this.telling = sum(this.words.map((word, place) => (tells(word) ? 1 << place : 0)));

    const rarity = (forms: string[], among = this.#count.all) => idf(this.#frequencyOf(forms), among);
    const words = this.words.map((word, place) => ({
      forms: formsOf(word),
      weight: rarity(formsOf(word)),
      bit: 1 << place,
      // In a conversation a speaker's name is mostly the other side's greeting, and says nothing of the topic.
      outsideThreads: hasTopic && names.includes(word),
    }));
    const phrasings = this.#rarest(query.phrasing, (term) => [term], MAX_PHRASINGS).map((term) => ({
      forms: [term],
      weight: weights.phrasing * rarity([term], this.#count.tasks),
    }));
    const dates = query.dates.map((term) => ({ forms: [term], weight: weights.date * rarity([term]) }));
    const speakers = names.map(({ term }) => SPEAKER + term);

    this.#narrow([...words, ...phrasings, ...dates], speakers, seeds);
    for (const term of [...words, ...phrasings]) this.#match(term);
    for (const term of speakers) this.#each(term, ({ tally }) => Object.assign(tally, { spoke: true }));
    for (const term of dates) this.#matchDate(term);
  }

  #narrow(terms: Term[], speakers: string[], seeds: number): void {
    for (const index of this.#indexes) {
      const { entries, postings, totals } = index;
      const reach = sum(
        [...terms.flatMap(({ forms }) => forms), ...speakers].map((term) => postings.get(term)?.live ?? 0),
      );
      if (Math.min(entries.size, reach) <= FULL_SCORES_PER_SEED * seeds) continue;
      const meanLength = (totals.plain.length + totals.tasks.length) / entries.size;
      const rough = { terms, speakers, boost: 1 + this.#weights.speaker, meanLength, b: BM25.plain.b };
      this.#focus.set(
        index,
        focusOn(index, rough, seeds, (entry) => this.#mayRecall(entry)),
      );
    }
  }

  #mayRecall(entry: Entry): boolean {
    return entry.content !== null && mayRecall(entry, this.#reader);
  }

  /** Whether the reader may recall the entry. The first call in a search clears the entry's tally. */
  reach(entry: Entry): boolean {
    const { tally } = entry;
    if (tally.search !== this.id) {
      tally.clear(this.id, this.#mayRecall(entry));
      if (tally.visible) this.reached.push(entry);
    }
    return tally.visible;
  }

  /** Compares every vector. */
  compare(vector: Int8Array): void {
    const length = lengthOf(vector);
    let [total, count] = [0, 0];
    for (const { entries } of this.#indexes) {
      for (const entry of entries.values()) {
        if (entry.vector?.length !== vector.length || !this.reach(entry)) continue;
        const similarity = dot(vector, entry.vector) / length / entry.vectorLength;
        entry.tally.similarity = similarity;
        const thread = entry.thread && this.#tallyOf(entry.thread);
        if (thread) thread.similarity = Math.max(thread.similarity || 0, similarity);
        total += similarity;
        count += 1;
      }
    }
    // The count is raised by one, so that the only memory of a scope can still beat the mean.
    this.meanSimilarity = total / (count + 1);
  }

  #tallyOf({ tally }: Thread): Tally {
    if (tally.search !== this.id) tally.clear(this.id, true);
    return tally;
  }

  /** That of the commonest form, as a memory may have several. */
  #frequencyOf(forms: string[]): number {
    return Math.max(...forms.map((term) => sum(this.#indexes.map(({ postings }) => postings.get(term)?.live ?? 0))));
  }

  #rarest<Each>(terms: Each[], formsOf: (each: Each) => string[], limit: number): Each[] {
    return terms
      .map((each) => ({ each, frequency: this.#frequencyOf(formsOf(each)) }))
      .filter(({ frequency }) => frequency > 0)
      .sort((one, other) => one.frequency - other.frequency)
      .slice(0, limit)
      .map(({ each }) => each);
  }

  #each(term: string, visit: (entry: Entry, count: number) => void): void {
    for (const index of this.#indexes) {
      const { slots = [], counts = [] } = index.postings.get(term) ?? {};
      const focus = this.#focus.get(index);
      for (let place = 0; place < slots.length; place += 1) {
        const slot = slots[place] as number;
        if (focus !== undefined && focus[slot] === 0) continue;
        const entry = index.bySlot[slot] as Entry;
        if (this.reach(entry)) visit(entry, counts[place] as number);
      }
    }
  }

  /** Visits a memory once, however many of the forms it has. */
  #eachWithAny(forms: string[], visit: (entry: Entry, count: number) => void): void {
    const [only, another] = forms.filter((form) => this.#frequencyOf([form]) > 0);
    if (only !== undefined && another === undefined) {
      this.#each(only, visit);
      return;
    }
    const counts = new Map<Entry, number>();
    for (const form of forms)
      this.#each(form, (entry, count) => counts.set(entry, Math.max(count, counts.get(entry) ?? 0)));
    for (const [entry, count] of counts) visit(entry, count);
  }

  /** BM25F, in which the neighbours are further fields of a memory. */
  #match({ forms, weight, bit = 0, outsideThreads }: Term): void {
    const touched: Entry[] = [];
    const threads: Thread[] = [];
    let seen = 0;
    const add = (entry: Entry | undefined, count: number) => {
      if (!entry || count === 0 || !this.reach(entry)) return;
      if (entry.tally.count === 0) touched.push(entry);
      entry.tally.count += count;
    };
    this.#eachWithAny(forms, (entry, occurrences) => {
      const { group, thread, next, previous } = entry;
      seen += 1;
      if (thread && outsideThreads) return;
      const { b } = BM25[group];
      const count = occurrences / (1 - b + (b * entry.length) / this.#meanLength[group]);
      add(entry, count);
      entry.tally.own |= bit;
      if (!thread) return;
      const lent = count * this.#weights.context;
      add(next, lent * CONTEXT.next);
      add(next?.next, lent * CONTEXT.afterNext);
      add(previous, lent * CONTEXT.previous);
      add(previous?.previous, lent * CONTEXT.beforePrevious);
      if (this.#tallyOf(thread).count === 0) threads.push(thread);
      thread.tally.count += count;
    });

    for (const { tally, group } of touched) tally.settle(weight, BM25[group].k1, bit);
    // After a first pass, the threads that were not looked at are taken to be like those that were.
    const matching = Math.min(this.#count.threads, (threads.length * this.#frequencyOf(forms)) / seen);
    const rarityInThreads = idf(this.#focus.size > 0 ? matching : threads.length, this.#count.threads);
    for (const { tally } of threads) tally.settle(rarityInThreads, BM25.plain.k1, bit);
  }

  #matchDate({ forms: [term = ''], weight }: Term): void {
    const isYear = /^\d+$/.test(term.slice(DATE.length));
    this.#each(term, ({ tally }) => {
      tally.words += weight;
      tally.dated ||= !isYear && weight > 0;
    });
  }
}
