/** Work in transit: the part of a day's held spend that each caller outside any session's log has yet to settle. */
export const holds = `
create table bridle.holds (
  tenant text collate "C" not null,
  day date not null,
  party text collate "C" not null,
  holder uuid not null,
  usd numeric not null,
  tokens bigint not null,
  until timestamptz,
  primary key (tenant, day, party, holder)
);
`;
