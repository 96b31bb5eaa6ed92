import type { SessionRef } from '../core/types/identity.ts';
import type { WorkflowRun } from '../resources/bundle.ts';
import { type Database, scopeTo } from './database.ts';

/** The histories of closed workflow runs. A row's id is `<session>/<the highest seq that the run saw>/<run>`. */
export function createArchive(database: Database) {
  return {
    /** Those of these runs that are yet to be archived, in one tenant or in all. */
    missing: (runs: { id: string; runId: string }[], tenant?: string) =>
      database.query<SessionRef & { runId: string }>(
        `select s.tenant, s.id, run."runId"
         from json_to_recordset($1::text::json) as run (id text, "runId" text) join bridle.sessions s on s.id = run.id
         where not s.erased and ($2::text is null or s.tenant = $2) and not exists (
           select from bridle.operational_memory archived
           where archived.tenant = s.tenant and kind = 'history' and archived.id > s.id || '/' and archived.id < s.id || '0'
             and split_part(archived.id, '/', 3) = run."runId"
         )`,
        [JSON.stringify(runs), tenant],
      ),

    /** False if the run was archived, or its session erased, meanwhile. */
    async save({ tenant, id }: SessionRef, run: WorkflowRun, seq: number): Promise<boolean> {
      const saved = await scopeTo(database, tenant).query(
        `with session as (select from bridle.sessions where tenant = $1 and id = $2 and not erased for share)
         insert into bridle.operational_memory (tenant, kind, id, content) select $1, 'history', $3, $4 from session
         on conflict do nothing returning kind`,
        [id, `${id}/${seq}/${run.runId}`, JSON.stringify(run)],
      );
      return saved.length > 0;
    },

    async read({ tenant, id }: SessionRef): Promise<WorkflowRun[]> {
      const rows = await scopeTo(database, tenant).query<{ content: string }>(
        `select content from bridle.operational_memory
         where tenant = $1 and kind = 'history' and id > $2 || '/' and id < $2 || '0'`,
        [id],
      );
      return rows.map(({ content }) => JSON.parse(content));
    },
  };
}
