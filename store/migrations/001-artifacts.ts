export const artifacts = `
-- An artifact's bytes are stored once for a tenant, as base64 under their hash, for as long as anything holds them.
-- A hold's id is "<holder>/<hash>".
create index on bridle.operational_memory (tenant, split_part(id, '/', 2)) where kind = 'artifact_hold';

create function bridle.lock_artifacts(tenant text) returns void language sql
return pg_advisory_xact_lock(hashtextextended('artifacts/' || tenant, 0));

-- False if the holder is an erased session, or if no bytes are given and the tenant has none under that hash.
create function bridle.hold_artifact(owner text, holder text, subject text, digest text, hold text, base64 text)
returns boolean language plpgsql as $function$
begin
  perform bridle.lock_artifacts(owner);
  perform from bridle.sessions where id = holder and erased;
  if found then return false; end if;
  perform from bridle.operational_memory where tenant = owner and kind = 'artifact' and id = digest;
  if not found then
    if base64 is null then return false; end if;
    insert into bridle.operational_memory (tenant, kind, id, content) values (owner, 'artifact', digest, base64);
  end if;
  insert into bridle.operational_memory (tenant, kind, id, subject_id, content)
  values (owner, 'artifact_hold', holder || '/' || digest, subject, hold)
  on conflict (tenant, kind, id) do update set content = excluded.content;
  return true;
end $function$;

-- Deletes these holds, and the bytes that nothing else holds.
create function bridle.release_artifacts(owner text, holds text[]) returns void language plpgsql as $function$
begin
  perform bridle.lock_artifacts(owner);
  delete from bridle.operational_memory where tenant = owner and kind = 'artifact_hold' and id = any(holds);
  delete from bridle.operational_memory a
  where tenant = owner and kind = 'artifact' and id = any(array(select split_part(h, '/', 2) from unnest(holds) h))
    and not exists (
      select from bridle.operational_memory h
      where h.tenant = owner and h.kind = 'artifact_hold' and split_part(h.id, '/', 2) = a.id
    );
end $function$;
`;
