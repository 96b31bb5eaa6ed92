// Sign-ins that an identity provider vouches for. Each is encrypted under its browser's secret, of which only a hash is
// kept, so the database alone yields neither a sign-in nor the provider's tokens.
import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Actor } from '../core/types/identity.ts';
import { sha256 } from '../values/digest.ts';
import type { Json, JsonObject } from '../values/json.ts';
import { KEY_CACHE_MS } from './actors.ts';
import { type Database, scopeTo } from './database.ts';
import { type EncryptionKeys, openSecret, sealSecret } from './vault.ts';

export interface SsoSignIn {
  /** The name of its entry in the config's `oidc`. */
  provider: string;
  /** As the browser was told. */
  actor: Actor;
  /** As the provider last gave them. */
  claims: JsonObject;
  idToken: string;
  refreshToken?: string;
  /** When the provider must be asked again. Null if it never is. */
  recheckAt: number | null;
  expiresAt: number;
  /** Why the provider vouches for it no longer. */
  endedBecause?: string;
}

/** Asks the provider, and saves what it learns. */
export type Recheck = (signIn: SsoSignIn, save: (changed: SsoSignIn) => Promise<void>) => Promise<void>;

/** Longer than a recheck can take. It runs out only if its process has died. */
const CLAIM = '30 seconds';
const LOOK_AGAIN_MS = 100;

const keyOf = (secret: string): EncryptionKeys => [createHmac('sha256', secret).update('seal').digest()];
const seal = (secret: string, signIn: SsoSignIn) => sealSecret(keyOf(secret), 'sign-in', signIn as unknown as Json);
const open = async (secret: string, sealed: string) =>
  (await openSecret(keyOf(secret), 'sign-in', sealed)) as unknown as SsoSignIn;

const isDue = ({ recheckAt, expiresAt }: SsoSignIn) =>
  recheckAt !== null && recheckAt <= Date.now() && Date.now() < expiresAt;

export function createSsoSignIns(database: Database) {
  /** One process rechecks and the others wait, as a provider takes a refresh token that is used twice for stolen. */
  async function readChecked(secret: string, recheck: Recheck): Promise<SsoSignIn | undefined> {
    const hash = sha256(secret);
    const [row] = await database.query<{ sealed: string }>('select sealed from bridle.sso_sign_ins where hash = $1', [
      hash,
    ]);
    let signIn = row && (await open(secret, row.sealed));
    if (!row || !signIn || !isDue(signIn)) return signIn;

    const claimed = await database.query(
      `update bridle.sso_sign_ins set claimed_until = now() + interval '${CLAIM}'
       where hash = $1 and sealed = $2 and (claimed_until is null or claimed_until < now()) returning 1`,
      [hash, row.sealed],
    );
    if (claimed.length === 0) return sleep(LOOK_AGAIN_MS).then(() => readChecked(secret, recheck));
    try {
      await recheck(signIn, async (changed) => {
        const sealed = await seal(secret, changed);
        await database.query('update bridle.sso_sign_ins set sealed = $2 where hash = $1', [hash, sealed]);
        signIn = changed;
      });
      return signIn;
    } finally {
      await database.query('update bridle.sso_sign_ins set claimed_until = null where hash = $1', [hash]);
    }
  }

  const recent = new LRUCache<string, { signIn?: SsoSignIn }, { secret: string; recheck: Recheck }>({
    max: 10_000,
    ttl: KEY_CACHE_MS,
    ignoreFetchAbort: true,
    fetchMethod: async (_hash, _stale, { context }) => ({ signIn: await readChecked(context.secret, context.recheck) }),
  });

  return {
    /** Also clears the tenant's expired sign-ins away. */
    async add(secret: string, signIn: SsoSignIn): Promise<void> {
      await scopeTo(database, signIn.actor.tenant).query(
        `with cleared as (
           delete from bridle.sso_sign_ins where hash in (
             select hash from bridle.sso_sign_ins where tenant = $1 and expires_at < now() for update skip locked
           )
         )
         insert into bridle.sso_sign_ins (tenant, hash, sealed, expires_at) values ($1, $2, $3, $4)`,
        [sha256(secret), await seal(secret, signIn), new Date(signIn.expiresAt)],
      );
    },

    /** Keeps the provider's latest word on a person. Null says that it vouches for them no longer. */
    async noteRights({ tenant, id }: Actor, rights: Actor | null): Promise<void> {
      await scopeTo(database, tenant).query(
        `insert into bridle.sso_rights (tenant, actor, rights) values ($1, $2, $3)
         on conflict (tenant, actor) do update set rights = excluded.rights`,
        [id, rights && JSON.stringify(rights)],
      );
    },

    /** Undefined for somebody who has never signed in. */
    async lastRights(tenant: string, id: string): Promise<Actor | null | undefined> {
      const [row] = await scopeTo(database, tenant).query<{ rights: string | null }>(
        'select rights from bridle.sso_rights where tenant = $1 and actor = $2',
        [id],
      );
      return row && JSON.parse(row.rights ?? 'null');
    },

    /** Has it rechecked first, if that is due. It may have expired or ended. */
    read: async (secret: string, recheck: Recheck) =>
      (await recent.fetch(sha256(secret), { context: { secret, recheck } }))?.signIn,

    async remove(secret: string): Promise<SsoSignIn | undefined> {
      const [row] = await database.query<{ sealed: string }>(
        'delete from bridle.sso_sign_ins where hash = $1 returning sealed',
        [sha256(secret)],
      );
      recent.set(sha256(secret), {});
      return row && open(secret, row.sealed);
    },
  };
}
