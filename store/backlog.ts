// What is open in the whole installation. This spans tenants, and reads only rows that are open.
import type { SessionStatus } from '../core/loop.ts';
import type { Database } from './database.ts';
import { IS_OPEN } from './migrations/001-console.ts';

/** Counting stops here, so that its cost is bounded. */
const MAX_COUNT = 100_000;

const OPEN_STATUSES: SessionStatus[] = [
  'running',
  'waiting',
  'awaiting_approval',
  'awaiting_input',
  'needs_review',
  'idle',
  'suspended',
];

interface Waiting {
  count: number;
  /** The age of the oldest. */
  seconds: number;
}

export interface Backlog {
  sessions: { status: SessionStatus; count: number }[];
  reviews: ({ kind: string; status: string } & Waiting)[];
  outbox: Waiting[];
}

/** Each status is spelled out, so that the planner knows which are rare enough for the index. */
const SESSIONS = OPEN_STATUSES.map(
  (status) => `select '${status}' as status, count(*)::integer from (
    select from bridle.sessions where tenant = any($1) and status = '${status}' limit ${MAX_COUNT}
  ) counted`,
).join(' union all ');

const REVIEWS = `
  select kind, status, sum(count)::integer as count, max(extract(epoch from now() - (
    select (item ->> 'createdAt')::timestamptz from bridle.review_items oldest
    where (oldest.tenant, oldest.kind, oldest.position) = (queue.tenant, queue.kind, queue.position)
  )))::float8 as seconds
  from (
    select tenant, kind, status, count(*) - count(batch_id) + count(distinct batch_id) as count, min(position) as position
    from bridle.review_items where tenant = any($1) and ${IS_OPEN} group by tenant, kind, status
  ) queue group by kind, status`;

const OUTBOX = `
  select count(*)::integer, coalesce(extract(epoch from now() - min((
    select at from bridle.events e where (e.session_id, e.seq) = (notice.session_id, notice.seq)
  ))), 0)::float8 as seconds
  from (select session_id, seq from bridle.outbox limit ${MAX_COUNT}) notice`;

/** One query at a time, so that it takes one connection from the steps. */
export async function readBacklog(database: Database, tenants: string[]): Promise<Backlog> {
  return {
    sessions: await database.query(SESSIONS, [tenants]),
    reviews: await database.query(REVIEWS, [tenants]),
    outbox: await database.query(OUTBOX),
  };
}
