// The one way that memories change: read, decide, and save unless another writer got there first.
import { setTimeout as sleep } from 'node:timers/promises';
import type { MemoryVersion } from '../resources/memory.ts';
import type { TenantScope } from '../store/database.ts';
import { BridleError } from '../values/errors.ts';
import type { Memory } from './engine.ts';
import { retracted } from './revisions.ts';
import { indexRowOf, readWhere, type Stored, versionId } from './rows.ts';
import { searchTextOf } from './terms.ts';

const ATTEMPTS = 30;
const LOST_RACE = ['40001', '40P01'];

export class Change {
  readonly #store: TenantScope;
  readonly #stored = new Map<string, Stored>();
  readonly #changed = new Map<string, Memory>();
  #versions: { of: string; id: string; subject_id?: string; content: string }[] = [];
  #receipt: string | undefined;

  constructor(store: TenantScope) {
    this.#store = store;
  }

  async read(ids: string[]): Promise<void> {
    if (ids.length > 0) await this.#readWhere('id = any($2::text[])', ids);
  }

  /** True if no change has been saved with this receipt. If several race for it, only one is saved. */
  async claim(receipt: string): Promise<boolean> {
    this.#receipt = receipt;
    const taken = await this.#store.query(
      "select 1 from bridle.operational_memory where tenant = $1 and kind = 'feedback' and id = $2",
      [receipt],
    );
    return taken.length === 0;
  }

  async #readWhere(condition: string, values: string[]): Promise<void> {
    for (const stored of await readWhere(this.#store, condition, [values])) {
      if (!this.#stored.has(stored.memory.id)) this.#stored.set(stored.memory.id, stored);
    }
  }

  /** The memory as it was read, before this change. */
  original(id: string): Memory | undefined {
    return this.#stored.get(id)?.memory;
  }

  get(id: string): Memory | undefined {
    return this.#changed.get(id) ?? this.original(id);
  }

  /** `ended` is added to the memory's history. */
  put(memory: Memory, ended?: MemoryVersion): void {
    const { id, scope, versions = 0 } = memory;
    this.#changed.set(id, ended ? { ...memory, versions: versions + 1 } : memory);
    if (!ended) return;
    this.#versions.push({
      of: id,
      id: versionId(id, versions),
      subject_id: scope.subjectId,
      content: JSON.stringify(ended),
    });
  }

  revert(id: string): void {
    if (this.#changed.delete(id)) this.#versions = this.#versions.filter(({ of }) => of !== id);
  }

  #active(): Memory[] {
    const ids = new Set([...this.#stored.keys(), ...this.#changed.keys()]);
    return [...ids].flatMap((id) => this.get(id) ?? []).filter(({ status }) => status === 'active');
  }

  /** Retracts what depends on a tag that this change leaves without a provider, and so on from there. */
  async #retractOrphans(): Promise<void> {
    for (;;) {
      const dropped = [...this.#changed.values()].flatMap(({ id, status, provides = [] }) => {
        const before = this.original(id);
        const had = before?.status === 'active' ? (before.provides ?? []) : [];
        return had.filter((tag) => status !== 'active' || !provides.includes(tag));
      });
      if (dropped.length === 0) return;
      await this.#readWhere('(provides && $2::text[] or depends_on && $2::text[])', dropped);
      const active = this.#active();
      const provided = new Set(active.flatMap(({ provides = [] }) => provides));
      const lost = new Set(dropped.filter((tag) => !provided.has(tag)));
      const orphans = active.filter(({ dependsOn }) => dependsOn?.some((tag) => lost.has(tag)));
      if (orphans.length === 0) return;
      for (const orphan of orphans) {
        const tags = orphan.dependsOn?.filter((tag) => lost.has(tag)).join(', ');
        const reason = `It depends on ${tags}, which no memory provides any more.`;
        this.put(...retracted(orphan, { source: { type: 'harness' }, reason }));
      }
    }
  }

  /** Gives the ids of the memories whose words or status changed. */
  async save(): Promise<string[]> {
    if (this.#changed.size === 0) return [];
    await this.#retractOrphans();
    const rows = [...this.#changed.values()].map((memory) => {
      const { memory: before, revision } = this.#stored.get(memory.id) ?? {};
      const resync = before?.status !== memory.status || searchTextOf(before) !== searchTextOf(memory);
      return { ...indexRowOf(memory), content: JSON.stringify(memory), read: revision, resync };
    });
    await this.#store.query('select bridle.save_memories($1, $2::text::json, $3::text::json, $4)', [
      JSON.stringify(rows),
      JSON.stringify(this.#versions),
      this.#receipt,
    ]);
    return rows.filter(({ resync }) => resync).map(({ id }) => id);
  }
}

/** Returns a function that runs `decide` and saves its change, and repeats both if it loses a race. */
export function createChanger(onSaved: (store: TenantScope, ids: string[]) => Promise<unknown>) {
  // The losers of a race take turns, or sessions that credit the same memory would keep beating each other.
  let losers: Promise<unknown> = Promise.resolve();

  return async <Result>(store: TenantScope, decide: (change: Change) => Promise<Result>): Promise<Result> => {
    const attempt = async () => {
      const change = new Change(store);
      const result = await decide(change);
      return change.save().then(
        (ids) => ({ result, ids }),
        (error) => (LOST_RACE.includes(error?.code) ? undefined : Promise.reject(error)),
      );
    };
    const persist = async () => {
      for (let count = 1; count < ATTEMPTS; count += 1) {
        const saved = await attempt();
        if (saved) return saved;
        await sleep(Math.random() * count * 5);
      }
      throw new BridleError('unavailable', 'These memories are being changed by too many others. Try again.');
    };
    let saved = await attempt();
    if (!saved) {
      const turn = losers.then(persist);
      losers = turn.catch(() => {});
      saved = await turn;
    }
    if (saved.ids.length > 0) await onSaved(store, saved.ids);
    return saved.result;
  };
}
