// The folded sessions that one process keeps. A miss costs one read of the session's log.
import { getHeapStatistics } from 'node:v8';
import { LRUCache } from 'lru-cache';
import { statusOf } from '../core/rules/plan.ts';
import type { Session } from '../core/session/state.ts';

export interface Entry {
  session: Session;
  /** The size of the session's events. */
  chars: number;
}

/** Measured on a worker, where a session also holds its masked and encoded messages. */
const BYTES_PER_SESSION = 30_000;
const BYTES_PER_CHAR = 6;

const LIMITS = { bytes: Math.floor(getHeapStatistics().heap_size_limit / 3), resting: 1000 };

/** Any number of sessions may be waiting, so only a few of those are cached, plus any that someone watches. */
export function createSessionCache(isWatched: (sessionId: string) => boolean, limits = LIMITS) {
  const entries = new LRUCache<string, Entry>({
    maxSize: limits.bytes,
    // One huge session must not push out all the others.
    sizeCalculation: ({ chars }) => Math.min(BYTES_PER_SESSION + BYTES_PER_CHAR * chars, Math.floor(limits.bytes / 2)),
  });
  const resting = new LRUCache<string, string>({
    max: limits.resting,
    dispose(sessionId, key, reason) {
      if (reason === 'evict' && !isWatched(sessionId)) entries.delete(key);
    },
  });
  return {
    get: (key: string) => entries.get(key),
    set(key: string, entry: Entry): void {
      entries.set(key, entry);
      if (statusOf(entry.session) === 'running') resting.delete(key);
      else resting.set(key, entry.session.ref.id);
    },
    delete: (key: string) => entries.delete(key),
    clear: () => entries.clear(),
  };
}
