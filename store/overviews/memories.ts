import type { TenantScope } from '../database.ts';

const MAX_SCOPES = 100;

/**
 * The spaces, what was learned from this actor alone, and if `shared`, what an agent's sessions learn for each other.
 * The index has only a digest of each scope's key, so one memory of each is read.
 */
export function searchableScopes(scope: TenantScope, actorId: string, shared: boolean) {
  return scope.query<{ key: string }>(
    `select content::json->'scope'->>'key' as key
     from (
       select min(id) as id from bridle.memory_index
       where tenant = $1 and status = 'active'
         and (in_space or subject_id is null and (actor_id = $2 or $3 and actor_id is null))
       group by scope order by bool_or(in_space) desc, count(*) desc limit ${MAX_SCOPES}
     ) first join bridle.operational_memory using (id)
     where tenant = $1 and kind = 'memory'`,
    [actorId, shared],
  );
}
