// The indexes of the scopes in use. Each is brought up to date, in one query, before it is read.
import { setImmediate as breathe } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { TenantScope } from '../store/database.ts';
import type { MemoryScope } from './engine.ts';
import { CONTENT, scopeDigest } from './rows.ts';
import { ScopeIndex } from './scope-index.ts';

const MAX_BYTES = 512 * 2 ** 20;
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
  /** The index has every change that is visible in this snapshot of the database. */
  snapshot: string;
  loading?: Promise<void>;
}

interface Row {
  id: string | null;
  revision: string;
  /** Null unless it is active. */
  content: string | null;
  vector: Uint8Array | null;
}

const COLUMNS = `id, changed::text as revision, case when status = 'active' then content end as content,
  case when synced_with = $2 then vector end as vector`;

/**
 * A sequence would not do, as transactions commit out of its order. Those that a snapshot cannot see either began
 * after it or are listed in it as running.
 */
const UNSEEN = `
  (select * from bridle.memory_index where tenant = $1 and scope = asked and changed >= pg_snapshot_xmax(seen)
   order by changed limit ${FEW + 1})
  union all
  (select mine.* from pg_snapshot_xip(seen) running, lateral (
     select * from bridle.memory_index where tenant = $1 and scope = asked and changed = running limit ${FEW + 1}
   ) mine)`;

function apply(index: ScopeIndex, { id, content, vector }: Row): void {
  if (id !== null) index.set(id, content, vector ? new Int8Array(vector) : undefined);
}

/** `vectorsOf` names the embedding model whose vectors are loaded. */
export function createIndexCache(vectorsOf: string | undefined) {
  const cache = new LRUCache<string, Held>({ max: MAX_SCOPES, maxSize: MAX_BYTES, ttl: IDLE_MS, ttlAutopurge: true });

  function keep(key: string, held: Held): void {
    // The cache measures an entry only when it is new.
    cache.delete(key);
    if (held.index.isWorthKeeping || held.loading)
      cache.set(key, held, { size: Math.min(held.index.bytes, MAX_BYTES) });
  }

  /** What changes during the load is not visible in `snapshot`, so the next look finds it. */
  async function load(store: TenantScope, scope: string, held: Held, snapshot: string): Promise<void> {
    let sliceEnd = 0;
    for (let last = { revision: '0', id: '' as Row['id'] }; ; ) {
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
      if (!next) break;
      last = next;
    }
    held.snapshot = snapshot;
  }

  /** Gives the indexes as of now, or later. */
  async function current(store: TenantScope, asked: MemoryScope[]): Promise<ScopeIndex[]> {
    let behind = [...new Set(asked.map(scopeDigest))].map((scope) => {
      const key = `${scope}/${store.tenant}`;
      return { scope, key, held: cache.get(key) ?? { index: new ScopeIndex(), snapshot: BEGINNING } };
    });
    const all = behind;
    while (behind.length > 0) {
      await Promise.all(behind.map(({ held }) => held.loading));
      const snapshots = behind.map(({ held }) => held.snapshot);
      const rows = await store.query<Row & { asked: string; snapshot: string }>(
        `select asked, pg_current_snapshot()::text as snapshot, ${COLUMNS}
         from unnest($3::text[], $4::text[]::pg_snapshot[]) as given (asked, seen)
         left join lateral (${UNSEEN}) indexed on true left join ${CONTENT}`,
        [vectorsOf, behind.map(({ scope }) => scope), snapshots],
      );
      behind = behind.filter((each, place) => {
        const { scope, key, held } = each;
        const own = rows.filter((row) => row.asked === scope);
        const [{ id, snapshot }] = own as [(typeof own)[number]];
        const other = cache.peek(key);
        // Another caller began to load this scope first.
        if (other && other !== held && own.length > FEW) each.held = other;
        if (id !== null && (each.held !== held || held.loading || held.snapshot !== snapshots[place])) return true;
        if (own.length > FEW) {
          held.loading = load(store, scope, held, snapshot).finally(() => {
            held.loading = undefined;
            keep(key, held);
          });
        } else if (id !== null) {
          for (const row of own) apply(held.index, row);
          held.snapshot = snapshot;
        }
        if (!other || other === held) keep(key, held);
        return false;
      });
    }
    await Promise.all(all.map(({ held }) => held.loading));
    return all.map(({ held }) => held.index);
  }

  return { current };
}
