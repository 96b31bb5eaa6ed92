import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Actor, KeyRole } from '../core/types/identity.ts';
import type { Page } from '../core/types/resources.ts';
import type { ApiKey } from '../resources/access.ts';
import { sha256 } from '../values/digest.ts';
import { type Database, scopeTo, toPage } from './database.ts';

/** How long another process may go on accepting a key after it was revoked. */
export const KEY_CACHE_MS = 1000;

export function newApiKey(): string {
  return `brk_${randomBytes(24).toString('base64url')}`;
}

export interface KeyRow {
  tenant: string;
  key_id: string;
  position: string | number;
  id: string;
  role: KeyRole;
  expertise: string[];
  work_role: string | null;
  created_at: Date;
  created_by: string | null;
  expires_at: Date | null;
  revoked_at: Date | null;
  revoked_by: string | null;
}

/** The columns that `keyOf` needs, of a row of `bridle.actors`. */
export const KEY_COLUMNS = `actors.*, actors.role = 'admin' and not exists (
  select from bridle.actors other where other.tenant = actors.tenant and other.key_id <> actors.key_id
    and other.role = 'admin' and other.revoked_at is null and (other.expires_at is null or other.expires_at > now())
) as is_last_admin`;

export type DescribedKeyRow = KeyRow & { is_last_admin: boolean };

export interface KeyHolder {
  actor: Actor;
  keyId: string;
  expiresAt: number;
}

/** Keys are random and long, so a plain hash protects them. */
export function createActors(database: Database) {
  const byKeyHash = new LRUCache<string, KeyHolder>({
    max: 10_000,
    ttl: KEY_CACHE_MS,
    async fetchMethod(hash) {
      const [row] = await database.query<KeyRow>(
        'select * from bridle.actors where key_hash = $1 and revoked_at is null',
        [hash],
      );
      return row && holderOf(row);
    },
  });
  // Keys revoked in this process. Dropping a cache entry would not do: a look-up under way could put it back.
  const revokedHere = new Set<string>();
  const watchers = new Set<() => void>();

  /** Whether what was cached a moment ago still holds, as far as this process knows. */
  function isLive({ keyId, expiresAt }: { keyId: string | null; expiresAt: number }): boolean {
    return Date.now() < expiresAt && (keyId === null || !revokedHere.has(keyId));
  }

  return {
    isLive,

    async authenticate(key: string): Promise<KeyHolder | undefined> {
      const holder = await byKeyHash.fetch(sha256(key));
      return holder && isLive(holder) ? holder : undefined;
    },

    /** Also one that is revoked or has expired. */
    async find(key: string): Promise<ApiKey | undefined> {
      const sql = `select ${KEY_COLUMNS} from bridle.actors where key_hash = $1`;
      const [row] = await database.query<DescribedKeyRow>(sql, [sha256(key)]);
      return row && keyOf(row);
    },

    /** Lets `key` act as `actor`. If the key or its id is already known, it changes nothing and returns undefined. */
    async grant(
      { tenant, id, role, expertise = [], workRole }: Actor,
      key: string,
      { keyId = keyIdFrom(key), createdBy, expiresAt }: { keyId?: string; createdBy?: string; expiresAt?: Date } = {},
    ): Promise<ApiKey | undefined> {
      const [row] = await scopeTo(database, tenant).query<DescribedKeyRow>(
        `insert into bridle.actors (tenant, key_id, key_hash, id, role, expertise, work_role, created_by, expires_at)
         values ($1, $2, $3, $4, $5, $6::text::jsonb, $7, $8, $9) on conflict do nothing returning ${KEY_COLUMNS}`,
        [
          keyId,
          sha256(key),
          id,
          role,
          JSON.stringify(expertise),
          workRole ?? null,
          createdBy ?? null,
          expiresAt ?? null,
        ],
      );
      return row && keyOf(row);
    },

    /** What each valid key of an actor lets them do, oldest first. */
    async rightsOf(tenant: string, id: string): Promise<Actor[]> {
      const rows = await scopeTo(database, tenant).query<KeyRow>(
        'select * from bridle.actors where tenant = $1 and id = $2 and revoked_at is null order by position',
        [id],
      );
      return rows.map(holderOf).flatMap((holder) => (isLive(holder) ? holder.actor : []));
    },

    /** Oldest first. */
    async list(tenant: string, { limit, cursor = '0' }: { limit: number; cursor?: string }): Promise<Page<ApiKey>> {
      const rows = await scopeTo(database, tenant).query<DescribedKeyRow>(
        `select ${KEY_COLUMNS} from bridle.actors
         where tenant = $1 and position > $2::text::bigint order by position limit $3`,
        [cursor, limit + 1],
      );
      return toPage(rows, limit, ({ position }) => String(position), keyOf);
    },

    /** The first revocation is the one that stays on record. */
    async revoke(by: Actor, id: string): Promise<ApiKey | undefined> {
      const [row] = await scopeTo(database, by.tenant).query<DescribedKeyRow>(
        `update bridle.actors set revoked_at = coalesce(revoked_at, now()), revoked_by = coalesce(revoked_by, $3)
         where tenant = $1 and key_id = $2 returning ${KEY_COLUMNS}`,
        [id, by.id],
      );
      if (!row) return undefined;
      revokedHere.add(id);
      for (const watcher of watchers) watcher();
      return keyOf(row);
    },

    /** Hears of each revocation in this process. Returns the function that ends the watch. */
    onRevocation(watcher: () => void): () => void {
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },
  };
}

export type Actors = ReturnType<typeof createActors>;

/** Derives a key's id. `unique` must be unique across tenants. */
export const keyIdFrom = (unique: string) => `key_${sha256(`key id:${unique}`).slice(0, 20)}`;

export function holderOf({ tenant, id, role, expertise, work_role, key_id, expires_at }: KeyRow): KeyHolder {
  return {
    actor: { tenant, id, role, ...(expertise.length > 0 && { expertise }), ...(work_role && { workRole: work_role }) },
    keyId: key_id,
    expiresAt: expires_at?.getTime() ?? Number.POSITIVE_INFINITY,
  };
}

export function keyOf(row: DescribedKeyRow): ApiKey {
  const expired = row.expires_at !== null && row.expires_at.getTime() <= Date.now();
  return {
    id: row.key_id,
    actor: row.id,
    role: row.role,
    expertise: row.expertise,
    workRole: row.work_role,
    status: row.revoked_at ? 'revoked' : expired ? 'expired' : 'active',
    isLastAdmin: row.is_last_admin,
    createdAt: row.created_at.toISOString(),
    createdBy: row.created_by,
    expiresAt: row.expires_at?.toISOString() ?? null,
    revokedAt: row.revoked_at?.toISOString() ?? null,
    revokedBy: row.revoked_by,
  };
}
