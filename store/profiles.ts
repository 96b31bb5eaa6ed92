// What is kept of an actor besides their keys and their memories.
import { ACTOR_LIMITS, type ActorProfile } from '../resources/actors.ts';
import type { MemoryErasure } from '../resources/memory.ts';
import type { TenantScope } from './database.ts';

type Rows = { profile: Partial<ActorProfile> }[];

const profileIn = ([row]: Rows): ActorProfile => ({
  managerId: null,
  preferences: {},
  careerTracking: {},
  ...row?.profile,
});

export async function readProfile(scope: TenantScope, actorId: string): Promise<ActorProfile> {
  return profileIn(
    await scope.query(
      "select content::jsonb as profile from bridle.operational_memory where tenant = $1 and kind = 'profile' and id = $2",
      [actorId],
    ),
  );
}

/** Replaces the fields that are given, and no other, whoever else is writing. */
export async function changeProfile(scope: TenantScope, actorId: string, change: Partial<ActorProfile>) {
  return profileIn(
    await scope.query(
      `insert into bridle.operational_memory as stored (tenant, kind, id, content) values ($1, 'profile', $2, $3)
       on conflict (tenant, kind, id) do update set content = (stored.content::jsonb || excluded.content::jsonb)::text
       returning content::jsonb as profile`,
      [actorId, JSON.stringify(change)],
    ),
  );
}

export async function lastSessionIds(scope: TenantScope, actorId: string): Promise<string[]> {
  const rows = await scope.query<{ session_id: string }>(
    `select session_id from bridle.actor_sessions where tenant = $1 and actor_id = $2
     order by closed_at desc, session_id desc limit $3`,
    [actorId, ACTOR_LIMITS.sessionIds],
  );
  return rows.map(({ session_id }) => session_id);
}

/** Revoked and expired keys count. */
export async function hasHadKey(scope: TenantScope, actorId: string): Promise<boolean> {
  return (await scope.query('select 1 from bridle.actors where tenant = $1 and id = $2 limit 1', [actorId])).length > 0;
}

/**
 * Deletes the session ids of an actor or a subject, noting that a rebuild must not list them again, and an actor's
 * profile. Gives the number of profiles.
 */
export async function eraseProfile(scope: TenantScope, { actorId, subjectId }: MemoryErasure): Promise<number> {
  const rows = await scope.query(
    `with sessions as (
       delete from bridle.actor_sessions where tenant = $1 and (actor_id = $2 or subject_id = $3) returning session_id
     ), noted as (
       insert into bridle.operational_memory (tenant, kind, id, content) select $1, 'unlisted', session_id, '' from sessions
       on conflict do nothing
     )
     delete from bridle.operational_memory where tenant = $1 and kind = 'profile' and id = $2 returning 1`,
    [actorId, subjectId],
  );
  return rows.length;
}
