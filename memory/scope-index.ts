// An inverted index of the active memories of one scope.
import type { Memory } from './engine.ts';
import { type Features, featuresOf } from './features.ts';
import type { Language } from './languages.ts';
import { Tally } from './tally.ts';
import { lengthOf } from './vectors.ts';

const BYTES = { scope: 2000, entry: 500, posting: 24, term: 250 };

export interface Thread {
  entries: Entry[];
  tally: Tally;
}

type Facts = Pick<Memory, 'id' | 'scope' | 'kind' | 'class' | 'planes' | 'position' | 'usage' | 'links'>;

export interface Entry extends Facts, Omit<Features, 'counts' | 'languages'> {
  slot: number;
  /** The memory, as JSON. Null once it is removed. */
  content: string | null;
  group: 'plain' | 'tasks';
  writtenAtMs: number;
  vector: Int8Array | undefined;
  vectorLength: number;
  thread: Thread | undefined;
  previous: Entry | undefined;
  next: Entry | undefined;
  tally: Tally;
}

export interface Postings {
  slots: number[];
  counts: number[];
  /** How many of the entries are not removed. */
  live: number;
}

const searchedOf = ({ text, tasks, speaker, at, thread, position }: Memory) =>
  JSON.stringify([text, tasks, speaker, at, thread, position]);

export class ScopeIndex {
  readonly entries = new Map<string, Entry>();
  /** Every entry keeps its slot, even once removed. The arrays below let the first pass avoid reading entries. */
  readonly bySlot: Entry[] = [];
  readonly lengths: number[] = [];
  readonly threaded: boolean[] = [];
  readonly postings = new Map<string, Postings>();
  readonly threads = new Map<string, Thread>();
  /** Those whose stems may be among the postings. */
  readonly languages = new Set<Language>();
  /** The number of memories and their total terms. Those with tasks are counted apart, as they are much longer. */
  readonly totals = { plain: { count: 0, length: 0 }, tasks: { count: 0, length: 0 } };
  /** An estimate. */
  bytes = BYTES.scope;
  #removed = 0;
  readonly #unlinked = new Set<Thread>();

  /** Removed entries stay in the postings, so after many changes it is better to start again. */
  get isWorthKeeping(): boolean {
    return this.#removed <= this.entries.size + 100;
  }

  get holdsFacts(): boolean {
    for (const { kind } of this.entries.values()) if (kind === 'fact' || kind === 'correction') return true;
    return false;
  }

  /** Null content removes the memory. */
  set(id: string, content: string | null, vector?: Int8Array): void {
    const memory: Memory | null = content === null ? null : JSON.parse(content);
    let entry = this.entries.get(id);
    if (entry?.content) {
      const before: Memory = JSON.parse(entry.content);
      this.bytes -= entry.content.length + (entry.vector?.length ?? 0);
      if (!memory || searchedOf(before) !== searchedOf(memory)) {
        this.#remove(entry, before);
        entry = undefined;
      }
    }
    if (!memory || !content) return;
    entry ??= this.#add(memory);
    this.bytes += content.length + (vector?.length ?? 0);
    entry.content = content;
    entry.kind = memory.kind;
    entry.class = memory.class;
    entry.planes = memory.planes;
    entry.usage = memory.usage;
    entry.links = memory.links;
    entry.writtenAtMs = Date.parse(memory.writtenAt);
    entry.vector = vector;
    entry.vectorLength = vector ? lengthOf(vector) : 0;
  }

  /** Puts the threads that have changed in order. */
  link(): void {
    for (const thread of this.#unlinked) {
      thread.entries = thread.entries.filter(({ content }) => content).sort((a, b) => a.position - b.position);
      for (const [place, entry] of thread.entries.entries()) {
        entry.previous = place > 0 ? thread.entries[place - 1] : undefined;
        entry.next = thread.entries[place + 1];
      }
    }
    this.#unlinked.clear();
  }

  #add(memory: Memory): Entry {
    const { counts, languages, length, tellsTime, hasQuestion, informs, typical, openings } = featuresOf(memory);
    for (const language of languages) this.languages.add(language);
    const entry: Entry = {
      id: memory.id,
      scope: memory.scope,
      slot: this.bySlot.length,
      content: null,
      kind: memory.kind,
      class: memory.class,
      planes: undefined,
      usage: undefined,
      links: undefined,
      position: memory.position,
      length,
      group: memory.tasks ? 'tasks' : 'plain',
      tellsTime,
      hasQuestion,
      informs,
      typical,
      openings,
      writtenAtMs: 0,
      vector: undefined,
      vectorLength: 0,
      thread: memory.thread === undefined ? undefined : this.#threadOf(memory.thread),
      previous: undefined,
      next: undefined,
      tally: new Tally(),
    };
    this.bySlot.push(entry);
    this.lengths.push(length);
    this.threaded.push(entry.thread !== undefined);
    entry.thread?.entries.push(entry);
    for (const [term, count] of counts) {
      const postings = this.postings.get(term);
      if (postings) {
        postings.slots.push(entry.slot);
        postings.counts.push(count);
        postings.live += 1;
      } else {
        this.postings.set(term, { slots: [entry.slot], counts: [count], live: 1 });
        this.bytes += BYTES.term;
      }
    }
    this.bytes += BYTES.entry + counts.size * BYTES.posting;
    this.entries.set(entry.id, entry);
    this.#count(entry, 1);
    return entry;
  }

  #remove(entry: Entry, memory: Memory): void {
    for (const term of featuresOf(memory).counts.keys()) {
      const postings = this.postings.get(term);
      if (postings && --postings.live === 0) {
        this.postings.delete(term);
        this.bytes -= BYTES.term;
      }
    }
    entry.content = null;
    entry.vector = undefined;
    this.entries.delete(entry.id);
    this.#removed += 1;
    this.#count(entry, -1);
  }

  #count({ group, length, thread }: Entry, sign: 1 | -1): void {
    const totals = this.totals[group];
    totals.count += sign;
    totals.length += sign * length;
    if (thread) this.#unlinked.add(thread);
  }

  #threadOf(name: string): Thread {
    const thread = this.threads.get(name) ?? { entries: [], tally: new Tally() };
    this.threads.set(name, thread);
    return thread;
  }
}
