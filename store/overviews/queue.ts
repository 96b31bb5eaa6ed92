import type { z } from 'zod';
import type { Actor } from '../../core/types/identity.ts';
import { isBatchId } from '../../resources/batches.ts';
import {
  type BatchSummary,
  OVERVIEW_LIMITS,
  type QueuePage,
  type QueueRow,
  type queueQuery,
} from '../../resources/overviews.ts';
import { clip, inline } from '../../values/text.ts';
import type { TenantScope } from '../database.ts';
import { mayDecide, reviewerParameters, standsForBatch } from '../listings.ts';
import { IS_OPEN } from '../migrations/001-console.ts';
import { IS_FIRST_ROW } from '../migrations/002-batches.ts';
import type { ReviewItem } from '../projections.ts';
import { summariseBatches } from './batches.ts';

const FILTER = `tenant = $1 and ($2::text is null or kind = $2) and ($3::text is null or session_id = $3) and ${mayDecide(4)}`;

/** A batch is one item, which is open while any of its rows is. */
const MATCHING = {
  open: `${FILTER} and ${IS_OPEN} and ${standsForBatch(`${FILTER} and ${IS_OPEN}`)}`,
  done: `${FILTER} and not ${IS_OPEN} and ${IS_FIRST_ROW} and (batch_id is null or batch_id not in (
    select batch_id from bridle.review_items where tenant = $1 and batch_id is not null and ${IS_OPEN}
  ))`,
};

/** The cursor is an offset into the current list, so that a screen can read any part of it. */
export async function readQueue(
  scope: TenantScope,
  { state, kind, sessionId, cursor, limit, locate }: z.output<typeof queueQuery>,
  decidableBy?: Actor,
): Promise<QueuePage> {
  const start = Number(cursor ?? 0);
  const order = `order by position ${state === 'open' ? 'asc' : 'desc'}`;
  const matching = `from bridle.review_items where ${MATCHING[state]}`;
  const filter = [kind ?? null, sessionId ?? null, ...reviewerParameters(decidableBy)];
  const [rows, [counted], [located]] = await Promise.all([
    scope.query<ReviewItem>(`select kind, item ${matching} ${order} offset $7 limit $8`, [...filter, start, limit]),
    scope.query<{ total: number }>(
      `select count(*)::integer as total from (select ${matching} limit ${OVERVIEW_LIMITS.queueItems}) counted`,
      filter,
    ),
    locate === undefined
      ? []
      : scope.query<{ place: number }>(
          `select place::integer from (
             select id, batch_id, row_number() over (${order}) - 1 as place ${matching}
             ${order} limit ${OVERVIEW_LIMITS.queueItems}
           ) listed where $7 in (id, batch_id) limit 1`,
          [...filter, locate],
        ),
  ]);
  const total = counted?.total ?? 0;
  const batches = await summariseBatches(
    scope,
    rows.flatMap((row) => batchIdOf(row) ?? []),
  );
  const items = rows.map((row) => withBatch(rowOf(row), batches.get(batchIdOf(row) ?? '')));
  return { items, next: start + limit < total ? String(start + limit) : null, total, place: located?.place };
}

const batchIdOf = ({ kind, item }: ReviewItem) => (kind === 'proposal' ? item.batchId : undefined);

function withBatch(row: QueueRow, batch?: BatchSummary): QueueRow {
  if (!batch || batch.size === 1) return row;
  return { ...row, id: batch.id, kind: 'batch', status: batch.status, createdAt: batch.createdAt, batch };
}

export async function readQueueItem(
  scope: TenantScope,
  id: string,
): Promise<ReviewItem | { kind: 'batch'; item: BatchSummary } | undefined> {
  if (isBatchId(id)) {
    const item = (await summariseBatches(scope, [id])).get(id);
    return item && { kind: 'batch', item };
  }
  const [row] = await scope.query<ReviewItem>(
    'select kind, item from bridle.review_items where tenant = $1 and id = $2',
    [id],
  );
  return row;
}

function rowOf(entry: ReviewItem): QueueRow {
  const { id, sessionId, status, createdAt } = entry.item;
  const { excerpt, ...rest } = particularsOf(entry);
  const none = { tool: null, expiresAt: null };
  const short = clip(excerpt, OVERVIEW_LIMITS.excerptChars);
  return { id, kind: entry.kind, sessionId, status, createdAt, ...none, ...rest, excerpt: short };
}

function particularsOf({ kind, item }: ReviewItem) {
  if (kind === 'escalation')
    return { reason: item.reason, excerpt: item.detail, subjectId: item.subjectId ?? null, actor: item.takenBy };
  const by = item.approvals?.map(({ actor }) => actor) ?? [];
  const approvals = item.review && by.length > 0 ? { by, quorum: item.review.quorum } : undefined;
  if (kind === 'dead_letter')
    return {
      tool: item.tool ?? null,
      reason: item.reason,
      excerpt: item.undoes ? `Undo: ${item.detail}` : item.detail,
      subjectId: item.subjectId ?? null,
      actor: item.resolution?.actor ?? null,
      approvals,
    };
  return {
    tool: item.tool,
    reason: item.held?.reason ?? null,
    excerpt: inline(item.args),
    subjectId: item.subject?.id ?? null,
    actor: item.decision?.actor ?? null,
    expiresAt: item.expiresAt,
    outcomeUnknown: item.outcomeUnknown,
    approvals,
  };
}
