import type { SessionRef } from '../core/identity.ts';
import { errorFields, type Logger } from '../core/logger.ts';
import { cleanText } from '../core/text.ts';
import { CHANNEL, type Changes } from './changes.ts';
import { type Database, scopeTo } from './database.ts';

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

/** The text of replies while they are being written. Losing it loses nothing: the finished reply is an event. */
export function createDeltas(database: Database, changes: Changes, logger: Logger) {
  const warn = (error: unknown) => logger.warn(errorFields(error), 'Could not store streamed text');
  const listeners = new Map<string, (draft: string, delta: Delta) => void>();

  return {
    open(session: SessionRef, draft: string): DraftWriter {
      const scope = scopeTo(database, session.tenant);
      const attempt = Date.now();
      let unsent = '';
      let start = 0;
      let timer: NodeJS.Timeout | undefined;
      let writes: Promise<unknown> | undefined;

      const listener = listeners.get(session.id);
      listener?.(draft, { attempt, start, text: '' });

      function flush(): void {
        timer = undefined;
        // Half of a surrogate pair waits for its other half.
        const whole = /[\ud800-\udbff]$/.test(unsent) ? unsent.length - 1 : unsent.length;
        if (whole === 0) return;
        const params = [session.id, draft, attempt, start, cleanText(unsent.slice(0, whole))];
        unsent = unsent.slice(whole);
        start += whole;
        writes = Promise.resolve(writes)
          .then(() =>
            scope.query(
              `with added as (insert into bridle.deltas values ($1, $2, $3, $4, $5, $6))
               select pg_notify('${CHANNEL}', $2 || ':0')`,
              params,
            ),
          )
          .then(() => changes.announce(session.id, 0), warn);
      }

      return {
        write(text) {
          listener?.(draft, { attempt, start: start + unsent.length, text });
          unsent += text;
          timer ??= setTimeout(flush, BATCH_MS);
        },
        discard() {
          clearTimeout(timer);
          // Earlier attempts are removed too: a worker that died left its own behind.
          const remove = 'delete from bridle.deltas where tenant = $1 and session_id = $2 and attempt <= $3';
          writes?.then(() => scope.query(remove, [session.id, attempt])).catch(warn);
        },
      };
    },

    /** Gives a session's one listener the drafts that this process writes, unbatched. Each opens with no text. */
    overhear(sessionId: string, listener: (draft: string, delta: Delta) => void): () => void {
      listeners.set(sessionId, listener);
      return () => listeners.delete(sessionId);
    },

    /** The deltas of the draft's latest attempt: from `known.start` if that is the known attempt, else all. */
    async read(session: SessionRef, draft: string, known: Omit<Delta, 'text'>): Promise<Delta[]> {
      return scopeTo(database, session.tenant).query<Delta>(
        `select attempt::float8, start, text from bridle.deltas
         where tenant = $1 and session_id = $2 and draft = $3 and (attempt <> $4 or start >= $5)
           and attempt = (select max(attempt) from bridle.deltas where session_id = $2 and draft = $3)
         order by start`,
        [session.id, draft, known.attempt, known.start],
      );
    },

    /** Removes what attempts that died have left, in every tenant. No attempt may last more than a day. */
    async removeAbandoned(): Promise<void> {
      await database.query('delete from bridle.deltas where attempt < $1', [Date.now() - 86_400_000]);
    },
  };
}
