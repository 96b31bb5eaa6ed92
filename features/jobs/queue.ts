// Jobs as the runner moves them on. Any number of processes may run these statements at once, with no lock.
import type { Database, TenantScope } from '../../store/database.ts';
import type { RowMessage } from './messages.ts';
import type { Standing } from './standing.ts';
import type { Terms } from './store.ts';

export interface OpenJob {
  tenant: string;
  id: string;
  round: number;
  cancelled: boolean;
  terms: Terms;
}

export interface Attempt {
  number: number;
  attempt: number;
}

const STARTED = "('running', 'waiting', 'paused')";

/** This spans tenants. */
export function openJobs(database: Database, id?: string): Promise<OpenJob[]> {
  return database.query<OpenJob>(
    `select tenant, id, round, cancelled, terms from bridle.jobs
     where finished_at is null and ($1::text is null or id = $1) order by id`,
    [id ?? null],
  );
}

/** The rows whose state may be out of date, of those with these sessions or else of all. */
export function staleRows(scope: TenantScope, jobId: string, sessionIds: string[] | null) {
  const which = sessionIds
    ? "r.session_id = any($3::text[]) and s.seq > r.seq and (s.status <> 'running' or r.state <> 'running')"
    : `(s.seq > r.seq or r.standing @> '{"hasChildren":true}')`;
  return scope.query<Attempt & { sessionId: string }>(
    `select number, attempt, session_id as "sessionId" from bridle.job_rows r,
       lateral (select seq, status from bridle.sessions where id = r.session_id limit 1) s
     where tenant = $1 and job_id = $2 and state in ${STARTED} and ${which}`,
    sessionIds ? [jobId, sessionIds] : [jobId],
  );
}

/** A row that has ended, or that another process has seen at a later event, stays as it is. An erased one keeps its effects. */
export async function recordStanding(
  scope: TenantScope,
  jobId: string,
  { number, attempt }: Attempt,
  { seq, standing: { state, ...rest } }: { seq: number; standing: Standing },
): Promise<void> {
  await scope.query(
    `update bridle.job_rows set seq = $5, state = $6,
       standing = jsonb_strip_nulls(jsonb_build_object('effects', standing->'effects')) || $7::text::jsonb
     where tenant = $1 and job_id = $2 and number = $3 and attempt = $4 and seq <= $5 and state in ${STARTED}`,
    [jobId, number, attempt, seq, state, JSON.stringify(rest)],
  );
}

/**
 * Gives the free places to the first pending rows. Processes that do so at once choose the same rows, so together they
 * keep the bound.
 */
export async function claimRows(scope: TenantScope, jobId: string): Promise<void> {
  await scope.query(
    `update bridle.job_rows set state = 'running'
     where tenant = $1 and job_id = $2 and state = 'pending' and number = any(array(
       select number from bridle.job_rows where job_id = $2 and state = 'pending' order by number limit (
         select case when cancelled or exists (select from bridle.job_rows where job_id = $2 and state = 'paused') then 0
           else greatest(concurrency - (select count(*) from bridle.job_rows where job_id = $2 and state = 'running'), 0) end
         from bridle.jobs where id = $2
       )
     ))`,
    [jobId],
  );
}

/** The rows that have a place and no session. A message is null if it has been erased. */
export function unopenedRows(scope: TenantScope, jobId: string) {
  return scope.query<Attempt & { message: RowMessage | null }>(
    `select number, attempt, (
       select content::json from bridle.operational_memory
       where tenant = $1 and kind = 'unsent_message' and id = r.job_id || '/' || r.number
     ) as message
     from bridle.job_rows r where tenant = $1 and job_id = $2 and state = 'running' and session_id is null order by number`,
    [jobId],
  );
}

/** SQL that deletes the messages of the rows in `sent`. */
const DROP_MESSAGES = `delete from bridle.operational_memory
  where tenant = $1 and kind = 'unsent_message' and id = any(array(select job_id || '/' || number from sent))`;

/** Gives the row its session, which has the message now, or says why it gets none. */
export async function recordOpening(scope: TenantScope, jobId: string, row: Attempt, opened: string | Standing) {
  const [sessionId, { state, ...rest }] = typeof opened === 'string' ? [opened, { state: 'running' }] : [null, opened];
  await scope.query(
    `with sent as (
       update bridle.job_rows set session_id = $5, state = $6, standing = $7::text::jsonb
       where tenant = $1 and job_id = $2 and number = $3 and attempt = $4 and state = 'running' and session_id is null
       returning job_id, number
     ) ${DROP_MESSAGES}`,
    [jobId, row.number, row.attempt, sessionId, state, JSON.stringify(rest)],
  );
}

/** If the job is cancelled, ends its pending rows and gives the sessions of those that have started. */
export async function cancelRows(scope: TenantScope, jobId: string): Promise<string[]> {
  const rows = await scope.query<{ id: string }>(
    `with job as (select id from bridle.jobs where tenant = $1 and id = $2 and cancelled), sent as (
       update bridle.job_rows set state = 'cancelled' where job_id = (select id from job) and state = 'pending'
       returning job_id, number
     ), dropped as (${DROP_MESSAGES})
     select session_id as id from bridle.job_rows
     where job_id = (select id from job) and state in ${STARTED} and session_id is not null`,
    [jobId],
  );
  return rows.map(({ id }) => id);
}

export async function finishIfOver(scope: TenantScope, { id, round }: OpenJob): Promise<void> {
  await scope.query(
    `update bridle.jobs set finished_at = now(), terms = null
     where tenant = $1 and id = $2 and round = $3 and finished_at is null and not exists (
       select from bridle.job_rows where job_id = $2 and state in ('pending', 'running', 'waiting', 'paused')
     )`,
    [id, round],
  );
}
