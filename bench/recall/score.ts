import type { Client } from '../../client/index.ts';
import { MEMORY_LIMITS } from '../../resources/memory.ts';
import type { Corpus } from './data.ts';

/** Gives the refs that it finds for a query, best first. */
export type Finder = (query: string, limit: number) => string[] | Promise<string[]>;

/** For each corpus, for each question: the share of its answers among those found. */
export async function sharesFound(
  corpora: Corpus[],
  limit: number,
  finderOf: (corpus: Corpus) => Finder | Promise<Finder>,
): Promise<number[][]> {
  const all = [];
  for (const corpus of corpora) {
    const find = await finderOf(corpus);
    const shares = [];
    for (const { query, expected } of corpus.questions) {
      const found = await find(query, limit);
      shares.push(expected.filter((ref) => found.includes(ref)).length / expected.length);
    }
    all.push(shares);
  }
  return all;
}

export function percent(shares: number[][]): number {
  const all = shares.flat();
  return (100 * all.reduce((sum, share) => sum + share, 0)) / all.length;
}

/** Writes the corpus through the API. */
export async function throughApi({ memories }: Client, { space, items }: Corpus): Promise<Finder> {
  const { itemsPerWrite } = MEMORY_LIMITS;
  for (let start = 0; start < items.length; start += itemsPerWrite) {
    await memories.write({ space, items: items.slice(start, start + itemsPerWrite) });
  }
  return async (query, limit) => (await memories.recall({ space, query, limit })).items.map(({ ref }) => ref ?? '');
}
