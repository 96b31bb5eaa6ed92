// The reads of those who follow sessions. However many follow one session, it is read once for all of them.

import type { SessionRef } from '../core/types/identity.ts';
import { BridleError } from '../values/errors.ts';
import { batched } from './batched.ts';
import type { Changes } from './changes.ts';
import { type Database, scopeTo } from './database.ts';
import { readEvents, type StoredEvent } from './event-log.ts';

const RECHECK_MS = 250;

export interface Head {
  seq: number;
  closed: boolean;
}

export function createFollowing(database: Database, changes: Changes) {
  async function readHeads(sessions: string): Promise<(Head | null)[]> {
    const rows = await database.query<{ head: Head | null }>(
      `select (
         select json_build_object('seq', seq, 'closed', status = 'closed') from bridle.sessions
         where id = asked->>'id' and tenant = asked->>'tenant'
       ) as head
       from json_array_elements($1::text::json) with ordinality as given (asked, place) order by place`,
      [sessions],
    );
    return rows.map(({ head }) => head);
  }
  const headNow = batched<SessionRef, Head | null>(readHeads);
  const headSoon = batched<SessionRef, Head | null>(readHeads, RECHECK_MS);
  const reading = new Map<string, Promise<StoredEvent[]>>();

  return {
    /** Where the log ends, without folding it. */
    async head(session: SessionRef): Promise<Head> {
      const head = await headNow(session);
      if (!head) throw new BridleError('not_found', `There is no session ${session.id}`);
      return head;
    },

    /** Wakes the session's watchers shortly if its log is past `seq`. If the check fails, the next one stands in. */
    recheck(session: SessionRef, seq: number): void {
      headSoon(session).then(
        (head) => head && head.seq > seq && changes.announce(session.id, head.seq),
        () => {},
      );
    },

    /** The events must be known to exist, because the caller may share a read that began earlier. */
    events({ tenant, id }: SessionRef, after: number, count: number): Promise<StoredEvent[]> {
      const key = `${tenant}/${id}/${after}/${count}`;
      const read =
        reading.get(key) ?? readEvents(scopeTo(database, tenant), id, after, count).finally(() => reading.delete(key));
      reading.set(key, read);
      return read;
    },
  };
}
