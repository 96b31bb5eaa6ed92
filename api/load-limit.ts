// Bounds each tenant's running sessions, across API processes, with no query for each request.
import { LRUCache } from 'lru-cache';
import { must } from '../core/session/state.ts';
import type { TenantScope } from '../store/database.ts';
import { countRunningSessions } from '../store/listings.ts';
import { BridleError } from '../values/errors.ts';

/** Runs `commit`, which stores new work of the tenant's, or rejects with `overloaded` and does not. */
export type LoadLimit = <Result>(tenant: string, commit: () => Promise<Result>) => Promise<Result>;

const COUNT_HOLDS_MS = 1000;

/** The share of a limit that a process admits before it counts again. Each further process can overshoot by that. */
const SHARE_PER_COUNT = 0.05;

export const isOverloaded = (error: unknown) => error instanceof BridleError && error.code === 'overloaded';

export function createLoadLimit(
  scope: (tenant: string) => TenantScope,
  limitOf: (tenant: string) => number,
): LoadLimit {
  /** Admitted here, and perhaps not yet in the database. */
  const uncommitted = new Map<string, number>();
  const change = (tenant: string, by: number) => uncommitted.set(tenant, (uncommitted.get(tenant) ?? 0) + by);

  const counts = new LRUCache<string, { full: boolean; places: number }>({
    max: 10_000,
    ttl: COUNT_HOLDS_MS,
    ignoreFetchAbort: true,
    async fetchMethod(tenant) {
      const limit = limitOf(tenant);
      const room = limit - (uncommitted.get(tenant) ?? 0) - (await countRunningSessions(scope(tenant)));
      return { full: room <= 0, places: Math.min(room, Math.ceil(limit * SHARE_PER_COUNT)) };
    },
  });

  return async (tenant, commit) => {
    for (;;) {
      const count = must(await counts.fetch(tenant), 'count');
      if (count.full) {
        const limit = `${limitOf(tenant)} (limits.runningSessions)`;
        throw new BridleError('overloaded', `The tenant's running sessions are at their limit of ${limit}`);
      }
      if (count.places === 0) continue;
      count.places -= 1;
      if (count.places === 0 && counts.peek(tenant) === count) counts.delete(tenant);
      change(tenant, 1);
      try {
        return await commit();
      } finally {
        change(tenant, -1);
      }
    }
  };
}
