export const spend = `
-- Each day's spend on models, of a tenant (the empty party) and of each subject. It includes what is held.
create table bridle.spend (
  tenant text collate "C" not null,
  day date not null,
  party text collate "C" not null,
  usd numeric not null,
  tokens bigint not null,
  steps bigint not null,
  time_ms bigint not null,
  held_usd numeric not null,
  held_tokens bigint not null,
  held_until timestamptz,
  primary key (tenant, day, party)
) with (fillfactor = 30);

create type bridle.spend_move as (
  day date, party text, usd numeric, tokens bigint, steps bigint, time_ms bigint,
  held_usd numeric, held_tokens bigint, held_until timestamptz,
  max_usd numeric, max_tokens numeric, max_steps numeric, max_time_ms numeric
);

-- Take it before any other lock, and in the order of tenants.
create function bridle.lock_spend(tenant text) returns void language sql
return pg_advisory_xact_lock(hashtextextended('spend/' || tenant, 0));

create function bridle.overspends(of_tenant text, moves jsonb) returns boolean language plpgsql as $function$
begin
  perform from jsonb_populate_recordset(null::bridle.spend_move, moves) m
  left join lateral (
    select * from bridle.spend where tenant = of_tenant and day = m.day and party = m.party limit 1
  ) s on true
  where coalesce(s.usd, 0) + m.usd > m.max_usd or coalesce(s.tokens, 0) + m.tokens > m.max_tokens
    or coalesce(s.steps, 0) + m.steps > m.max_steps or coalesce(s.time_ms, 0) + m.time_ms > m.max_time_ms;
  return found;
end $function$;

create function bridle.add_spend(of_tenant text, moves jsonb) returns void language plpgsql as $function$
begin
  insert into bridle.spend as s
  select of_tenant, day, party, usd, tokens, steps, time_ms, held_usd, held_tokens, held_until
  from jsonb_populate_recordset(null::bridle.spend_move, moves)
  on conflict (tenant, day, party) do update set
    usd = s.usd + excluded.usd, tokens = s.tokens + excluded.tokens, steps = s.steps + excluded.steps,
    time_ms = s.time_ms + excluded.time_ms, held_usd = s.held_usd + excluded.held_usd,
    held_tokens = s.held_tokens + excluded.held_tokens,
    held_until = greatest(s.held_until, excluded.held_until);
end $function$;

-- For spend that no session's commit carries.
create function bridle.move_spend(of_tenant text, moves jsonb) returns boolean language plpgsql as $function$
begin
  perform bridle.lock_spend(of_tenant);
  if bridle.overspends(of_tenant, moves) then return false; end if;
  perform bridle.add_spend(of_tenant, moves);
  return true;
end $function$;
`;
