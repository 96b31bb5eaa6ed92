const SLOTS = 2 ** 20;

/**
 * A small number for each of up to about 700,000 words. It keeps only hashes, so it fills several times faster than a
 * Map, takes 6 MB, and gives the garbage collector nothing to trace. Two words are confused about once in a billion.
 */
export class WordTable {
  readonly #fingerprints = new Int32Array(SLOTS);
  readonly #values = new Uint16Array(SLOTS);

  /** 0 for a word that it does not have. */
  get(word: string): number {
    return this.#values[this.#slotOf(word, 0, word.length, false)] ?? 0;
  }

  /** Gives the value to each of the words, which have tabs between them. */
  set(words: string, value: number): void {
    for (let start = 0; start < words.length; ) {
      const tab = words.indexOf('\t', start);
      const end = tab < 0 ? words.length : tab;
      this.#values[this.#slotOf(words, start, end, true)] = value;
      start = end + 1;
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
