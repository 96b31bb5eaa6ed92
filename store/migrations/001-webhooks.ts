export const webhooks = `
-- Events that an endpoint has yet to accept. "endpoint" is a digest, because a URL may hold a secret.
create table bridle.webhook_deliveries (
  id text collate "C" primary key,
  position bigint generated always as identity,
  tenant text collate "C" not null,
  endpoint text collate "C" not null,
  origin text not null,
  session_id text collate "C" not null,
  seq integer not null,
  type text not null,
  attempts integer not null default 0,
  last_error text,
  created_at timestamptz not null default now(),
  -- Null once it has failed for good.
  due_at timestamptz default now()
);
create index on bridle.webhook_deliveries (tenant, endpoint, due_at, position) where due_at is not null;
create index on bridle.webhook_deliveries (tenant, position);
`;
