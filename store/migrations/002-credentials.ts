/** Users' credentials, encrypted. They go when their session closes. */
export const credentials = `
create table bridle.credentials (
  tenant text collate "C" not null,
  session_id text collate "C" not null,
  name text collate "C" not null,
  sealed text not null,
  expires_at timestamptz,
  stored_at timestamptz not null default now(),
  primary key (session_id, name)
);

create function bridle.forget_credentials() returns trigger language plpgsql as $$
begin
  delete from bridle.credentials where session_id = new.id;
  return null;
end $$;

create trigger forget_credentials after update on bridle.sessions
for each row when (new.status = 'closed') execute function bridle.forget_credentials();
`;
