import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { SessionRef } from '../core/types/identity.ts';
import { sha256 } from '../values/digest.ts';
import { type Actors, KEY_CACHE_MS } from './actors.ts';
import { type Database, scopeTo } from './database.ts';

export interface TokenHolder {
  session: SessionRef;
  /** The key that minted it, if a key did. Revoking that key revokes the token. */
  keyId: string | null;
  expiresAt: number;
}

/** A token is random, so it tells its holder nothing, and only its hash is kept. */
export function createCustomerTokens(database: Database, actors: Actors) {
  const byHash = new LRUCache<string, TokenHolder>({
    max: 10_000,
    ttl: KEY_CACHE_MS,
    async fetchMethod(hash) {
      const [row] = await database.query<{ tenant: string; id: string; key_id: string | null; expires_at: Date }>(
        `select tenant, session_id as id, key_id, token.expires_at
         from bridle.customer_tokens token left join bridle.actors using (tenant, key_id)
         where hash = $1 and revoked_at is null`,
        [hash],
      );
      return row && { session: { tenant: row.tenant, id: row.id }, keyId: row.key_id, expiresAt: +row.expires_at };
    },
  });

  return {
    /** Also clears the tenant's expired tokens away. */
    async mint({ session, keyId, expiresAt }: TokenHolder): Promise<string> {
      const token = `brc_${randomBytes(24).toString('base64url')}`;
      await scopeTo(database, session.tenant).query(
        `with cleared as (
           delete from bridle.customer_tokens where hash in (
             select hash from bridle.customer_tokens where tenant = $1 and expires_at < now() for update skip locked
           )
         )
         insert into bridle.customer_tokens (tenant, hash, session_id, key_id, expires_at) values ($1, $2, $3, $4, $5)`,
        [sha256(token), session.id, keyId, new Date(expiresAt)],
      );
      return token;
    },

    async authenticate(token: string): Promise<TokenHolder | undefined> {
      const holder = await byHash.fetch(sha256(token));
      return holder && actors.isLive(holder) ? holder : undefined;
    },
  };
}
