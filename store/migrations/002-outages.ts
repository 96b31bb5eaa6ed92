/** Work in transit: if it is lost, each waiting session tries once more. */
export const outages = `
create unlogged table bridle.outages (
  tenant text collate "C" not null,
  model text collate "C" not null,
  sessions text[] not null,
  probe_at timestamptz not null,
  primary key (tenant, model)
);
`;
