// Where a query reaches very many memories, a rough first pass over plain numbers picks those worth a full score.
import type { Entry, ScopeIndex } from './scope-index.ts';

export interface RoughQuery {
  /** Summed for each form of the term that a memory has. */
  terms: { forms: string[]; weight: number; outsideThreads?: boolean }[];
  /** The score of a memory that has one of these is multiplied by `boost`. */
  speakers: string[];
  boost: number;
  /** As in BM25. */
  meanLength: number;
  b: number;
}

let scratch = new Float32Array();

function roughScores({ postings, lengths, threaded }: ScopeIndex, query: RoughQuery): Float32Array {
  if (scratch.length < lengths.length) scratch = new Float32Array(2 * lengths.length);
  const scores = scratch.subarray(0, lengths.length).fill(0);
  const { b, meanLength } = query;
  const perTerm = b / meanLength;
  const terms = query.terms.flatMap((each) => each.forms.map((term) => ({ ...each, term })));
  for (const { term, weight, outsideThreads } of terms) {
    const { slots = [], counts = [] } = postings.get(term) ?? {};
    for (let place = 0; place < slots.length; place += 1) {
      const slot = slots[place] as number;
      if (outsideThreads && threaded[slot]) continue;
      const count = counts[place] as number;
      const damping = 1 - b + (lengths[slot] as number) * perTerm;
      scores[slot] = (scores[slot] as number) + (2 * weight * count) / (count + damping);
    }
  }
  for (const term of query.speakers) {
    for (const slot of postings.get(term)?.slots ?? []) scores[slot] = ((scores[slot] as number) + 1e-6) * query.boost;
  }
  return scores;
}

/** Marks, by slot, the `count` best memories that pass `isVisible`, with their neighbours. */
export function focusOn(index: ScopeIndex, query: RoughQuery, count: number, isVisible: (entry: Entry) => boolean) {
  const scores = roughScores(index, query);
  const best = (slots: number[]) =>
    slots.sort((one, other) => (scores[other] as number) - (scores[one] as number)).slice(0, count);
  let seeds: number[] = [];
  let least = 0;
  for (let slot = scores.length - 1; slot >= 0; slot -= 1) {
    if ((scores[slot] as number) <= least || !isVisible(index.bySlot[slot] as Entry)) continue;
    if (seeds.push(slot) < 2 * count) continue;
    seeds = best(seeds);
    least = scores[seeds[count - 1] as number] as number;
  }

  const focus = new Uint8Array(scores.length);
  for (const slot of best(seeds)) {
    const seed = index.bySlot[slot] as Entry;
    for (const entry of [seed.previous?.previous, seed.previous, seed, seed.next, seed.next?.next]) {
      if (entry) focus[entry.slot] = 1;
    }
  }
  return focus;
}
