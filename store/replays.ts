// Replay runs. They quote a session, so they are kept where they can be erased with it.
import { encodeTime } from 'ulid';
import type { SessionEvent } from '../core/events/index.ts';
import type { Page } from '../core/types/resources.ts';
import type { Replay, ReplayQuery, ReplaySummary } from '../resources/replays.ts';
import { BridleError } from '../values/errors.ts';
import { type TenantScope, toPage } from './database.ts';

export interface ReplayRun extends Replay {
  /** The run's events are the first `events` of the session, which are not stored again, and then these. */
  newEvents: SessionEvent[];
}

type Request = { key: string; digest: string };

/** `unique` sorts by time. The session is in the id so that an index can find its runs. */
export const replayId = (unique: string, sessionId: string) => `replay_${unique}_${sessionId}`;

/** Sorts before the id of every run that began at this time or later. */
export const replayIdsFrom = (time: string) => `replay_${encodeTime(Date.parse(time))}`;

/** Refuses a run that may quote what was erased while it ran. */
export async function saveReplay(scope: TenantScope, { diff, newEvents, ...summary }: ReplayRun, request?: Request) {
  const detail = diff.length + newEvents.length > 0 ? JSON.stringify({ diff, newEvents }) : null;
  const saved = await scope.query(
    `with session as (
       select subject_id from bridle.sessions
       where tenant = $1 and id = $2 and coalesce((summary->'erased'->>'seq')::integer, 0) <= $3 for share
     )
     insert into bridle.operational_memory (tenant, kind, id, subject_id, content)
     select $1, kind, $4, subject_id, content
     from session, (values ('replay', $5::text), ('replay_detail', $6::text)) as part (kind, content)
     where content is not null returning kind`,
    [summary.sessionId, summary.recordedEvents, summary.id, JSON.stringify({ summary, request }), detail],
  );
  if (saved.length === 0) throw new BridleError('erased', `Session ${summary.sessionId} was erased during the replay`);
}

export async function readReplay(scope: TenantScope, id: string): Promise<ReplayRun> {
  const [run, detail] = await scope.query<{ content: string }>(
    `select content from bridle.operational_memory
     where tenant = $1 and kind in ('replay', 'replay_detail') and id = $2 order by kind`,
    [id],
  );
  if (!run) throw new BridleError('not_found', `There is no replay ${id}`);
  return { ...JSON.parse(run.content).summary, ...(detail ? JSON.parse(detail.content) : { diff: [], newEvents: [] }) };
}

/** The run that a request with this key has made of the session. */
export async function replayRequestedBy(scope: TenantScope, sessionId: string, { key }: Request) {
  const [row] = await scope.query<{ id: string; digest: string }>(
    `select id, content::json->'request'->>'digest' as digest from bridle.operational_memory
     where tenant = $1 and kind = 'replay' and split_part(id, '_', 3) = $2 and strpos(content, $3) > 0
     order by id limit 1`,
    [sessionId, `"key":"${key}"`],
  );
  return row;
}

/** Newest first. */
export async function listReplays(
  scope: TenantScope,
  { limit, cursor, sessionId, mode, verdict }: ReplayQuery & { limit: number },
): Promise<Page<ReplaySummary>> {
  const rows = await scope.query<{ summary: ReplaySummary }>(
    `select content::json->'summary' as summary from bridle.operational_memory
     where tenant = $1 and kind = 'replay' and ($2::text is null or id < $2)
       and ($3::text is null or split_part(id, '_', 3) = $3)
       and ($4::text is null or strpos(content, '"mode":"' || $4 || '"') > 0)
       and ($5::text is null or strpos(content, '"verdict":"' || $5 || '"') > 0)
     order by id desc limit $6`,
    [cursor, sessionId, mode, verdict, limit + 1],
  );
  return toPage(
    rows,
    limit,
    ({ summary }) => summary.id,
    ({ summary }) => summary,
  );
}
