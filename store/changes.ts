import { LRUCache } from 'lru-cache';
import type { Database } from './database.ts';

export const CHANNEL = 'bridle';

/** Notifications can be lost with a connection, so a watcher is also woken this often. */
const POLL_MS = 3000;

/** Starts a notification that lists cache keys. PostgreSQL caps one at 8,000 bytes. */
const FORGET = 'forget ';
const KEYS_PER_NOTIFICATION = 50;

/** `suspect` asks the watcher to read the database rather than trust what this process has heard. */
export type Watcher = (suspect: boolean, sessionId?: string) => void;

/** Pass this in place of a session's id to watch the events of all sessions, in every tenant. */
export const EVERY_SESSION = '*';

/** Tells this process when a session has new events or new deltas, whichever process wrote them. */
export async function followChanges(database: Database) {
  const heads = new LRUCache<string, number>({ max: 50_000 });
  const watchers = new Map<string, Set<Watcher>>();
  const gapHandlers: (() => void)[] = [];
  const forgetters: ((key: string) => void)[] = [];
  const forgetHere = (key: string) => {
    for (const forgetter of forgetters) forgetter(key);
  };
  let gaps = 0;

  /** `seq` is 0 for deltas. */
  function announce(sessionId: string, seq: number): void {
    if (seq > 0) {
      if (seq <= (heads.get(sessionId) ?? 0)) return;
      heads.set(sessionId, seq);
      for (const watcher of watchers.get(EVERY_SESSION) ?? []) watcher(false, sessionId);
    }
    for (const watcher of watchers.get(sessionId) ?? []) watcher(false);
  }

  await database.listen(
    CHANNEL,
    (payload) => {
      if (payload.startsWith(FORGET)) return payload.slice(FORGET.length).split(' ').forEach(forgetHere);
      for (const [, id = '', seq] of payload.matchAll(/(\w+):(\d+)/g)) announce(id, Number(seq));
    },
    () => {
      gaps += 1;
      for (const handler of gapHandlers) handler();
    },
  );

  return {
    announce,
    /** The highest `seq` heard of. The log may be longer. */
    head: (sessionId: string): number => heads.get(sessionId) ?? 0,
    /** How often notifications may have been missed. */
    gaps: () => gaps,
    onGap(handler: () => void): void {
      gapHandlers.push(handler);
    },
    /** Has every process drop what it has cached under these keys, because some of it has been erased. */
    async forget(keys: string[]): Promise<void> {
      keys.forEach(forgetHere);
      for (let start = 0; start < keys.length; start += KEYS_PER_NOTIFICATION) {
        const payload = FORGET + keys.slice(start, start + KEYS_PER_NOTIFICATION).join(' ');
        await database.query('select pg_notify($1, $2)', [CHANNEL, payload]);
      }
    },
    onForget(forgetter: (key: string) => void): void {
      forgetters.push(forgetter);
    },
    isWatched: (sessionId: string): boolean => watchers.has(sessionId),
    /** Returns the function that ends the watch. */
    watch(sessionId: string, watcher: Watcher): () => void {
      const group = watchers.get(sessionId) ?? new Set();
      watchers.set(sessionId, group.add(watcher));
      const poll = setInterval(watcher, POLL_MS, true).unref();
      return () => {
        clearInterval(poll);
        if (group.delete(watcher) && group.size === 0) watchers.delete(sessionId);
      };
    },
  };
}

export type Changes = Awaited<ReturnType<typeof followChanges>>;

/** Yields at once, and then whenever the session may have changed, until `signal` aborts. Bursts yield once. */
export async function* changesTo(changes: Changes, sessionId: string, signal: AbortSignal): AsyncGenerator<boolean> {
  let pending: { suspect: boolean } | null = { suspect: false };
  let wake = () => {};
  const unwatch = changes.watch(sessionId, (suspect) => {
    pending = { suspect: suspect || pending?.suspect === true };
    wake();
  });
  const onAbort = () => wake();
  signal.addEventListener('abort', onAbort);
  try {
    while (!signal.aborted) {
      if (pending) {
        const { suspect } = pending;
        pending = null;
        yield suspect;
      } else {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
  } finally {
    unwatch();
    signal.removeEventListener('abort', onAbort);
  }
}
