import { LRUCache } from 'lru-cache';
import { sha256 } from '../values/digest.ts';
import {
  type Actors,
  type DescribedKeyRow,
  holderOf,
  KEY_CACHE_MS,
  KEY_COLUMNS,
  type KeyHolder,
  type KeyRow,
  keyOf,
} from './actors.ts';
import { type Database, scopeTo } from './database.ts';

type Kind = 'link' | 'cookie';

/** Gives the keys of the row named `found` that are not revoked, in their order. None outlasts the sign-in. */
const KEYS_OF_FOUND = `
  select actors.*, least(actors.expires_at, found.expires_at) as until
  from found, jsonb_array_elements_text(found.key_ids) with ordinality as given (key_id, place), bridle.actors
  where actors.tenant = found.tenant and actors.key_id = given.key_id collate "C" and revoked_at is null
  order by place`;

/** A sign-in has no rights of its own: it stands for keys, and loses each one that is revoked. Only hashes are kept. */
export function createSignIns(database: Database, actors: Actors) {
  async function holders(found: string, hash: string, kind: Kind): Promise<KeyHolder[]> {
    const rows = await database.query<KeyRow & { until: Date }>(`with found as (${found}) ${KEYS_OF_FOUND}`, [
      hash,
      kind,
    ]);
    return rows.map((row) => holderOf({ ...row, expires_at: row.until }));
  }
  const cookies = new LRUCache<string, KeyHolder[]>({
    max: 10_000,
    ttl: KEY_CACHE_MS,
    fetchMethod: (hash) => holders('select * from bridle.sign_ins where hash = $1 and kind = $2', hash, 'cookie'),
  });
  const remove = (secret: string, kind: Kind) =>
    holders('delete from bridle.sign_ins where hash = $1 and kind = $2 returning *', sha256(secret), kind);

  return {
    /** Also clears the tenant's expired sign-ins away. */
    async add(kind: Kind, secret: string, tenant: string, keyIds: string[], expiresAt: Date): Promise<void> {
      await scopeTo(database, tenant).query(
        `with cleared as (
           delete from bridle.sign_ins where hash in (
             select hash from bridle.sign_ins where tenant = $1 and expires_at < now() for update skip locked
           )
         )
         insert into bridle.sign_ins (tenant, hash, kind, key_ids, expires_at) values ($1, $2, $3, $4::text::jsonb, $5)`,
        [sha256(secret), kind, JSON.stringify([...new Set(keyIds)]), expiresAt],
      );
    },

    /** Uses up a link. If several requests try it at once, only one gets its keys. */
    redeem: async (code: string) => (await remove(code, 'link')).filter(actors.isLive),

    authenticate: async (secret: string) => ((await cookies.fetch(sha256(secret))) ?? []).filter(actors.isLive),

    /** One of the keys that a cookie stands for, or stood for. */
    async keyOf(secret: string, keyId: string) {
      const [row] = await database.query<DescribedKeyRow>(
        `select ${KEY_COLUMNS} from bridle.sign_ins join bridle.actors using (tenant)
         where hash = $1 and kind = 'cookie' and key_id = $2 and key_ids ? key_id`,
        [sha256(secret), keyId],
      );
      return row && keyOf(row);
    },

    async end(secret: string): Promise<void> {
      await remove(secret, 'cookie');
      // Deleting the entry would fail the requests that are waiting for it.
      await cookies.fetch(sha256(secret));
      cookies.set(sha256(secret), []);
    },
  };
}
