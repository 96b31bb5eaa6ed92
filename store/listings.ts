import type { DeadLetter, Page, Proposal, SessionSummary } from '../core/resources.ts';
import { type TenantScope, toPage } from './database.ts';

interface Paging {
  limit: number;
  cursor?: string;
}

/** Newest first. */
export async function listSessions(
  scope: TenantScope,
  { limit, cursor, status, agent, subjectId }: Paging & { status?: string; agent?: string; subjectId?: string },
): Promise<Page<SessionSummary>> {
  const rows = await scope.query<{ summary: SessionSummary }>(
    `select summary from bridle.sessions
     where tenant = $1 and ($2::text is null or id < $2) and ($3::text is null or status = $3)
       and ($4::text is null or agent = $4) and ($5::text is null or subject_id = $5)
     order by id desc limit $6`,
    [cursor ?? null, status ?? null, agent ?? null, subjectId ?? null, limit + 1],
  );
  return toPage(
    rows,
    limit,
    ({ summary }) => summary.id,
    ({ summary }) => summary,
  );
}

export async function sessionWithRequestKey(scope: TenantScope, requestKey: string): Promise<string | undefined> {
  const [row] = await scope.query<{ id: string }>(
    'select id from bridle.sessions where tenant = $1 and request_key = $2',
    [requestKey],
  );
  return row?.id;
}

export interface ReviewItems {
  proposal: Proposal;
  dead_letter: DeadLetter;
}

/** Oldest first, as a queue is worked. */
export async function listReviewItems<Kind extends keyof ReviewItems>(
  scope: TenantScope,
  kind: Kind,
  { limit, cursor = '0', status, sessionId }: Paging & { status?: string; sessionId?: string },
): Promise<Page<ReviewItems[Kind]>> {
  const rows = await scope.query<{ cursor: string; item: ReviewItems[Kind] }>(
    `select position::text as cursor, item from bridle.review_items
     where tenant = $1 and kind = $2 and position > $3::text::bigint
       and ($4::text is null or status = $4) and ($5::text is null or session_id = $5)
     order by position limit $6`,
    [kind, cursor, status ?? null, sessionId ?? null, limit + 1],
  );
  return toPage(
    rows,
    limit,
    (row) => row.cursor,
    (row) => row.item,
  );
}

export async function getReviewItem<Kind extends keyof ReviewItems>(scope: TenantScope, kind: Kind, id: string) {
  const [row] = await scope.query<{ item: ReviewItems[Kind] }>(
    'select item from bridle.review_items where tenant = $1 and kind = $2 and id = $3',
    [kind, id],
  );
  return row?.item;
}
