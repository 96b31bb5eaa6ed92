/** Work in transit: if it is lost, people sign in again. */
export const sso = `
create table bridle.sso_sign_ins (
  hash text collate "C" primary key,
  tenant text collate "C" not null,
  sealed text not null,
  claimed_until timestamptz,
  expires_at timestamptz not null
);
create index on bridle.sso_sign_ins (tenant, expires_at);
create table bridle.sso_rights (
  tenant text collate "C" not null,
  actor text collate "C" not null,
  rights text,
  primary key (tenant, actor)
);
`;
