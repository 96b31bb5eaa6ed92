// The times at which the database was put back to a backup. What happened after the backup is in no log.
import type { SessionRef } from '../core/types/identity.ts';
import { type Database, scopeTo } from './database.ts';
import { addVersion, INSTALLATION } from './knowledge.ts';

export interface Restore {
  at: number;
  /** The last event that the session had by then. 0 if it did not exist. */
  seq: number;
}

export function createRestores(database: Database) {
  return {
    add: () => addVersion(scopeTo(database, INSTALLATION), 'installation', 'restored', new Date().toISOString()),

    async of({ tenant, id }: SessionRef): Promise<Restore[]> {
      const rows = await database.query<{ at: string; seq: number }>(
        `select content #>> '{}' as at, (
           select coalesce(max(seq), 0) from bridle.events
           where tenant = $1 and session_id = $2 and at <= (content #>> '{}')::timestamptz
         ) as seq from bridle.knowledge where tenant = $3 and domain = 'installation' and key = 'restored'`,
        [tenant, id, INSTALLATION],
      );
      return rows.map(({ at, seq }) => ({ at: Date.parse(at), seq }));
    },
  };
}
