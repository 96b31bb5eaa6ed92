// The baseline: textbook BM25 over stemmed words, without stop words.
import { stem } from 'porter2';
import { STOP_WORDS } from '../../memory/english.ts';
import type { Corpus } from './data.ts';

const K1 = 1.2;
const B = 0.75;

const termsOf = (text: string) =>
  (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).filter((word) => !STOP_WORDS.has(word)).map(stem);

/** A turn is its speaker and text. A procedure is all its tasks. */
export function bm25({ items }: Pick<Corpus, 'items'>): (query: string, limit: number) => string[] {
  const documents = new Map<string, string[]>();
  for (const { ref = '', speaker = '', text, task } of items) {
    documents.set(ref, [...(documents.get(ref) ?? []), ...termsOf(task ?? `${speaker} ${text}`)]);
  }
  const meanLength = [...documents.values()].flat().length / documents.size;
  return (query, limit) => {
    const scores = new Map<string, number>();
    for (const term of new Set(termsOf(query))) {
      const matches = [...documents].filter(([, terms]) => terms.includes(term));
      const idf = Math.log(1 + (documents.size - matches.length + 0.5) / (matches.length + 0.5));
      for (const [ref, terms] of matches) {
        const count = terms.filter((each) => each === term).length;
        const score = (idf * count * (K1 + 1)) / (count + K1 * (1 - B + (B * terms.length) / meanLength));
        scores.set(ref, (scores.get(ref) ?? 0) + score);
      }
    }
    return [...scores]
      .sort(([, one], [, other]) => other - one)
      .slice(0, limit)
      .map(([ref]) => ref);
  };
}
