import type { z } from 'zod';
import type { Page } from '../../../core/types/resources.ts';
import type { BatchSummary } from '../../../resources/overviews.ts';
import { type TenantScope, toPage } from '../../../store/database.ts';
import { IS_OPEN } from '../../../store/migrations/001-console.ts';
import { summariseBatches } from '../../../store/overviews/batches.ts';
import type { batchQuery } from './schema.ts';

/** Oldest first. One that has a single row is listed as a proposal, and not here. */
export async function listBatches(
  scope: TenantScope,
  { limit, cursor = '0', state, sessionId }: z.output<typeof batchQuery>,
): Promise<Page<BatchSummary>> {
  const rows = await scope.query<{ id: string; cursor: string }>(
    `select batch_id as id, min(position)::text as cursor from bridle.review_items
     where tenant = $1 and batch_id is not null and ($2::text is null or session_id = $2)
       and ($3::text is null or ($3 = 'open') = (batch_id in (
         select batch_id from bridle.review_items where tenant = $1 and batch_id is not null and ${IS_OPEN}
       )))
     group by batch_id having count(*) > 1 and min(position) > $4::text::bigint order by min(position) limit $5`,
    [sessionId ?? null, state ?? null, cursor, limit + 1],
  );
  const { items: ids, next } = toPage(
    rows,
    limit,
    (row) => row.cursor,
    (row) => row.id,
  );
  const summaries = await summariseBatches(scope, ids);
  return { items: ids.flatMap((id) => summaries.get(id) ?? []), next };
}
