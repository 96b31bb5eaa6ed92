import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { sha256 } from '../core/digest.ts';
import type { Actor } from '../core/identity.ts';
import { type Database, scopeTo } from './database.ts';

/** How long a process may go on accepting a key after it was removed. */
const KEY_CACHE_MS = 2000;

export function newApiKey(): string {
  return `brk_${randomBytes(24).toString('base64url')}`;
}

/** Keys are random and long, so a plain hash protects them. */
export function createActors(database: Database) {
  const byKeyHash = new LRUCache<string, Actor>({
    max: 10_000,
    ttl: KEY_CACHE_MS,
    async fetchMethod(hash) {
      const [actor] = await database.query<Actor>(
        'select tenant, id, role from bridle.actors where key_hashes @> array[$1::text]',
        [hash],
      );
      return actor;
    },
  });

  return {
    authenticate: (key: string): Promise<Actor | undefined> => byKeyHash.fetch(sha256(key)),

    /** Creates the actor if need be, and lets `key` act as it. */
    async grant({ tenant, id, role }: Actor, key: string): Promise<void> {
      await scopeTo(database, tenant).query(
        `insert into bridle.actors as actor values ($1, $2, $3, array[$4::text])
         on conflict (tenant, id) do update set key_hashes = array_remove(actor.key_hashes, $4::text) || $4::text`,
        [id, role, sha256(key)],
      );
    },
  };
}

export type Actors = ReturnType<typeof createActors>;
