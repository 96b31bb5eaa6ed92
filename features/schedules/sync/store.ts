import type { Database, TenantScope } from '../../../store/database.ts';
import type { ScheduleRef } from '../options.ts';
import type { Pause } from '../schema.ts';

/** A worker that has not been heard of for this long is taken to be gone. */
const LEASE = "interval '45 seconds'";

/**
 * One worker's part in choosing whose config holds. That is the newest among those of running workers. A worker that
 * joins others with the same config is no newer than they are, so a restart during a deploy changes nothing.
 */
export function candidacy(database: Database, process: string, digest: string) {
  const running = `from bridle.schedule_configs where seen_at > now() - ${LEASE}`;
  return {
    renew: () =>
      database.query(
        `with forgotten as (delete from bridle.schedule_configs where seen_at < now() - interval '1 day' and process <> $1)
         insert into bridle.schedule_configs (process, digest, since)
         values ($1, $2, coalesce((select min(since) ${running} and digest = $2), now()))
         on conflict (process) do update set seen_at = now()`,
        [process, digest],
      ),
    async holds(): Promise<boolean> {
      const [newest] = await database.query<{ digest: string }>(
        `select digest ${running} order by since desc, digest limit 1`,
      );
      return newest?.digest === digest;
    },
    withdraw: () => database.query('delete from bridle.schedule_configs where process = $1', [process]),
  };
}

export interface Known {
  pause: Pause | null;
  missed: number;
  missedAfter: Date;
}

/** Those that Temporal has, or may have. This spans tenants. */
export function createdSchedules(database: Database) {
  return database.query<ScheduleRef & { digest: string; isStale: boolean }>(
    `select tenant, name, digest, checked_at < now() - interval '1 minute' as "isStale"
     from bridle.schedules where digest is not null`,
  );
}

/** Comes before any change in Temporal, so that a crash leaves no schedule there that is unknown here. */
export async function markInDoubt(scope: TenantScope, name: string): Promise<Known> {
  const [known] = await scope.query<Known>(
    `insert into bridle.schedules (tenant, name, digest) values ($1, $2, '')
     on conflict (tenant, name) do update set digest = '' returning pause, missed, missed_after as "missedAfter"`,
    [name],
  );
  return known as Known;
}

const jsonOf = (pause: Pause | null) => pause && JSON.stringify(pause);

export async function markChecked(
  scope: TenantScope,
  name: string,
  digest: string | null,
  known: Known,
): Promise<void> {
  await scope.query(
    `update bridle.schedules set digest = $3, checked_at = now(), pause = $4::text::json, missed = $5,
       missed_after = greatest(missed_after, $6::timestamptz)
     where tenant = $1 and name = $2`,
    [name, digest, jsonOf(known.pause), known.missed, known.missedAfter.toISOString()],
  );
}

export async function storePause(scope: TenantScope, name: string, pause: Pause | null): Promise<void> {
  await scope.query(
    `insert into bridle.schedules (tenant, name, pause) values ($1, $2, $3::text::json)
     on conflict (tenant, name) do update set pause = excluded.pause`,
    [name, jsonOf(pause)],
  );
}

export async function storedPause(scope: TenantScope, name: string): Promise<Pause | null> {
  const [row] = await scope.query<Pick<Known, 'pause'>>(
    'select pause from bridle.schedules where tenant = $1 and name = $2',
    [name],
  );
  return row?.pause ?? null;
}
