import type { Notice, Plan } from '../core/loop.ts';
import type { SessionAudience, SessionRef } from '../core/types/identity.ts';
import type { Database } from './database.ts';

/** Tells a session's workflow of events that it did not commit itself. Sending one twice is harmless. */
export interface Delivery {
  session: SessionRef;
  agent: string;
  audience: SessionAudience;
  notice: Notice;
  closed: boolean;
  /** Of a new session, so that its workflow can begin without reading the log. */
  firstPlan?: Plan;
}

/** SQL that makes, from a row of `sessions`, the delivery that gives the session a workflow if it has none. */
const REVIVAL = `json_build_object(
  'session', json_build_object('tenant', tenant, 'id', id), 'agent', agent, 'audience', audience,
  'notice', json_build_object('seq', seq, 'type', 'revival'), 'closed', false
)`;

/** Deliveries are stored with their commit, and stay until Temporal has them. This spans tenants. */
export function createOutbox(database: Database) {
  return {
    /** Claims the deliveries that should have been confirmed by now. Each falls due again unless it is confirmed. */
    async claimOverdue(): Promise<Delivery[]> {
      const rows = await database.query<{ delivery: Delivery }>(
        `update bridle.outbox set due_at = now() + interval '3 seconds'
         where (session_id, seq) in (
           select session_id, seq from bridle.outbox where due_at <= now()
           order by due_at limit 200 for update skip locked
         ) returning delivery`,
      );
      return rows.map(({ delivery }) => delivery);
    },

    /** A delivery for each running session after `cursor` that has had no event since `since`, in the order of ids. */
    async forQuietSessions(since: Date, cursor: string, limit: number): Promise<Delivery[]> {
      const rows = await database.query<{ delivery: Delivery }>(
        `select ${REVIVAL} as delivery from bridle.sessions
         where status = 'running' and id > $2 and summary->>'updatedAt' < $1 collate "C" order by id limit $3`,
        [since.toISOString(), cursor, limit],
      );
      return rows.map(({ delivery }) => delivery);
    },

    /** Stores a delivery that belongs to no commit, for the next sweep to send. */
    async add(delivery: Delivery): Promise<void> {
      await database.query(
        `insert into bridle.outbox (session_id, seq, due_at, delivery) values ($1, $2, now(), $3::text::json)
         on conflict do nothing`,
        [delivery.session.id, delivery.notice.seq, JSON.stringify(delivery)],
      );
    },

    /** Stores a delivery for each open session, and returns their number. */
    async addForAllOpen(): Promise<number> {
      const [added] = await database.query<{ count: number }>(
        `with added as (
           insert into bridle.outbox (session_id, seq, due_at, delivery)
           select id, seq, now(), ${REVIVAL} from bridle.sessions where status <> 'closed'
           on conflict (session_id, seq) do update set due_at = now() returning 1
         ) select count(*)::integer from added`,
      );
      return added?.count ?? 0;
    },

    async confirm(deliveries: Delivery[]): Promise<void> {
      await database.query(
        'delete from bridle.outbox where (session_id, seq) in (select * from unnest($1::text[], $2::integer[]))',
        [deliveries.map(({ session }) => session.id), deliveries.map(({ notice }) => notice.seq)],
      );
    },
  };
}
