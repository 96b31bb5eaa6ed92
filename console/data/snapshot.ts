// The last answer to each read, kept in IndexedDB for when there is no connection.
import { experimental_createQueryPersister, type PersistedQuery } from '@tanstack/query-persist-client-core';
import { clear, createStore, del, entries, get, set } from 'idb-keyval';

const KEPT_MS = 12 * 3_600_000;

const store = createStore('bridle-snapshot', 'queries');

export const clearSnapshot = () => clear(store);

/** `isCurrent` keeps an answer that arrives after its sign-in has ended from being stored. */
export function snapshotOf(keyId: string, isCurrent: () => boolean) {
  return experimental_createQueryPersister<PersistedQuery>({
    prefix: keyId,
    maxAge: KEPT_MS,
    refetchOnRestore: 'always',
    serialize: (query) => ({ ...query, state: { ...query.state, error: null, fetchFailureReason: null } }),
    deserialize: (query) => query,
    storage: {
      getItem: (key) => get(key, store),
      setItem: (key, query) => isCurrent() && set(key, query, store),
      removeItem: (key) => del(key, store),
      entries: () => entries<string>(store),
    },
  });
}
