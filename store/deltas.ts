import { errorFields, type Logger } from '../core/logger.ts';
import type { SessionRef } from '../core/types/identity.ts';
import { cleanText } from '../values/text.ts';
import { batched } from './batched.ts';
import { CHANNEL, type Changes } from './changes.ts';
import type { Database } from './database.ts';

/** Text is stored at once, unless the attempt began or last stored some within this time. */
const BATCH_MS = 30;

export interface DraftWriter {
  write(text: string): void;
  /** Removes what was written. Call it once the attempt's outcome is committed. */
  discard(): void;
}

export interface Delta {
  attempt: number;
  start: number;
  text: string;
}

type OfDraft = SessionRef & { draft: string };

/** Each is one statement for all the sessions that ask at once, in any tenant. */
function statementsIn(database: Database) {
  const given = `json_to_recordset($1::text::json)
    as given (tenant text, id text, draft text, attempt bigint, start integer, text text)`;
  return {
    add: batched<OfDraft & Delta, unknown>((deltas) =>
      database.query(
        `with added as (insert into bridle.deltas select * from ${given} on conflict do nothing)
         select pg_notify('${CHANNEL}', string_agg(id || ':0', ' ')) from ${given}`,
        [deltas],
      ),
    ),
    // Earlier attempts are removed too: a worker that died left its own behind.
    remove: batched<SessionRef & Pick<Delta, 'attempt'>, unknown>((attempts) =>
      database.query(
        `delete from bridle.deltas stored using ${given}
         where stored.tenant = given.tenant and session_id = id and stored.attempt <= given.attempt`,
        [attempts],
      ),
    ),
    read: batched<OfDraft & Omit<Delta, 'text'>, { deltas: Delta[] | null }>((known) =>
      database.query(
        `select (
           select json_agg(json_build_object('attempt', attempt, 'start', start, 'text', text) order by start)
           from bridle.deltas
           where tenant = known.tenant and session_id = known.id and draft = known.draft and attempt = latest
             and start >= case when latest = known.attempt then known.start else 0 end
         ) as deltas
         from rows from (
           json_to_recordset($1::text::json) as (tenant text, id text, draft text, attempt bigint, start integer)
         ) with ordinality as known, lateral (
           select max(attempt) as latest from bridle.deltas where session_id = known.id and draft = known.draft
         ) attempts
         order by ordinality`,
        [known],
      ),
    ),
  };
}

/** The text of replies while they are being written. Losing it loses nothing: the finished reply is an event. */
export function createDeltas(database: Database, changes: Changes, logger: Logger) {
  const warn = (error: unknown) => logger.warn(errorFields(error), 'Could not store streamed text');
  const listeners = new Map<string, (draft: string, delta: Delta) => void>();
  const { add, remove, read } = statementsIn(database);

  return {
    open(session: SessionRef, draft: string): DraftWriter {
      const attempt = Date.now();
      let flushedAt = performance.now();
      let unsent = '';
      let start = 0;
      let timer: NodeJS.Timeout | undefined;
      let writes: Promise<unknown> | undefined;

      const listener = listeners.get(session.id);
      listener?.(draft, { attempt, start, text: '' });

      function flush(): void {
        timer = undefined;
        flushedAt = performance.now();
        // Half of a surrogate pair waits for its other half.
        const whole = /[\ud800-\udbff]$/.test(unsent) ? unsent.length - 1 : unsent.length;
        if (whole === 0) return;
        const delta = { ...session, draft, attempt, start, text: cleanText(unsent.slice(0, whole)) };
        unsent = unsent.slice(whole);
        start += whole;
        writes = Promise.resolve(writes)
          .then(() => add(delta))
          .then(() => changes.announce(session.id, 0), warn);
      }

      return {
        write(text) {
          listener?.(draft, { attempt, start: start + unsent.length, text });
          unsent += text;
          timer ??= setTimeout(flush, Math.max(flushedAt + BATCH_MS - performance.now(), 0));
        },
        discard() {
          clearTimeout(timer);
          writes?.then(() => remove({ ...session, attempt })).catch(warn);
        },
      };
    },

    /**
     * Sends a session's one listener the drafts that this process writes, unbatched. A draft's first delta is empty.
     */
    overhear(sessionId: string, listener: (draft: string, delta: Delta) => void): () => void {
      listeners.set(sessionId, listener);
      return () => listeners.delete(sessionId);
    },

    /** The deltas of the draft's latest attempt: from `known.start` if that is the known attempt, else all. */
    async read(session: SessionRef, draft: string, known: Omit<Delta, 'text'>): Promise<Delta[]> {
      return (await read({ ...session, draft, ...known }))?.deltas ?? [];
    },

    /** Removes what attempts that died have left, in every tenant. No attempt may last more than a day. */
    async removeAbandoned(): Promise<void> {
      await database.query('delete from bridle.deltas where attempt < $1', [Date.now() - 86_400_000]);
    },
  };
}
