/** Work in transit: the last day's events for a whole tenant, and the calls that listen for one. */
export const waits = `
create table bridle.raised_events (
  tenant text collate "C" not null,
  id text collate "C" not null,
  name_hash text collate "C" not null,
  key_hash text collate "C",
  subject_id text collate "C",
  digest text not null,
  content text not null,
  raised_at timestamptz not null,
  primary key (tenant, id)
);
create index on bridle.raised_events (tenant, name_hash, key_hash, raised_at);

create table bridle.event_listeners (
  tenant text collate "C" not null,
  session_id text collate "C" not null,
  call_id text collate "C" not null,
  name_hash text collate "C" not null,
  key_hash text collate "C",
  primary key (session_id, call_id)
);
create index on bridle.event_listeners (tenant, name_hash, key_hash);

create function bridle.forget_waits() returns trigger language plpgsql as $$
begin
  delete from bridle.event_listeners where session_id = new.id;
  if new.summary->'erased' is not null then
    delete from bridle.raised_events where tenant = new.tenant and id in (
      select codes->>'eventId' from bridle.events
      where tenant = new.tenant and session_id = new.id and type = 'agent.event_received'
    );
  end if;
  return null;
end $$;

create trigger forget_waits after update on bridle.sessions
for each row when (new.status = 'closed') execute function bridle.forget_waits();
`;
