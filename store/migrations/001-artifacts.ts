export const artifacts = `
-- An artifact's bytes are stored once for a tenant, for as long as anything holds them. They are base64, in parts
-- whose ids are "<hash>/<number>". Part 0 is written last. A hold's id is "<holder>/<hash>".
create index on bridle.operational_memory (tenant, split_part(id, '/', 2)) where kind = 'artifact_hold';

create function bridle.lock_artifacts(tenant text) returns void language sql
return pg_advisory_xact_lock(hashtextextended('artifacts/' || tenant, 0));

-- Stores the hold and, if one is given, a part. False if the holder is an erased session, or if no part is given and
-- the tenant has no whole artifact under that hash.
create function bridle.hold_artifact(owner text, holder text, subject text, digest text, hold text, part integer, base64 text)
returns boolean language plpgsql as $function$
begin
  perform bridle.lock_artifacts(owner);
  perform from bridle.sessions where id = holder and erased;
  if found then return false; end if;
  if base64 is null then
    perform from bridle.operational_memory where tenant = owner and kind = 'artifact' and id = digest || '/0';
    if not found then return false; end if;
  else
    insert into bridle.operational_memory (tenant, kind, id, content)
    values (owner, 'artifact', digest || '/' || part, base64) on conflict do nothing;
  end if;
  insert into bridle.operational_memory (tenant, kind, id, subject_id, content)
  values (owner, 'artifact_hold', holder || '/' || digest, subject, hold)
  on conflict (tenant, kind, id) do update set content = excluded.content;
  return true;
end $function$;

-- Deletes these holds, and the bytes that nothing else holds.
create function bridle.release_artifacts(owner text, holds text[]) returns void language plpgsql as $function$
declare
  digest text collate "C";
begin
  perform bridle.lock_artifacts(owner);
  delete from bridle.operational_memory where tenant = owner and kind = 'artifact_hold' and id = any(holds);
  for digest in select split_part(unnest(holds), '/', 2) loop
    perform from bridle.operational_memory
    where tenant = owner and kind = 'artifact_hold' and split_part(id, '/', 2) = digest;
    continue when found;
    delete from bridle.operational_memory
    where tenant = owner and kind = 'artifact' and id > digest || '/' and id < digest || '0';
  end loop;
end $function$;
`;
