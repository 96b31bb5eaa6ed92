// The grades of production sessions, and the queue of turns that await one.

import type { Page } from '../../core/types/resources.ts';
import { type Database, type TenantScope, toPage } from '../../store/database.ts';
import { replayIdsFrom } from '../../store/replays.ts';
import type { Board, Grade, GradeQuery } from './schema/runs.ts';

export interface DueGrade {
  tenant: string;
  sessionId: string;
  seq: number;
}

/** After this, another process takes the turn over from one that died. */
const HOLD = '10 minutes';

/** This spans tenants. */
export function createGradeQueue(database: Database) {
  return {
    claim: (limit: number) =>
      database.query<DueGrade>(
        `with due as materialized (
           select session_id, seq from bridle.grade_queue where due_at <= now()
           order by due_at limit $1 for update skip locked
         )
         update bridle.grade_queue q set due_at = now() + interval '${HOLD}' from due
         where (q.session_id, q.seq) = (due.session_id, due.seq) returning tenant, q.session_id as "sessionId", q.seq`,
        [limit],
      ),

    /** Takes the turn off the queue, and stores its grade unless the session has been erased meanwhile. */
    settle: ({ tenant, sessionId, seq }: DueGrade, grade: Grade | undefined) =>
      database.query(
        `with taken as (delete from bridle.grade_queue where session_id = $2 and seq = $3),
         session as (
           select subject_id from bridle.sessions where tenant = $1 and id = $2 and summary->'erased' is null for share
         )
         insert into bridle.operational_memory (tenant, kind, id, subject_id, content)
         select $1, 'grade', $4, subject_id, $5 from session where $5::text is not null on conflict do nothing`,
        [tenant, sessionId, seq, `${grade?.at}/${seq}/${sessionId}`, grade && JSON.stringify(grade)],
      ),
  };
}

/** Newest first. */
export async function listGrades(
  scope: TenantScope,
  { limit, cursor, sessionId, only }: GradeQuery & { limit: number },
): Promise<Page<Grade>> {
  const rows = await scope.query<{ id: string; content: string }>(
    `select id, content from bridle.operational_memory
     where tenant = $1 and kind = 'grade' and ($2::text is null or id < $2)
       and ($3::text is null or split_part(id, '/', 3) = $3) and ($4::text is null or content::json->>'passed' = 'false')
     order by id desc limit $5`,
    [cursor && Buffer.from(cursor, 'hex').toString('latin1').replaceAll('\0', ''), sessionId, only, limit + 1],
  );
  return toPage(
    rows,
    limit,
    ({ id }) => Buffer.from(id).toString('hex'),
    ({ content }) => JSON.parse(content),
  );
}

/** For each bundle version, and under a null `bundle` for all sessions. */
export function countGrades(scope: TenantScope, since: string) {
  return scope.query<Board['production'] & { bundle: string | null }>(
    `select bundle, count(*)::integer as graded, count(*) filter (where grade->'passed' = 'true')::integer as passed,
       count(*) filter (where grade->'suppressedConflict' = 'true')::integer as "suppressedConflicts"
     from bridle.operational_memory, lateral (select content::jsonb as grade) parsed,
       jsonb_array_elements_text((grade->'bundles') || '[null]') bundle
     where tenant = $1 and kind = 'grade' and id >= $2 group by bundle`,
    [since],
  );
}

/** Each session counts once in a mode, by its latest run. */
const LATEST_REPLAYS = `(
  select distinct on (session, mode) id, mode, verdict, content
  from bridle.operational_memory, split_part(id, '_', 3) as session,
    json_to_record(content::json->'summary') as run (mode text collate "C", verdict text, "createdAt" text)
  where tenant = $1 and kind = 'replay' and id >= $3 and "createdAt" >= $2
  order by session, mode, id desc
) latest`;

export function countReplays(scope: TenantScope, since: string) {
  return scope.query<Board['replays'][number]>(
    `select mode, verdict, count(*)::integer as sessions from ${LATEST_REPLAYS}
     group by mode, verdict order by mode, verdict`,
    [since, replayIdsFrom(since)],
  );
}

/** Newest first. */
export async function listDiverged(scope: TenantScope, since: string, limit: number): Promise<Board['diverged']> {
  const rows = await scope.query<{ summary: Board['diverged'][number] }>(
    `select content::json->'summary' as summary from ${LATEST_REPLAYS}
     where verdict = 'diverged' order by id desc limit $4`,
    [since, replayIdsFrom(since), limit],
  );
  return rows.map(({ summary }) => summary);
}
