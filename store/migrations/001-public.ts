/** All that the public process's role may use. It has no right to any table. */
export const PUBLIC_FUNCTIONS = ['public_read', 'public_find', 'public_admit', 'public_settle', 'public_prune']
  .map((name) => `bridle.${name}`)
  .join(', ');

const AS_OWNER = 'security definer set search_path = pg_catalog, pg_temp';

export const publicCatalog = `
-- A minute or an hour starts with the first call after the last one has run out.
create table bridle.public_keys (
  id text collate "C" primary key,
  key_hash text not null unique,
  developer text not null,
  plan text not null,
  calls_per_month integer not null,
  calls_per_minute integer not null,
  documents_per_hour integer not null,
  status text not null default 'active',
  suspended_for text,
  created_at timestamptz not null default now(),
  minute_ends timestamptz not null default 'epoch',
  minute_calls integer not null default 0,
  hour_ends timestamptz not null default 'epoch',
  hour_documents integer not null default 0,
  hour_probes integer not null default 0
);

create table bridle.public_usage (
  key_id text collate "C" not null references bridle.public_keys,
  month text collate "C" not null,
  tool text collate "C" not null,
  calls integer not null,
  primary key (key_id, month, tool)
);

create table bridle.public_calls (
  id bigint generated always as identity primary key,
  at timestamptz not null default now(),
  key_id text collate "C" not null references bridle.public_keys,
  tool text not null,
  args text not null,
  outcome text not null,
  documents text[] not null default '{}'
);
create index on bridle.public_calls (at);
create index on bridle.public_calls (key_id, id);

-- The documents that a key was shown, and the probes that it made, in its current hour.
create table bridle.public_seen (
  key_id text collate "C" not null references bridle.public_keys,
  item text collate "C" not null,
  primary key (key_id, item)
);

create function bridle.public_read(refs jsonb, whole boolean) returns setof jsonb language sql stable ${AS_OWNER}
as $function$ select bridle.read_documents('', '{public}', refs, whole) $function$;

create function bridle.public_find(filter jsonb) returns setof jsonb language sql stable ${AS_OWNER}
as $function$ select bridle.find_documents('', '{public}', filter) $function$;

-- Decides on a call, audits it, and meters it if it is admitted. The lock on the key orders all processes.
create function bridle.public_admit(hash text, called text, given text, metered_as text)
returns table (call_id text, verdict text, retry_after integer) language plpgsql ${AS_OWNER} as $function$
declare
  k bridle.public_keys;
  this_month text := to_char(now() at time zone 'UTC', 'YYYY-MM');
  free_at timestamptz;
begin
  select * into k from bridle.public_keys where key_hash = hash for no key update;
  if not found then return; end if;
  if k.minute_ends <= now() then
    k.minute_ends := now() + interval '1 minute';
    k.minute_calls := 0;
  end if;
  if k.status <> 'active' then
    verdict := k.status;
  elsif k.calls_per_month <= (select sum(calls) from bridle.public_usage where key_id = k.id and month = this_month) then
    verdict := 'quota_exceeded';
    free_at := (date_trunc('month', now() at time zone 'UTC') + interval '1 month') at time zone 'UTC';
  elsif k.calls_per_minute <= k.minute_calls then
    verdict := 'rate_limited';
    free_at := k.minute_ends;
  else
    verdict := 'admitted';
    update bridle.public_keys set minute_ends = k.minute_ends, minute_calls = k.minute_calls + 1 where id = k.id;
    insert into bridle.public_usage as used values (k.id, this_month, metered_as, 1)
    on conflict (key_id, month, tool) do update set calls = used.calls + 1;
  end if;
  retry_after := ceil(extract(epoch from free_at - now()));
  insert into bridle.public_calls (key_id, tool, args, outcome)
  values (k.id, called, case verdict when 'admitted' then given else '' end, verdict) returning id::text into call_id;
  return next;
end $function$;

-- Records how an admitted call ended, and gives the key's status after it.
create function bridle.public_settle(call_id bigint, ended text, shown text[], probe text)
returns text language plpgsql ${AS_OWNER} as $function$
declare
  k bridle.public_keys;
  added integer;
begin
  select * into strict k from bridle.public_keys
  where id = (select key_id from bridle.public_calls where id = call_id and outcome = 'admitted') for no key update;
  if k.hour_ends <= now() then
    delete from bridle.public_seen where key_id = k.id;
    k.hour_ends := now() + interval '1 hour';
    k.hour_documents := 0;
    k.hour_probes := 0;
  end if;
  insert into bridle.public_seen select k.id, unnest(shown) on conflict do nothing;
  get diagnostics added = row_count;
  k.hour_documents := k.hour_documents + added;
  insert into bridle.public_seen select k.id, probe where probe is not null on conflict do nothing;
  k.hour_probes := k.hour_probes + found::integer;
  if k.status = 'active' and (k.hour_documents > k.documents_per_hour or k.hour_probes > 50) then
    k.status := 'suspended';
    k.suspended_for := case when k.hour_documents > k.documents_per_hour then 'scraping' else 'enumeration' end;
  end if;
  update bridle.public_keys set status = k.status, suspended_for = k.suspended_for,
    hour_ends = k.hour_ends, hour_documents = k.hour_documents, hour_probes = k.hour_probes
  where id = k.id;
  update bridle.public_calls set outcome = case k.status when 'active' then ended else k.status end, documents = shown
  where id = call_id;
  return k.status;
end $function$;

create function bridle.public_prune() returns void language sql ${AS_OWNER} as $function$
  delete from bridle.public_calls where at < now() - interval '60 days';
  delete from bridle.public_seen where key_id in (
    select id from bridle.public_keys where hour_ends <= now() for no key update skip locked
  );
$function$;

revoke execute on function ${PUBLIC_FUNCTIONS} from public;
`;
