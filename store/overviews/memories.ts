import type { TenantScope } from '../database.ts';
import { IS_LISTED } from '../migrations/001-memory.ts';

/** For each of the two sorts of scope. */
const MAX_SCOPES = 100;

interface Search {
  actorId: string;
  seesEveryScope: boolean;
  /** In lower case. */
  words: string[];
}

/**
 * The scopes of the memories that this actor can list. There is one for each customer, so of those that belong to a
 * person, the ones that hold most of the words come first, and then the newest. The index has only a digest of each
 * scope's key, so one memory of each is read.
 */
export function searchableScopes(scope: TenantScope, { actorId, seesEveryScope, words }: Search) {
  const listed = `bridle.memory_index indexed where tenant = $1 and status = 'active' and ${IS_LISTED}`;
  const isCommon = '(in_space or subject_id is null and actor_id is null)';
  return scope.query<{ key: string }>(
    `select content::json->'scope'->>'key' as key
     from (
       (select min(id) as id from ${listed} and ${isCommon} and (in_space or $3)
        group by scope order by bool_or(in_space) desc, count(*) desc limit ${MAX_SCOPES})
       union all
       (select min(id) from (
          select id, scope, position, (
            select count(*) from unnest($4::text[]) word, (
              select lower(concat(text, ' ', tasks)) as said
              from bridle.operational_memory, json_to_record(content::json) as memory (text text, tasks text)
              where tenant = $1 and kind = 'memory' and id = indexed.id offset 0
            ) stored where strpos(said, word) > 0
          ) as found
          from ${listed} and not ${isCommon} and (actor_id = $2 or $3)
        ) personal group by scope order by max(found) desc, max(position) desc limit ${MAX_SCOPES})
     ) first join bridle.operational_memory using (id)
     where tenant = $1 and kind = 'memory'`,
    [actorId, seesEveryScope, words],
  );
}
