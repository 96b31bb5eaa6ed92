import type { Actor } from '../core/types/identity.ts';
import type { Page, Proposal, SessionSummary } from '../core/types/resources.ts';
import { canonical } from '../values/digest.ts';
import { BridleError } from '../values/errors.ts';
import { type TenantScope, toPage } from './database.ts';
import type { ReviewItems } from './projections.ts';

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

export async function summaryOfSession(scope: TenantScope, id: string): Promise<SessionSummary> {
  const [row] = await scope.query<{ summary: SessionSummary }>(
    'select summary from bridle.sessions where tenant = $1 and id = $2',
    [id],
  );
  if (!row) throw new BridleError('not_found', `There is no session ${id}`);
  return row.summary;
}

export async function countRunningSessions(scope: TenantScope): Promise<number> {
  const [row] = await scope.query<{ count: number }>(
    "select count(*)::integer as count from bridle.sessions where tenant = $1 and status = 'running'",
    [],
  );
  return row?.count ?? 0;
}

export async function sessionWithRequestKey(scope: TenantScope, requestKey: string): Promise<string | undefined> {
  const [row] = await scope.query<{ id: string }>(
    'select id from bridle.sessions where tenant = $1 and request_key = $2',
    [requestKey],
  );
  return row?.id;
}

export async function usedRequestKeys(scope: TenantScope, requestKeys: string[]): Promise<Set<string>> {
  if (requestKeys.length === 0) return new Set();
  const rows = await scope.query<{ request_key: string }>(
    'select request_key from bridle.sessions where tenant = $1 and request_key = any($2::text[])',
    [requestKeys],
  );
  return new Set(rows.map((row) => row.request_key));
}

/** Of the sessions whose request key starts with `prefix`, the one whose key sorts last. */
export async function lastSessionWithKeyPrefix(scope: TenantScope, prefix: string): Promise<string | undefined> {
  const [row] = await scope.query<{ id: string }>(
    `select id from bridle.sessions where tenant = $1 and request_key >= $2 and request_key < $2 || '~'
     order by request_key desc limit 1`,
    [prefix],
  );
  return row?.id;
}

/** SQL for whether a reviewer may decide a row. `reviewerParameters` are bound from `$first` on. */
export function mayDecide(first: number): string {
  const [id, role, expertise] = [first, first + 1, first + 2].map((place) => `$${place}::text`);
  // Each operator on `item` itself would parse all of it again.
  return `(${id} is null or exists (
    select from json_to_record(item) as proposal (review jsonb, "ledBy" jsonb, approvals jsonb)
    where review is null or ${role} in ('admin', review->>'role') and ${expertise}::jsonb @> (review->'expertise')
      and (not "ledBy" ? ${id} or (review->>'selfApproval')::boolean)
      and not approvals @> jsonb_build_array(jsonb_build_object('actor', ${id}))
  ))`;
}

/** With no reviewer, every row passes. */
export function reviewerParameters(reviewer?: Actor) {
  return [reviewer?.id ?? null, reviewer?.role ?? null, JSON.stringify(reviewer?.expertise ?? [])];
}

/** SQL that passes, of the rows of a batch that meet `conditions`, only the first. */
export const standsForBatch = (conditions: string) => `(batch_id is null or position in (
  select min(position) from bridle.review_items where batch_id is not null and ${conditions} group by batch_id
))`;

/** Oldest first, as a queue is worked. */
export async function listReviewItems<Kind extends keyof ReviewItems>(
  scope: TenantScope,
  kind: Kind,
  {
    limit,
    cursor = '0',
    status,
    sessionId,
    rows: which,
  }: Paging & { status?: string; sessionId?: string; rows?: string },
  decidableBy?: Actor,
): Promise<Page<ReviewItems[Kind]>> {
  const matching = `tenant = $1 and kind = $2
    and ($4::text is null or status = $4) and ($5::text is null or session_id = $5) and ${mayDecide(7)}`;
  const rows = await scope.query<{ cursor: string; item: ReviewItems[Kind] }>(
    `select position::text as cursor, item from bridle.review_items
     where ${matching} and position > $3::text::bigint and ${which === 'first' ? standsForBatch(matching) : 'true'}
     order by position limit $6`,
    [kind, cursor, status ?? null, sessionId ?? null, limit + 1, ...reviewerParameters(decidableBy)],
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

const SIMILAR_CANDIDATES = 200;
const SIMILAR_SHOWN = 5;

/** Of the tool's latest decided proposals, those that share the most with this one: its subject, and argument values. */
export async function similarProposals(scope: TenantScope, { id, tool, args, subject }: Proposal): Promise<Proposal[]> {
  const rows = await scope.query<{ item: Proposal }>(
    `select item from bridle.review_items
     where tenant = $1 and kind = 'proposal' and tool = $2 and status in ('approved', 'rejected', 'executed', 'failed')
       and id <> $3
     order by position desc limit ${SIMILAR_CANDIDATES}`,
    [tool, id],
  );
  const likeness = (other: Proposal) =>
    Object.keys(args).filter((name) => canonical(args[name]) === canonical(other.args[name])).length +
    Number(subject !== null && subject.id === other.subject?.id);
  return rows
    .map(({ item }) => ({ item, score: likeness(item) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, SIMILAR_SHOWN)
    .map(({ item }) => item);
}
