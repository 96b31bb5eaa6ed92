const SLOTS = 2 ** 19;

/**
 * A number for each of up to about 400,000 words. It keeps only hashes, so it fills several times faster than a Map,
 * takes 4 MB, and gives the garbage collector nothing to trace. Two words are confused about once in a billion.
 */
export class WordTable {
  readonly #fingerprints = new Int32Array(SLOTS);
  readonly #values = new Int32Array(SLOTS);

  get(word: string): number {
    return this.#values[this.#slotOf(word, 0, word.length, false)] ?? 0;
  }

  /** Changes the value of each word of `text` that stands between `before` and `after`. */
  update(text: string, [before, after]: readonly [string, string], change: (value: number) => number): void {
    for (let at = text.indexOf(before); at >= 0; ) {
      const end = text.indexOf(after, at + before.length);
      if (end < 0) return;
      const slot = this.#slotOf(text, at + before.length, end, true);
      this.#values[slot] = change(this.#values[slot] ?? 0);
      at = text.indexOf(before, after === '\n' ? end : end + 1);
    }
  }

  #slotOf(text: string, start: number, end: number, claims: boolean): number {
    let hash = 0x811c9dc5;
    let fingerprint = 1;
    for (let at = start; at < end; at++) {
      hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
      fingerprint = Math.imul(fingerprint + text.charCodeAt(at), 0x9e3779b1);
    }
    fingerprint ||= 1;
    let slot = (hash ^ (hash >>> 15)) & (SLOTS - 1);
    while (this.#fingerprints[slot] !== 0 && this.#fingerprints[slot] !== fingerprint) slot = (slot + 1) % SLOTS;
    if (claims) this.#fingerprints[slot] = fingerprint;
    return slot;
  }
}
