export const schedules = `
-- The config of each running worker. "since" is when the first of those that have this config started.
create table bridle.schedule_configs (
  process text collate "C" primary key,
  digest text not null,
  since timestamptz not null,
  seen_at timestamptz not null default now()
);

-- What is known of each Temporal Schedule. A row outlasts its schedule, so that a pause does.
create table bridle.schedules (
  tenant text collate "C" not null,
  name text collate "C" not null,
  -- Of the definition that Temporal has. Empty if that is in doubt, and null if it has none.
  digest text,
  checked_at timestamptz not null default now(),
  pause json,
  -- How many firings Temporal had dropped when last asked. Any further one is later than "missed_after".
  missed integer not null default 0,
  missed_after timestamptz not null default now(),
  primary key (tenant, name)
);
`;
