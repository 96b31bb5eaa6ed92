/** Where each proposal or batch is in Slack, and the events that its message has yet to show. Neither holds any text. */
export const slack = `
create table bridle.slack_messages (
  -- Of the proposal, or of its batch.
  id text collate "C" primary key,
  position bigint generated always as identity,
  tenant text collate "C" not null,
  session_id text collate "C" not null,
  -- These two are null until it is posted.
  channel text,
  ts text,
  -- A digest of what it shows.
  shown text,
  -- The last "overdue" that was announced in its thread.
  announced text,
  failures integer not null default 0,
  not_before timestamptz not null default now()
);
create index on bridle.slack_messages (session_id);

create table bridle.slack_changes (
  tenant text collate "C" not null,
  message_id text collate "C" not null,
  seq integer not null,
  primary key (tenant, message_id, seq)
);

create function bridle.erase_from_slack() returns trigger language plpgsql as $$
begin
  if new.summary->'erased' is not null then
    insert into bridle.slack_changes
    select tenant, id, new.seq from bridle.slack_messages where session_id = new.id on conflict do nothing;
  end if;
  return null;
end $$;

create trigger erase_from_slack after update on bridle.sessions
for each row when (old.status = 'closed') execute function bridle.erase_from_slack();
`;
