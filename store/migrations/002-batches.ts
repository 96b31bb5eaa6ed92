import { IS_OPEN } from './001-console.ts';

/** Of a row of review_items: it is in no batch, or its batch is named after it. A query must spell it as the index does. */
export const IS_FIRST_ROW = "(batch_id is null or batch_id = replace(id, 'proposal', 'batch'))";

export const batches = `
alter table bridle.review_items add column batch_id text collate "C" generated always as (item ->> 'batchId') stored;
create index on bridle.review_items (tenant, batch_id, position) where batch_id is not null;

drop index bridle.review_items_tenant_position_kind_idx, bridle.review_items_tenant_position_kind_idx1;
create index on bridle.review_items (tenant, position) include (kind, batch_id) where ${IS_OPEN};
create index on bridle.review_items (tenant, position) include (kind, batch_id) where not ${IS_OPEN} and ${IS_FIRST_ROW};
`;
