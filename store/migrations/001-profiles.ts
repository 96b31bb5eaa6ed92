export const profiles = `
-- The staff sessions that have closed. Unlike a row of sessions, one of these can be erased.
create table bridle.actor_sessions (
  tenant text collate "C" not null,
  actor_id text collate "C" not null,
  closed_at timestamptz not null,
  session_id text collate "C" not null,
  subject_id text,
  primary key (tenant, actor_id, closed_at, session_id)
);
create index on bridle.actor_sessions (tenant, subject_id) where subject_id is not null;
`;
