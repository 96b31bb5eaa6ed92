export const audit = `
create index on bridle.operational_memory (tenant, split_part(id, '_', 3), id) where kind = 'replay';
create index on bridle.ledger (tenant, split_part(id, '_', 2));

-- Whether every body is gone.
alter table bridle.sessions add column erased boolean not null default false;
create index on bridle.sessions (audience, id) where status = 'closed' and not erased;

-- Appends a tombstone to a closed session that is still at "after", and deletes the bodies that it names together with
-- everything that quotes the session. No projection can be derived from such a session again, so the rows that must
-- outlast it are kept as its remains.
create function bridle.erase_bodies(owner text, session text, "after" integer, tombstone json, changes json)
returns boolean language plpgsql as $function$
declare
  whole boolean := json_typeof(tombstone->'codes'->'seqs') = 'null';
  head integer := tombstone->>'seq';
  first_id text collate "C" := session || '/';
  last_id text collate "C" := session || '0';
  share json;
begin
  perform bridle.lock_spend(owner);
  update bridle.sessions
  set seq = head, summary = changes->'summary', subject_id = changes->'summary'->>'subjectId', erased = whole,
    -- An MCP client's key is a hash over the subject's id, and a correspondent's over their number.
    request_key = case when whole and request_key ~ '^(mcp|sms):' then null else request_key end
  where tenant = owner and id = session and seq = "after" and status = 'closed';
  if not found then return false; end if;
  insert into bridle.events (tenant, session_id, seq, at, version, type, source, codes, hash, signature)
  select owner, session, seq, at, version, type, source, codes, hash, signature
  from json_populate_record(null::bridle.events, tombstone);

  delete from bridle.skill_outcomes where tenant = owner and session_id = session;
  if whole then
    delete from bridle.operational_memory
    where tenant = owner and kind in ('body', 'history') and id > first_id and id < last_id;
    perform bridle.lock_artifacts(owner);
    perform bridle.release_artifacts(owner, array(
      select id from bridle.operational_memory
      where tenant = owner and kind = 'artifact_hold' and id > first_id and id < last_id
    ));
    delete from bridle.actor_sessions
    where tenant = owner and actor_id = changes->'summary'->>'actor' and session_id = session;
  else
    delete from bridle.operational_memory where tenant = owner and kind = 'body'
      and id = any(array(select first_id || json_array_elements_text(tombstone->'codes'->'seqs')));
  end if;
  delete from bridle.operational_memory where tenant = owner and kind in ('replay', 'replay_detail') and id = any(array(
    select id from bridle.operational_memory where tenant = owner and kind = 'replay' and split_part(id, '_', 3) = session
  ));
  delete from bridle.operational_memory
  where tenant = owner and kind in ('grade', 'eval_trial') and split_part(id, '/', 3) = session;
  delete from bridle.knowledge where tenant = owner and domain = 'document' and key = changes->>'documentKey';
  delete from bridle.review_items where session_id = session;
  delete from bridle.webhook_deliveries where tenant = owner and session_id = session;
  delete from bridle.sms_outbox where tenant = owner and session_id = session;
  delete from bridle.customer_tokens where tenant = owner and session_id = session;
  delete from bridle.deltas where tenant = owner and session_id = session;

  delete from bridle.operational_memory where tenant = owner and kind = 'remains' and id = session
  returning content::json->'spend' into share;
  share := coalesce(share, changes->'spend');
  -- What is counted under a digest of the subject's id goes. What binds others too, such as a refunded order, stays.
  delete from bridle.ledger where tenant = owner and split_part(id, '_', 2) = session
    and key in (select json_array_elements_text(changes->'subject'->'ledgerKeys'));
  update bridle.spend s
  set usd = s.usd - m.usd, tokens = s.tokens - m.tokens, steps = s.steps - m.steps, time_ms = s.time_ms - m.time_ms
  from json_populate_recordset(null::bridle.spend_move, share) m
  where s.tenant = owner and s.day = m.day and s.party = changes->'subject'->>'party';
  delete from bridle.spend s using json_populate_recordset(null::bridle.spend_move, share) m
  where s.tenant = owner and s.day = m.day and s.party = changes->'subject'->>'party' and s.steps <= 0;

  insert into bridle.operational_memory (tenant, kind, id, content)
  select owner, 'remains', session, json_build_object(
    'sessions', array(select s from bridle.sessions s where id = session),
    'spend', share,
    'ledger', array(select l from bridle.ledger l where tenant = owner and split_part(id, '_', 2) = session),
    'actor_sessions', array(
      select a from bridle.actor_sessions a
      where tenant = owner and actor_id = changes->'summary'->>'actor' and session_id = session
    )
  );
  perform pg_notify('bridle', session || ':' || head);
  return true;
end $function$;
`;
