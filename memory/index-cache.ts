// The indexes of the scopes in use. Each is brought up to date, in one query, before it is read.
import { setImmediate as breathe } from 'node:timers/promises';
import { getHeapStatistics } from 'node:v8';
import { LRUCache } from 'lru-cache';
import type { TenantScope } from '../store/database.ts';
import type { MemoryScope } from './engine.ts';
import { CONTENT, scopeDigest } from './rows.ts';
import { ScopeIndex } from './scope-index.ts';

const MAX_BYTES = Math.min(512 * 2 ** 20, Math.floor(getHeapStatistics().heap_size_limit / 8) * 2);
const MAX_SCOPES = 20_000;
/** Far less than the day for which the database remembers an erasure. */
const IDLE_MS = 3_600_000;
/** More changes than this are read in pages, by one caller for all. */
const FEW = 200;
const PAGE = 1000;
const SLICE_MS = 10;

/** The snapshot in which no transaction has committed. */
const BEGINNING = '1:1:';

interface Held {
  index: ScopeIndex;
  /** The index holds every change that is visible in this snapshot of the database. */
  snapshot: string;
  /** When the query that gave the snapshot was sent, by the cache's own clock. */
  askedAt: number;
  loading?: Promise<void>;
}

interface Wanted {
  scope: string;
  key: string;
  held: Held;
}

interface Found extends Pick<Held, 'snapshot' | 'askedAt'> {
  since: string | undefined;
  changes: Row[];
}

interface Row {
  id: string;
  revision: string;
  /** Null unless it is active. */
  content: string | null;
  vector: Uint8Array | null;
}

const COLUMNS = `id, changed::text as revision, case when status = 'active' then content end as content,
  case when synced_with = $2 then vector end as vector`;

/**
 * The rows that a snapshot has not seen: those of transactions that began after it, or that it lists as running. A
 * sequence number would not do, as transactions commit out of order. Rows restored from another server's dump may have
 * future transaction ids, and are read only on the first load.
 */
const UNSEEN = `
  (select * from bridle.memory_index where tenant = $1 and scope = asked and changed >= pg_snapshot_xmax(seen)
     and changed < case when seen::text = '${BEGINNING}' then '${2n ** 63n - 1n}' else pg_snapshot_xmax(pg_current_snapshot()) end
   order by changed limit ${FEW + 1})
  union all
  (select mine.* from pg_snapshot_xip(seen) running, lateral (
     select * from bridle.memory_index where tenant = $1 and scope = asked and changed = running limit ${FEW + 1}
   ) mine)`;

function apply(index: ScopeIndex, { id, content, vector }: Row): void {
  index.set(id, content, vector ? new Int8Array(vector) : undefined);
}

export const cacheKey = (scope: string, tenant: string): string => `${scope}/${tenant}`;

/** `vectorsOf` names the embedding model whose vectors are loaded. */
export function createIndexCache(vectorsOf: string | undefined) {
  const cache = new LRUCache<string, Held>({ max: MAX_SCOPES, maxSize: MAX_BYTES, ttl: IDLE_MS, ttlAutopurge: true });
  let clock = 0;

  function keep(key: string, held: Held): void {
    // The cache sizes an entry only on insertion. The size is capped so that small scopes do not evict a huge one.
    cache.delete(key);
    if (held.index.isWorthKeeping || held.loading)
      cache.set(key, held, { size: Math.min(held.index.bytes, MAX_BYTES / 2) });
  }

  /** What changes during the load is not visible in the snapshot taken before it, so the next look finds it. */
  async function load(store: TenantScope, scope: string, held: Held): Promise<void> {
    let sliceEnd = 0;
    for (let last = { revision: '0', id: '' }; ; ) {
      const rows = await store.query<Row>(
        `select ${COLUMNS} from (
           select * from bridle.memory_index
           where tenant = $1 and scope = $3 and (changed, id) > ($5::text::xid8, $6::text)
             and changed >= pg_snapshot_xmin($4::text::pg_snapshot) and not pg_visible_in_snapshot(changed, $4::text::pg_snapshot)
           order by changed, id limit ${PAGE}
         ) indexed left join ${CONTENT} order by changed, id`,
        [vectorsOf, scope, held.snapshot, last.revision, last.id],
      );
      for (const row of rows) {
        if (performance.now() > sliceEnd) {
          await breathe();
          sliceEnd = performance.now() + SLICE_MS;
        }
        apply(held.index, row);
      }
      const next = rows[PAGE - 1];
      if (!next) return;
      last = next;
    }
  }

  /** Applies the changes that a query found. False if another caller has updated the index meanwhile. */
  function take(store: TenantScope, wanted: Wanted, found: Found): boolean {
    const { scope, key, held } = wanted;
    const { since, changes, snapshot, askedAt } = found;
    const cached = cache.peek(key) ?? held;
    if (cached !== held && changes.length > FEW) wanted.held = cached;
    if (changes.length > 0 && (wanted.held !== held || held.loading || held.snapshot !== since)) return false;
    if (changes.length > FEW) {
      held.loading = load(store, scope, held)
        .then(() => void Object.assign(held, { snapshot, askedAt }))
        .finally(() => {
          held.loading = undefined;
          keep(key, held);
        });
    } else if (changes.length > 0) {
      for (const row of changes) apply(held.index, row);
      Object.assign(held, { snapshot, askedAt });
    }
    if (cached === held) keep(key, held);
    return true;
  }

  /** Gives the indexes as of now, or later. */
  async function current(store: TenantScope, scopes: MemoryScope[]): Promise<ScopeIndex[]> {
    const began = ++clock;
    const all = [...new Set(scopes.map(scopeDigest))].map((scope): Wanted => {
      const key = cacheKey(scope, store.tenant);
      return { scope, key, held: cache.get(key) ?? { index: new ScopeIndex(), snapshot: BEGINNING, askedAt: 0 } };
    });
    for (let behind = all; ; ) {
      await Promise.all(all.map(({ held }) => held.loading));
      // Another caller's query will do, if it began later than this call.
      behind = behind.filter(({ held }) => held.askedAt < began);
      if (behind.length === 0) return all.map(({ held }) => held.index);
      const askedAt = ++clock;
      const since = behind.map(({ held }) => held.snapshot);
      const rows = await store.query<Row & { asked: string; snapshot: string }>(
        `select asked, pg_current_snapshot()::text as snapshot, ${COLUMNS}
         from unnest($3::text[], $4::text[]::pg_snapshot[]) as given (asked, seen)
         left join lateral (${UNSEEN}) indexed on true left join ${CONTENT}`,
        [vectorsOf, behind.map(({ scope }) => scope), since],
      );
      const snapshot = rows[0]?.snapshot ?? BEGINNING;
      behind = behind.filter((wanted, place) => {
        const changes = rows.filter(({ asked, id }) => asked === wanted.scope && id !== null);
        return !take(store, wanted, { since: since[place], changes, snapshot, askedAt });
      });
    }
  }

  return { current, forget: (key: string) => void cache.delete(key) };
}
