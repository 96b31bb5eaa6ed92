import { LRUCache } from 'lru-cache';
import type { SessionRef } from '../core/types/identity.ts';
import { type Database, scopeTo } from './database.ts';

/** Between two tries at a model that is down, by all of a tenant's sessions on all workers. */
const PROBE_MS = 10_000;
/** How many sessions must fail before a model counts as down. One request may fail for a reason of its own. */
const WITNESSES = 3;
const READ_CACHE_MS = 1000;

interface Outage {
  model: string;
  witnesses: number;
  probeAt: number;
}

/** The models at which sessions have run out of attempts, and that have answered nobody since. */
export function createOutages(database: Database) {
  const recent = new LRUCache<string, Outage[]>({
    max: 1000,
    ttl: READ_CACHE_MS,
    ignoreFetchAbort: true,
    fetchMethod: (tenant) =>
      scopeTo(database, tenant).query<Outage>(
        `select model, cardinality(sessions) as witnesses, (extract(epoch from probe_at) * 1000)::float8 as "probeAt"
         from bridle.outages where tenant = $1`,
      ),
  });
  const outageOf = async (tenant: string, wanted: string) =>
    (await recent.fetch(tenant))?.find(({ model }) => model === wanted);

  return {
    async note({ tenant, id }: SessionRef, model: string): Promise<void> {
      await scopeTo(database, tenant).query(
        `insert into bridle.outages as kept (tenant, model, sessions, probe_at)
         values ($1, $2, array[$3], now() + interval '${PROBE_MS} ms')
         on conflict (tenant, model) do update set sessions = kept.sessions || excluded.sessions
         where cardinality(kept.sessions) < ${WITNESSES} and not kept.sessions @> excluded.sessions`,
        [model, id],
      );
    },

    /** Ends an outage. Pass `isNews` if the caller was waiting on it, as this process's cache may not show it yet. */
    async end(tenant: string, model: string, isNews: boolean): Promise<void> {
      if (!isNews && !(await outageOf(tenant, model))) return;
      await scopeTo(database, tenant).query('delete from bridle.outages where tenant = $1 and model = $2', [model]);
      recent.delete(tenant);
    },

    /** Whether a session may try the model now: it is not known to be down, or it is this one's turn to find out. */
    async mayTry(tenant: string, model: string): Promise<boolean> {
      const outage = await outageOf(tenant, model);
      if (!outage || outage.witnesses < WITNESSES) return true;
      if (outage.probeAt > Date.now()) return false;
      const taken = await scopeTo(database, tenant).query(
        `update bridle.outages set probe_at = now() + interval '${PROBE_MS} ms'
         where tenant = $1 and model = $2 and probe_at <= now() returning model`,
        [model],
      );
      return taken.length > 0;
    },
  };
}
