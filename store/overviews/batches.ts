import type { Proposal } from '../../core/types/resources.ts';
import { firstRowOf, tallyOf } from '../../resources/batches.ts';
import type { BatchSummary } from '../../resources/overviews.ts';
import type { TenantScope } from '../database.ts';

/** By id. An id that names none of the tenant's batches has no entry. */
export async function summariseBatches(scope: TenantScope, ids: string[]): Promise<Map<string, BatchSummary>> {
  if (ids.length === 0) return new Map();
  const rows = await scope.query<{ id: string; item: Proposal; counts: BatchSummary['counts'] }>(
    `select batch_id as id, item, (
       select json_object_agg(status, count) from (
         select status, count(*) from bridle.review_items where tenant = $1 and batch_id = first.batch_id group by status
       ) counted
     ) as counts
     from bridle.review_items first where tenant = $1 and id = any($2::text[]) and batch_id = any($3::text[])`,
    [ids.map(firstRowOf), ids],
  );
  return new Map(
    rows.map(({ id, item: { sessionId, tool, createdAt }, counts }) => [
      id,
      { id, sessionId, tool, ...tallyOf(counts), createdAt },
    ]),
  );
}
