/** Of a row of review_items. A query must spell it as the indexes do. */
export const IS_OPEN = "status in ('pending', 'awaiting_confirmation', 'open', 'taken')";

export const consoleTables = `
-- One-time links and browsers' cookies, each standing for some keys.
create table bridle.sign_ins (
  hash text collate "C" primary key,
  tenant text collate "C" not null,
  kind text not null,
  key_ids jsonb not null,
  expires_at timestamptz not null
);
create index on bridle.sign_ins (tenant, expires_at);

create index on bridle.review_items (tenant, position) include (kind) where ${IS_OPEN};
create index on bridle.review_items (tenant, position) include (kind) where not ${IS_OPEN};
`;
