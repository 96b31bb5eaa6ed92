// The signals of one query, tallied on the entries that it reaches.
import type { Memory, RecallRequest } from './engine.ts';
import { DATE, type Query, type QueryWord, SPEAKER } from './features.ts';
import type { Entry, Postings, ScopeIndex, Thread } from './scope-index.ts';
import type { Tally } from './tally.ts';
import { dot, lengthOf } from './vectors.ts';
import type { Weights } from './weights.ts';

export type Reader = Pick<RecallRequest, 'kinds' | 'planes'>;

/** BM25's parameters. Each task that repeats a term is new evidence, so those counts saturate later. */
const BM25 = { plain: { k1: 1, b: 0.4 }, tasks: { k1: 4, b: 0.9 } };
/** What a word counts for in the memories around its own. An answer follows the question that names its topic. */
const CONTEXT = { next: 0.4, afterNext: 0.25, previous: 0.25, beforePrevious: 0.15 };
/** Of a long query, only the rarest words are looked for. Each has a bit in a tally. */
const MAX_WORDS = 30;
const MAX_PHRASINGS = 100;

export function mayRecall({ kind, planes }: Pick<Memory, 'kind' | 'planes'>, reader: Reader): boolean {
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
  /** Those that the reader may recall. No other entry lends anything to a score. */
  readonly reached: Entry[] = [];
  /** The words looked for. The first has the lowest bit. */
  readonly words: QueryWord[];
  /** The bits of the words that make a memory relevant. */
  readonly telling: number;
  /** The query asks about a speaker, and nothing more. */
  readonly isAboutSpeaker: boolean;
  meanSimilarity = 0;
  readonly #indexes: ScopeIndex[];
  readonly #reader: Reader;
  readonly #weights: Weights;
  readonly #count: { all: number; tasks: number; threads: number };
  readonly #meanLength: { plain: number; tasks: number };

  constructor(indexes: ScopeIndex[], reader: Reader, query: Query, weights: Weights) {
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
    this.words = this.#rarest(query.words, MAX_WORDS);
    const tells = (word: QueryWord) => !hasTopic || word.isTelling;
    this.telling = sum(this.words.map((word, place) => (tells(word) ? 1 << place : 0)));

    for (const [place, word] of this.words.entries()) {
      // In a conversation a speaker's name is mostly the other side's greeting, and says nothing of the topic.
      this.#match(word.term, 1, this.#count.all, 1 << place, hasTopic && names.includes(word));
    }
    const phrasings = query.phrasing.map((term) => ({ term }));
    for (const { term } of this.#rarest(phrasings, MAX_PHRASINGS))
      this.#match(term, weights.phrasing, this.#count.tasks);
    for (const { term } of names) this.#each(SPEAKER + term, ({ tally }) => Object.assign(tally, { spoke: true }));
    for (const term of query.dates) this.#matchDate(term);
  }

  /** Whether the reader may recall it. The first time, its tally is cleared. */
  reach(entry: Entry): boolean {
    const { tally } = entry;
    if (tally.search !== this.id) {
      tally.clear(this.id, entry.content !== null && mayRecall(entry, this.#reader));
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
    // One more than there are, so that the only memory of a scope can still stand out.
    this.meanSimilarity = total / (count + 1);
  }

  #tallyOf({ tally }: Thread): Tally {
    if (tally.search !== this.id) tally.clear(this.id, true);
    return tally;
  }

  #postingsOf(term: string): Postings[] {
    return this.#indexes.flatMap(({ postings }) => postings.get(term) ?? []);
  }

  #frequencyOf(term: string): number {
    return sum(this.#postingsOf(term).map(({ live }) => live));
  }

  #rarest<Term extends { term: string }>(terms: Term[], limit: number): Term[] {
    return terms
      .map((each) => ({ each, frequency: this.#frequencyOf(each.term) }))
      .filter(({ frequency }) => frequency > 0)
      .sort((one, other) => one.frequency - other.frequency)
      .slice(0, limit)
      .map(({ each }) => each);
  }

  #each(term: string, visit: (entry: Entry, count: number) => void): void {
    for (const { entries, counts } of this.#postingsOf(term)) {
      for (let place = 0; place < entries.length; place += 1) {
        const entry = entries[place] as Entry;
        if (this.reach(entry)) visit(entry, counts[place] as number);
      }
    }
  }

  /** BM25F, in which the neighbours are further fields of a memory. */
  #match(term: string, weight: number, among: number, bit = 0, outsideThreads = false): void {
    const touched: Entry[] = [];
    const threads: Thread[] = [];
    const add = (entry: Entry | undefined, count: number) => {
      if (!entry || count === 0 || !this.reach(entry)) return;
      if (entry.tally.count === 0) touched.push(entry);
      entry.tally.count += count;
    };
    this.#each(term, (entry, occurrences) => {
      const { group, thread, next, previous } = entry;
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

    const rarity = weight * idf(this.#frequencyOf(term), among);
    for (const { tally, group } of touched) tally.settle(rarity, BM25[group].k1, bit);
    const rarityInThreads = weight * idf(threads.length, this.#count.threads);
    for (const { tally } of threads) tally.settle(rarityInThreads, BM25.plain.k1, bit);
  }

  #matchDate(term: string): void {
    const score = this.#weights.date * idf(this.#frequencyOf(term), this.#count.all);
    const isYear = /^\d+$/.test(term.slice(DATE.length));
    this.#each(term, ({ tally }) => {
      tally.words += score;
      tally.dated ||= !isYear && score > 0;
    });
  }
}
