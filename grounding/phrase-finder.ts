interface Node {
  children: Map<string, Node>;
  /** The longest proper suffix of this phrase that starts another. */
  fallback?: Node;
  /** Where in the current source the phrase first and last ended. */
  first: number;
  last: number;
}

const newNode = (): Node => ({ children: new Map(), first: Infinity, last: -Infinity });

/** Finds any number of phrases in one pass over a source's tokens (Aho–Corasick). */
export class PhraseFinder {
  readonly #root = newNode();
  readonly #ends = new Map<string[], Node>();
  #reached = new Set<Node>();
  #state = this.#root;
  #position = 0;

  constructor(phrases: string[][]) {
    for (const phrase of phrases) {
      let node = this.#root;
      for (const token of phrase) {
        const child = node.children.get(token) ?? newNode();
        node.children.set(token, child);
        node = child;
      }
      this.#ends.set(phrase, node);
    }
    const queue = [this.#root];
    for (const node of queue) {
      for (const [token, child] of node.children) {
        child.fallback = node.fallback ? this.#advance(node.fallback, token) : this.#root;
        queue.push(child);
      }
    }
  }

  #advance(from: Node, token: string): Node {
    for (let node: Node | undefined = from; node; node = node.fallback) {
      const child = node.children.get(token);
      if (child) return child;
    }
    return this.#root;
  }

  read(token: string): void {
    this.#state = this.#advance(this.#state, token);
    this.#position++;
    if (this.#state === this.#root) return;
    this.#state.first = Math.min(this.#state.first, this.#position);
    this.#state.last = this.#position;
    this.#reached.add(this.#state);
  }

  /** No phrase runs across this point. */
  interrupt(): void {
    this.#state = this.#root;
  }

  /** Ends a source, and gives those of `quotations` whose phrases it held in order. */
  finish<T extends { fragments?: string[][] }>(quotations: T[]): T[] {
    if (this.#reached.size === 0) return [];
    // A phrase also ended wherever a longer one that ends in it did.
    for (const { first, last, fallback } of [...this.#reached]) {
      for (let node = fallback; node && (first < node.first || last > node.last); node = node.fallback) {
        node.first = Math.min(node.first, first);
        node.last = Math.max(node.last, last);
        this.#reached.add(node);
      }
    }
    const found = quotations.filter(({ fragments = [] }) => this.#inOrder(fragments));
    for (const node of this.#reached) Object.assign(node, { first: Infinity, last: -Infinity });
    this.#reached = new Set();
    this.interrupt();
    return found;
  }

  #inOrder(phrases: string[][]): boolean {
    let earliestEnd = 0;
    for (const phrase of phrases) {
      const node = this.#ends.get(phrase);
      if (!node || node.last - phrase.length < earliestEnd) return false;
      earliestEnd = Math.max(node.first, earliestEnd + phrase.length);
    }
    return true;
  }
}
