// A run is a session, found by its request key. All that is read here outlasts the erasure of its text.
import type { Page, SessionSummary } from '../../../core/types/resources.ts';
import { type TenantScope, toPage } from '../../../store/database.ts';
import { type RunOutcome, stall } from '../events.ts';
import type { ScheduledRun } from '../schema.ts';

/** No two of a tenant's sessions have the same key, which is what gives a firing only one. Keys sort by time. */
export const runKey = (name: string, scheduledFor: string) => `schedule:${name}:${scheduledFor}`;

const endOf = (session: string) => `
  select at, codes->>'outcome' as outcome, codes->>'cause' as cause from bridle.events
  where tenant = $1 and session_id = ${session} and type = 'schedule.run_ended' order by seq desc limit 1`;

export async function outcomeOf(scope: TenantScope, sessionId: string): Promise<RunOutcome | null> {
  const [end] = await scope.query<{ outcome: RunOutcome }>(endOf('$2'), [sessionId]);
  return end?.outcome ?? null;
}

interface Row {
  id: string;
  key: string;
  status: SessionSummary['status'];
  at: Date | null;
  outcome: RunOutcome | null;
  cause: string | null;
}

/** Newest first. */
export async function listRuns(
  scope: TenantScope,
  name: string,
  { limit, cursor = '~' }: { limit: number; cursor?: string },
): Promise<Page<ScheduledRun>> {
  const prefix = runKey(name, '');
  const rows = await scope.query<Row>(
    `select * from (
       select id, request_key as key, status from bridle.sessions
       where tenant = $1 and request_key > $2 and request_key < $3 order by request_key desc limit $4
     ) s left join lateral (${endOf('s.id')}) ended on true order by key desc`,
    [prefix, prefix + cursor, limit + 1],
  );
  const timeOf = ({ key }: Row) => key.slice(prefix.length);
  return toPage(rows, limit, timeOf, (row) => ({
    scheduledFor: timeOf(row),
    sessionId: row.id,
    state: row.outcome ?? row.status,
    cause: row.cause,
    isFailing: row.outcome ? row.outcome !== 'succeeded' : row.status in stall.enum,
    endedAt: row.at?.toISOString() ?? null,
  }));
}
