// Jobs as requests write and read them. Each change is one statement.
import type { Actor } from '../../core/types/identity.ts';
import type { Page, Usage } from '../../core/types/resources.ts';
import { type TenantScope, toPage } from '../../store/database.ts';
import { readPool } from '../../store/spend.ts';
import { BridleError } from '../../values/errors.ts';
import type { RowMessage } from './messages.ts';
import { type Job, type RowState, rowState, type Shared } from './schema.ts';
import type { Standing } from './standing.ts';

export interface Terms {
  actor: Actor;
  shared: Shared;
}

export interface Work {
  name: string;
  digest: string;
  terms: Terms;
  messages: RowMessage[];
}

/** SQL for the rows of the messages in `$2`. */
const MESSAGES = 'json_array_elements($2::text::json) with ordinality as given (message, number)';

/** SQL that stores the messages of the rows in `queued`. */
const KEEP_MESSAGES = `insert into bridle.operational_memory (tenant, kind, id, subject_id, content)
  select $1, 'unsent_message', job_id || '/' || number, message->'subject'->>'id', message::text
  from queued join ${MESSAGES} using (number) on conflict do nothing`;

export async function jobNamed(scope: TenantScope, name: string) {
  const [job] = await scope.query<{ id: string; digest: string }>(
    'select id, digest from bridle.jobs where tenant = $1 and name = $2',
    [name],
  );
  return job;
}

/** Does nothing if the name is taken. */
export async function addJob(scope: TenantScope, id: string, work: Work, concurrency: number): Promise<void> {
  const { name, digest, terms, messages } = work;
  await scope.query(
    `with job as (
       insert into bridle.jobs (tenant, id, name, digest, agent, created_by, concurrency, terms)
       values ($1, $3, $4, $5, $6, $7, $8, $9::text::json) on conflict do nothing returning id
     ), queued as (
       insert into bridle.job_rows (tenant, job_id, number)
       select $1, id, generate_series(1, $10::integer) from job returning job_id, number
     ) ${KEEP_MESSAGES}`,
    [
      ...[JSON.stringify(messages), id, name, digest, terms.shared.agent, terms.actor.id],
      ...[concurrency, JSON.stringify(terms), messages.length],
    ],
  );
}

/** Queues the failed and cancelled rows again, but never one that was erased. */
export async function requeue(scope: TenantScope, id: string, { terms, messages }: Work, withEffects: boolean) {
  await scope.query(
    `with queued as (
       update bridle.job_rows r
       set state = 'pending', attempt = attempt + (standing ? 'outcome')::integer, session_id = null, seq = 0, standing = '{}'
       where tenant = $1 and job_id = $3 and state in ('failed', 'cancelled')
         and ($4 or coalesce(standing->'effects', '[]') = '[]') and standing->>'outcome' is distinct from 'erased'
         and not exists (select from bridle.sessions where id = r.session_id and erased)
       returning job_id, number
     ), job as (
       update bridle.jobs set terms = $5::text::json, cancelled = false, finished_at = null, round = round + 1
       where tenant = $1 and id = $3 and exists (select from queued)
     ) ${KEEP_MESSAGES}`,
    [JSON.stringify(messages), id, withEffects, JSON.stringify(terms)],
  );
}

export async function setConcurrency(scope: TenantScope, id: string, concurrency: number): Promise<void> {
  await scope.query('update bridle.jobs set concurrency = $3 where tenant = $1 and id = $2', [id, concurrency]);
}

export async function markCancelled(scope: TenantScope, id: string): Promise<void> {
  await scope.query('update bridle.jobs set cancelled = true where tenant = $1 and id = $2 and finished_at is null', [
    id,
  ]);
}

interface StoredJob extends Pick<Job, 'id' | 'name' | 'agent' | 'createdBy' | 'concurrency' | 'exhausted'> {
  cancelled: boolean;
  createdAt: Date;
  finishedAt: Date | null;
  counts: Partial<Job['counts']>;
  isUnpriced: boolean;
}

const JOBS = `select id, name, agent, created_by as "createdBy", concurrency, cancelled,
    created_at as "createdAt", finished_at as "finishedAt", tally.*,
    (select standing->'exhausted' from bridle.job_rows where job_id = j.id and state = 'paused'
     order by number limit 1) as exhausted
  from bridle.jobs j, lateral (
    select json_object_agg(state, count) as counts, bool_or(unpriced) as "isUnpriced" from (
      select state, count(*), bool_or(standing @> '{"isUnpriced":true}') as unpriced
      from bridle.job_rows where job_id = j.id group by state
    ) by_state
  ) tally where tenant = $1`;

function statusOf({ pending, running, waiting, paused }: Job['counts'], isCancelled: boolean): Job['status'] {
  if (running > 0) return 'running';
  if (paused > 0) return 'paused';
  if (pending > 0) return 'running';
  if (waiting > 0) return 'waiting';
  return isCancelled ? 'cancelled' : 'finished';
}

async function viewOf(scope: TenantScope, { cancelled, isUnpriced, ...job }: StoredJob): Promise<Job> {
  const { caps, spent } = await readPool(scope, job.id);
  const counts = Object.fromEntries(rowState.options.map((state) => [state, job.counts[state] ?? 0])) as Job['counts'];
  return {
    ...job,
    status: statusOf(counts, cancelled),
    rows: Object.values(counts).reduce((sum, count) => sum + count),
    counts,
    budget: caps,
    spent: { usd: isUnpriced ? null : spent.usd, tokens: spent.tokens },
    createdAt: job.createdAt.toISOString(),
    finishedAt: job.finishedAt?.toISOString() ?? null,
  };
}

export async function getJob(scope: TenantScope, id: string): Promise<Job> {
  const [job] = await scope.query<StoredJob>(`${JOBS} and id = $2`, [id]);
  if (!job) throw new BridleError('not_found', `There is no job ${id}`);
  return viewOf(scope, job);
}

/** Newest first. */
export async function listJobs(
  scope: TenantScope,
  { limit, cursor }: { limit: number; cursor?: string },
): Promise<Page<Job>> {
  const jobs = await scope.query<StoredJob>(`${JOBS} and ($2::text is null or id < $2) order by id desc limit $3`, [
    cursor ?? null,
    limit + 1,
  ]);
  const { items, next } = toPage(
    jobs,
    limit,
    ({ id }) => id,
    (job) => viewOf(scope, job),
  );
  return { items: await Promise.all(items), next };
}

export interface StoredRow {
  row: number;
  state: RowState;
  attempt: number;
  sessionId: string | null;
  standing: Partial<Standing>;
  usage: Usage | null;
}

export async function listRows(
  scope: TenantScope,
  id: string,
  { limit, cursor = '0', state }: { limit: number; cursor?: string; state?: RowState },
): Promise<Page<StoredRow>> {
  const rows = await scope.query<StoredRow>(
    `select number as row, state, attempt, session_id as "sessionId", standing,
       (select summary->'usage' from bridle.sessions where id = r.session_id) as usage
     from bridle.job_rows r where tenant = $1 and job_id = $2 and number > $3 and ($4::text is null or state = $4)
     order by number limit $5`,
    [id, Number(cursor), state ?? null, limit + 1],
  );
  return toPage(
    rows,
    limit,
    ({ row }) => String(row),
    (row) => row,
  );
}
