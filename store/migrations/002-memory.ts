/**
 * Retracts what release 0.1.0 learned and no session may be shown now. An admin can still read each, and bring it back
 * by correcting it. The content is edited as text, because erasure finds a memory's session by its exact spelling.
 */
export const unsafeMemories = `
with learned as materialized (
  select indexed.tenant, indexed.id, indexed.kind, indexed.status, indexed.subject_id, indexed.actor_id,
    stored.content::json as memory, first.version->>'text' as first_text,
    opened.codes, opening.content::json->>'metadata' as metadata
  from bridle.memory_index indexed
  join bridle.operational_memory stored on (stored.tenant, stored.kind, stored.id) = (indexed.tenant, 'memory', indexed.id)
  left join bridle.operational_memory oldest
    on (oldest.tenant, oldest.kind, oldest.id) = (indexed.tenant, 'memory_version', indexed.id || '/000000000')
  cross join lateral (select coalesce(oldest.content, stored.content)::json as version) first
  left join bridle.events opened on opened.session_id = first.version->'source'->>'sessionId' and opened.seq = 1
  left join bridle.operational_memory opening
    on (opening.tenant, opening.kind, opening.id) = (indexed.tenant, 'body', opened.session_id || '/1')
  where not indexed.in_space and indexed.kind <> 'schema'
), procedures as (
  select tenant, id, memory->>'rejected' as rejected,
    array[codes->>'agent', codes->>'audience', codes->>'workRole', first_text] as lesson
  from learned where kind = 'procedure'
), unsafe as (
  -- An end user's words in the scope of the key that they came through, and friction that quotes a tool or a reply.
  select tenant, id, null as rejected from learned
  where status = 'active' and kind <> 'procedure' and starts_with(memory->'scope'->>'key', 'private:') and (
    subject_id is null and (metadata is distinct from '{}' or starts_with(codes->>'actor', 'webhook:'))
    or kind = 'friction' and memory->'source'->>'type' in ('tool', 'harness')
  )
  union all
  -- The copies of a procedure that a person has corrected or retracted.
  select copy.tenant, copy.id, min(changed.rejected) from procedures copy join procedures changed using (tenant, lesson)
  where copy.rejected is null and changed.rejected is not null group by copy.tenant, copy.id
), marked as (
  update bridle.memory_index indexed
  set status = 'retracted', provides = null, depends_on = null, synced_with = '', changed = pg_current_xact_id()
  from unsafe where (indexed.tenant, indexed.id) = (unsafe.tenant, unsafe.id)
)
update bridle.operational_memory stored
set content = regexp_replace(
  content, '"status":"(active|retracted)"', '"status":"retracted"' || coalesce(',"rejected":' || rejected, '')
)
from unsafe where (stored.tenant, stored.kind, stored.id) = (unsafe.tenant, 'memory', unsafe.id);
`;
