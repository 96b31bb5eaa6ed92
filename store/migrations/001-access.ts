export const access = `
-- One row for each key, with whom it acts as. A revoked key keeps its row, so that it cannot be granted again.
create table bridle.actors (
  tenant text collate "C" not null,
  key_id text collate "C" not null,
  position bigint generated always as identity,
  key_hash text collate "C" not null unique,
  id text collate "C" not null,
  role text not null,
  expertise jsonb not null,
  work_role text,
  created_at timestamptz not null default now(),
  created_by text,
  expires_at timestamptz,
  revoked_at timestamptz,
  revoked_by text,
  primary key (tenant, key_id)
);

create table bridle.customer_tokens (
  hash text collate "C" primary key,
  tenant text collate "C" not null,
  session_id text collate "C" not null,
  key_id text collate "C",
  expires_at timestamptz not null
);
create index on bridle.customer_tokens (tenant, expires_at);
`;
