/** Jobs and how far their rows are. A row's text is an `unsent_message` in operational memory until its session has it. */
export const jobs = `
create table bridle.jobs (
  id text collate "C" primary key,
  tenant text collate "C" not null,
  name text collate "C" not null,
  digest text not null,
  agent text not null,
  created_by text not null,
  concurrency integer not null,
  cancelled boolean not null default false,
  -- Goes up with each retry, so that a process which saw no open row before one does not finish the job after it.
  round integer not null default 1,
  -- What each row's session is opened with. It is null once the job is finished.
  terms json,
  created_at timestamptz not null default now(),
  finished_at timestamptz,
  unique (tenant, name)
);
create index on bridle.jobs (tenant, id);
create index on bridle.jobs (id) where finished_at is null;

create table bridle.job_rows (
  tenant text collate "C" not null,
  job_id text collate "C" not null,
  number integer not null,
  attempt integer not null default 1,
  state text not null default 'pending',
  session_id text collate "C",
  -- The session's last event that "state" and "standing" take in.
  seq integer not null default 0,
  standing jsonb not null default '{}',
  primary key (job_id, number)
);
create index on bridle.job_rows (job_id, state, number);
create index on bridle.job_rows (session_id) where state in ('running', 'waiting', 'paused');
`;
