import type { SessionRef } from '../core/types/identity.ts';
import { type Database, scopeTo } from './database.ts';

/** An attempt that takes its worker down records nothing in the log, so it is counted here before it starts. */
export function createUnendedAttempts(database: Database) {
  return {
    /** Counts the attempt only if no earlier one of the step is unended, and says whether it did. */
    async beginFirst({ tenant, id }: SessionRef, step: string): Promise<boolean> {
      const rows = await scopeTo(database, tenant).query(
        `with abandoned as (
           delete from bridle.unended_attempts where tenant = $1 and session_id <> $2 and at < now() - interval '2 days'
         )
         insert into bridle.unended_attempts (tenant, session_id, step) values ($1, $2, $3)
         on conflict do nothing returning begun`,
        [id, step],
      );
      return rows.length > 0;
    },

    /** Gives the number of the step's earlier attempts that began and never ended. */
    async begin({ tenant, id }: SessionRef, step: string): Promise<number> {
      const [row] = await scopeTo(database, tenant).query<{ begun: number }>(
        `insert into bridle.unended_attempts as kept (tenant, session_id, step) values ($1, $2, $3)
         on conflict (tenant, session_id, step) do update set begun = kept.begun + 1, at = now() returning begun`,
        [id, step],
      );
      return (row?.begun ?? 1) - 1;
    },

    async end({ tenant, id }: SessionRef, step: string): Promise<void> {
      await scopeTo(database, tenant).query(
        'delete from bridle.unended_attempts where tenant = $1 and session_id = $2 and step = $3',
        [id, step],
      );
    },
  };
}
