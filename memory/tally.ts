/**
 * What one search has found of a memory or a thread. It lives on the index and is reused, which is safe because a
 * search is synchronous. A map for each search would cost several times as much.
 */
export class Tally {
  search = 0;
  visible = false;
  /** The weighted occurrences of the term being matched. */
  count = 0;
  words = 0;
  /** A bit for each word of the query that is in the memory itself. */
  own = 0;
  /** The same, with its context. */
  matched = 0;
  spoke = false;
  dated = false;
  /** Not a number until it is compared. A thread has that of its closest memory. */
  similarity = Number.NaN;
  link = 0;
  score = 0;

  clear(search: number, visible: boolean): void {
    this.search = search;
    this.visible = visible;
    this.count = this.words = this.own = this.matched = this.link = this.score = 0;
    this.spoke = this.dated = false;
    this.similarity = Number.NaN;
  }

  /** Turns the count of one term into its BM25 score. */
  settle(rarity: number, k1: number, bit: number): void {
    this.words += (rarity * this.count * (k1 + 1)) / (this.count + k1);
    this.matched |= bit;
    this.count = 0;
  }
}
