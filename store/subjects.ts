// What is held of one subject, besides memories.
import { partyOf } from '../core/types/budget.ts';
import type { JsonObject } from '../values/json.ts';
import type { TenantScope } from './database.ts';
import { INSTALLATION } from './knowledge.ts';

/** Oldest first. */
export async function sessionsOfSubject(scope: TenantScope, subjectId: string): Promise<string[]> {
  const rows = await scope.query<{ id: string }>(
    'select id from bridle.sessions where tenant = $1 and subject_id = $2 order by id',
    [subjectId],
  );
  return rows.map(({ id }) => id);
}

/** The keys of the documents whose `about` is exactly the subject's id. An aggregate's `about` names a metric. */
const ABOUT_SUBJECT = `array(
  select key from bridle.document_index where tenant = $1 and lower(about) = lower($2) and about = $2 and kind <> 'aggregate'
)`;

/** Every version of the documents about the subject, and of its sessions. */
export async function documentsOfSubject(scope: TenantScope, subjectId: string): Promise<JsonObject[]> {
  const rows = await scope.query<{ key: string; version: number; created_at: Date; content: JsonObject }>(
    `select key, version, created_at, content from bridle.knowledge
     where tenant = $1 and domain = 'document' and (subject_id = $2 or key = any(${ABOUT_SUBJECT})) order by key, version`,
    [subjectId],
  );
  return rows.map(({ key, version, created_at, content }) => ({
    key,
    version,
    writtenAt: created_at.toISOString(),
    ...content,
  }));
}

/** Deletes the documents about the subject, with their public editions, and says how many there were. */
export async function eraseDocumentsAbout(scope: TenantScope, subjectId: string): Promise<number> {
  const rows = await scope.query(
    `with own as (
       delete from bridle.knowledge where tenant = $1 and domain = 'document' and key = any(${ABOUT_SUBJECT})
       returning key, content->>'publicKey' as public_key
     ), editions as (
       delete from bridle.knowledge where tenant = $3 and domain = 'document' and key in (select public_key from own)
     )
     select distinct key from own`,
    [subjectId, INSTALLATION],
  );
  return rows.length;
}

const GRADES = "tenant = $1 and kind in ('grade', 'eval_trial') and subject_id = $2";

/** The grades of the subject's turns, and the trials of scenarios about it. */
export async function gradesOfSubject(scope: TenantScope, subjectId: string): Promise<JsonObject[]> {
  const rows = await scope.query<{ content: string }>(
    `select content from bridle.operational_memory where ${GRADES} order by kind, id`,
    [subjectId],
  );
  return rows.map(({ content }) => JSON.parse(content));
}

const UNSENT = "tenant = $1 and kind = 'unsent_message' and subject_id = $2";

/** The messages about the subject that wait for their session to be opened. */
export async function unsentOfSubject(scope: TenantScope, subjectId: string): Promise<JsonObject[]> {
  const rows = await scope.query<{ content: string }>(
    `select content from bridle.operational_memory where ${UNSENT} order by id`,
    [subjectId],
  );
  return rows.map(({ content }) => JSON.parse(content));
}

/**
 * Erases the subject's data that belongs to no session: unsent messages, trials of scenarios and events about it,
 * raises of its caps, which have a reason, and its share of what was spent outside sessions.
 */
export async function eraseLooseEnds(scope: TenantScope, subjectId: string): Promise<void> {
  await scope.query(
    `with grades as (delete from bridle.operational_memory where ${GRADES}),
     raised as (delete from bridle.raised_events where tenant = $1 and subject_id = $2),
     unsent as (delete from bridle.operational_memory where ${UNSENT}),
     charges as (
       update bridle.operational_memory set content = (
         select coalesce(jsonb_agg(move), '[]') from jsonb_array_elements(content::jsonb) move where move->>'party' <> $3
       ) where tenant = $1 and kind = 'charge' and strpos(content, $3) > 0
     ), spend as (delete from bridle.spend where tenant = $1 and party = $3 and steps <= 0)
     delete from bridle.knowledge where tenant = $1 and domain = 'budget' and split_part(key, '/', 2) = $3`,
    [subjectId, partyOf(subjectId)],
  );
}

/** The events of other sessions that quote one of the subject's memories, as one in a space is recalled for anyone. */
export function eventsQuoting(scope: TenantScope, subjectId: string) {
  return scope.query<{ sessionId: string; seq: number }>(
    `with shared as materialized (
       select array_agg('%' || id || '%') as ids from bridle.memory_index
       where tenant = $1 and subject_id = $2 and in_space and kind <> 'audit'
     )
     select split_part(id, '/', 1) as "sessionId", split_part(id, '/', 2)::integer as seq from bridle.operational_memory
     where (select ids is not null from shared) and tenant = $1 and kind = 'body' and subject_id is distinct from $2
       and content like any ((select ids from shared)::text[])
     order by 1, 2`,
    [subjectId],
  );
}
