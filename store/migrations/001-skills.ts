export const skills = `
-- How each turn went, once for every bundle that it loaded. "party" is a digest of the subject, or else the session.
create table bridle.skill_outcomes (
  tenant text collate "C" not null,
  skill text collate "C" not null,
  at timestamptz not null,
  session_id text collate "C" not null,
  seq integer not null,
  party text collate "C" not null,
  turn_id text collate "C" not null,
  outcome text not null,
  primary key (session_id, seq, skill)
);
create index on bridle.skill_outcomes (tenant, skill, at);
`;
