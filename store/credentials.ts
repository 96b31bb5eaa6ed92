// The credentials that users have lent to their sessions.

import type { SessionRef } from '../core/types/identity.ts';
import type { Database } from './database.ts';
import { scopeTo } from './database.ts';
import type { EncryptionKeys } from './vault.ts';
import { openSecret, sealSecret } from './vault.ts';
export interface Credential {
  value: string;
  expiresAt?: string;
}

export type CredentialStore = ReturnType<typeof createCredentialStore>;

const placeOf = ({ tenant, id }: SessionRef, name: string) => `credential/${tenant}/${id}/${name}`;

/** The keys are loaded on first use, as most installations store no credential. */
export function createCredentialStore(database: Database, loadKeys: () => Promise<EncryptionKeys>) {
  let keys: Promise<EncryptionKeys> | undefined;
  const keysNow = () => (keys ??= loadKeys());

  return {
    async write(session: SessionRef, credentials: Record<string, Credential>): Promise<void> {
      for (const [name, { value, expiresAt = null }] of Object.entries(credentials)) {
        await scopeTo(database, session.tenant).query(
          `insert into bridle.credentials (tenant, session_id, name, sealed, expires_at) values ($1, $2, $3, $4, $5)
           on conflict (session_id, name) do update set sealed = $4, expires_at = $5, stored_at = now()
           where credentials.tenant = $1`,
          [session.id, name, await sealSecret(await keysNow(), placeOf(session, name), value), expiresAt],
        );
      }
    },

    /** Those that have not expired. `forget` removes one, unless it has been replaced since. */
    async read(session: SessionRef, names?: string[]) {
      const scope = scopeTo(database, session.tenant);
      const rows = await scope.query<{ name: string; sealed: string; expires: Date | null }>(
        `select name, sealed, expires_at as expires from bridle.credentials
         where tenant = $1 and session_id = $2 and ($3::text[] is null or name = any($3))
           and (expires_at is null or expires_at > now())`,
        [session.id, names ?? null],
      );
      const opened = rows.map(async ({ name, sealed, expires }) => ({
        name,
        value: String(await openSecret(await keysNow(), placeOf(session, name), sealed)),
        expiresAt: expires?.toISOString(),
        async forget(): Promise<void> {
          const sql = 'delete from bridle.credentials where tenant = $1 and session_id = $2 and sealed = $3';
          await scope.query(sql, [session.id, sealed]);
        },
      }));
      return Promise.all(opened);
    },

    /** Removes those that have expired, and those of a request that then opened no session, or found it closed. */
    async sweep(): Promise<void> {
      await database.query(
        `delete from bridle.credentials where expires_at < now() or (stored_at < now() - interval '10 minutes'
           and not exists (select from bridle.sessions where id = session_id and status <> 'closed'))`,
      );
    },
  };
}
