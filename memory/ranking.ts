// Joins the signals of a search into an order, and says why. No I/O.
import type { Recalled } from './engine.ts';
import { parseQuery, type Query } from './features.ts';
import type { Entry, ScopeIndex, Thread } from './scope-index.ts';
import { isSpeaker, type Reader, Search } from './search.ts';
import { wordsOf } from './terms.ts';
import { WEIGHTS, type Weights } from './weights.ts';

export interface RankRequest extends Reader {
  query: string;
  limit: number;
  /** How many memories the first pass over a large scope keeps. */
  seeds?: number;
  meaning?: { vector: Int8Array; minSimilarity: number };
}

/** What scores less than this share of the best is left out. */
const FLOOR = 0.15;
/** How much of their similarity the next memory, a preceding question and the thread's closest lend to a memory. */
const LENT_MEANING = { next: 0.2, question: 0.6, thread: 0.8 };
const SEEDS = 100;
const LINK_SEEDS = 3;
const SHORTLIST_EXTRA = 40;
const RECENCY_HALF_LIFE_MS = 30 * 86_400_000;
const CLASS_RANK = { canonical: 1, working: 0, ephemeral: -1 };

/** The query to embed, without speakers' names: a name is in all that its speaker said, and would drown the topic. */
export function topicOf(indexes: ScopeIndex[], query: string): string {
  const topic = query.replace(/\p{L}+(?:['’]s)?/gu, (word) =>
    wordsOf(word).some(({ term, isStop }) => !isStop && isSpeaker(indexes, term)) ? '' : word,
  );
  return /[\p{L}\p{N}]/u.test(topic) ? topic : query;
}

export function rank(indexes: ScopeIndex[], request: RankRequest, weights = WEIGHTS): Recalled[] {
  const query = parseQuery(request.query);
  const search = new Search(indexes, request, query, weights, request.seeds ?? SEEDS + 2 * request.limit);
  if (request.meaning) search.compare(request.meaning.vector);
  const relevant = scoreMatches(search, query, request, weights);
  const shortlist = bestOf(relevant, 2 * request.limit + SHORTLIST_EXTRA);
  addTrackRecord(shortlist, weights);

  const recalled: Recalled[] = [];
  for (const entry of shortlist) {
    const { score } = entry.tally;
    if (recalled.length === request.limit || score < FLOOR * (recalled[0]?.score ?? 0)) break;
    const memory: Recalled = { ...JSON.parse(entry.content ?? ''), score, why: whyOf(entry, search, query, weights) };
    // Such a shared copy is only a vaguer form of the reader's own.
    if (memory.copies?.every((id) => indexes.some(({ entries }) => entries.has(id)))) continue;
    // One procedure under several refs would crowd out the next best.
    const repeats = ({ kind, text }: Recalled) => kind === 'procedure' && text === memory.text;
    const first = memory.kind === 'procedure' ? recalled.find(repeats) : undefined;
    if (!first) recalled.push(memory);
    else if (memory.examples)
      Object.assign(first, { steps: memory.steps, examples: [...(first.examples ?? []), ...memory.examples] });
  }
  return recalled;
}

/** Scores the entries that are relevant at all. Words, thread and meaning each count as a share of their best. */
function scoreMatches(search: Search, query: Query, { meaning }: RankRequest, weights: Weights): Entry[] {
  const threadOf = ({ thread }: Entry) => (thread?.tally.search === search.id ? thread.tally : undefined);
  const meaningOf = (entry: Entry) => (meaning ? meaningWithContext(search, entry) : 0);

  const relevant: Entry[] = [];
  const best = { words: Number.MIN_VALUE, thread: Number.MIN_VALUE, meaning: Number.MIN_VALUE };
  for (const entry of search.reached) {
    const { matched, words, dated, spoke, similarity } = entry.tally;
    const thread = threadOf(entry);
    const sharesTopic = ((matched | (thread?.matched ?? 0)) & search.telling) !== 0;
    const isClose =
      meaning !== undefined &&
      (similarity >= meaning.minSimilarity || (thread?.similarity ?? 0) >= meaning.minSimilarity);
    const opensAlike = entry.openings?.includes(query.opening) && words > 0;
    if (!(sharesTopic || opensAlike || isClose || dated || (spoke && search.isAboutSpeaker))) continue;
    relevant.push(entry);
    best.words = Math.max(best.words, words);
    best.thread = Math.max(best.thread, thread?.words ?? 0);
    best.meaning = Math.max(best.meaning, meaningOf(entry));
  }

  for (const entry of relevant) {
    const { tally } = entry;
    const words = tally.words / best.words;
    // Where a memory has no thread, or no vector yet, its words stand in, so that it competes on equal terms.
    const thread = entry.thread ? (threadOf(entry)?.words ?? 0) / best.thread : words;
    const similar = meaning && Number.isNaN(tally.similarity) ? words : meaningOf(entry) / best.meaning;
    tally.score =
      (Math.max(
        words + weights.thread * thread + weights.meaning * similar,
        search.isAboutSpeaker && tally.spoke ? 1 : 0,
      ) *
        (tally.spoke ? 1 + weights.speaker : 1) *
        (1 + weights.form * formOf(entry)) *
        (query.asksWhen && entry.tellsTime ? 1 + weights.time : 1)) /
      (1 + weights.lacking * lackedBy(query, entry));
  }
  return relevant;
}

function meaningWithContext({ id, meanSimilarity }: Search, entry: Entry): number {
  const closeness = (other: Entry | Thread | undefined) =>
    other?.tally.search === id ? Math.max(0, other.tally.similarity - meanSimilarity) || 0 : 0;
  const { next, previous, thread } = entry;
  return (
    closeness(entry) +
    LENT_MEANING.next * closeness(next) +
    LENT_MEANING.question * (previous?.hasQuestion ? closeness(previous) : 0) +
    LENT_MEANING.thread * closeness(thread ?? entry)
  );
}

/** Favours the start of a conversation, and what people say of themselves, as new facts tend to be there. */
function formOf({ thread, previous, informs }: Entry): number {
  return thread ? informs + Number(!previous) : 0;
}

function lackedBy({ topics }: Query, { typical }: Entry): number {
  return typical?.reduce((total, [term, surprise]) => total + (topics.has(term) ? 0 : surprise), 0) ?? 0;
}

/** Of equals, the later memory comes first. */
const byScore = (one: Entry, other: Entry) => other.tally.score - one.tally.score || other.position - one.position;

/** The best `count` entries in order, found without sorting them all. */
function bestOf(entries: Entry[], count: number): Entry[] {
  let kept: Entry[] = [];
  let last: Entry | undefined;
  for (const entry of entries) {
    if (last && byScore(entry, last) >= 0) continue;
    if (kept.push(entry) < 4 * count) continue;
    kept = kept.sort(byScore).slice(0, count);
    last = kept.at(-1);
  }
  return kept.sort(byScore).slice(0, count);
}

/** Between -1 and 1. */
function usefulnessOf({ usage }: Entry): number {
  return usage ? (usage.helped - usage.misled) / (usage.helped + usage.misled + usage.ignored / 4 + 1) : 0;
}

/** Reorders the shortlist by each memory's links, usefulness, class and age. It adds no memory. */
function addTrackRecord(shortlist: Entry[], weights: Weights): void {
  const seeds = shortlist.slice(0, LINK_SEEDS);
  const newest = Math.max(...shortlist.map(({ writtenAtMs }) => writtenAtMs));
  for (const entry of shortlist) {
    const { tally, links, id, writtenAtMs } = entry;
    tally.link = Math.max(...seeds.map((seed) => seed.links?.[id] ?? links?.[seed.id] ?? 0));
    tally.score *=
      1 +
      weights.links * tally.link +
      weights.usefulness * usefulnessOf(entry) +
      weights.class * CLASS_RANK[entry.class] -
      weights.recency * (1 - 2 ** ((writtenAtMs - newest) / RECENCY_HALF_LIFE_MS));
  }
  shortlist.sort(byScore);
}

function whyOf(entry: Entry, search: Search, query: Query, weights: Weights): string {
  const { own, matched, spoke, dated, similarity, link } = entry.tally;
  const listed = (bits: number) =>
    search.words.flatMap(({ word }, place) => (bits & (1 << place) ? word : [])).join(', ');
  const { helped = 0, misled = 0 } = entry.usage ?? {};
  const inThread = entry.thread?.tally.search === search.id ? entry.thread.tally.matched & ~matched : 0;
  const reasons = [
    own && `matches ${listed(own)}`,
    matched & ~own && `its neighbours match ${listed(matched & ~own)}`,
    inThread && `its thread matches ${listed(inThread)}`,
    spoke && 'the query names its speaker',
    dated && 'the query names its date',
    query.asksWhen && entry.tellsTime && 'tells a time',
    !Number.isNaN(similarity) && `similarity ${similarity.toFixed(2)}`,
    weights.links * link && 'has helped together with a best match',
    helped && `helped ${helped}×`,
    misled && `misled ${misled}×`,
    entry.class === 'canonical' && 'canonical',
  ];
  return reasons.filter(Boolean).join('; ');
}
