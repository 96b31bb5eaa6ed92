export const telephony = `
-- Events whose text has yet to go to a correspondent. The log says how far each has got.
create table bridle.sms_outbox (
  tenant text collate "C" not null,
  session_id text collate "C" not null,
  seq integer not null,
  due_at timestamptz not null default now(),
  primary key (session_id, seq)
);

-- How often something has been tried within an hour. "key" is a digest.
create table bridle.call_tries (
  tenant text collate "C" not null,
  key text collate "C" not null,
  tries integer not null default 1,
  since timestamptz not null default now(),
  primary key (tenant, key)
);
`;
