import type { SessionAudience, SessionRef } from '../core/identity.ts';
import type { Notice, Plan } from '../core/loop.ts';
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

/** Deliveries are stored with their commit, and stay until Temporal has them. This spans tenants. */
export function createOutbox(database: Database) {
  return {
    /** Takes those that their sender should have confirmed by now. Each falls due again unless it is confirmed. */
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

    async confirm(deliveries: Delivery[]): Promise<void> {
      await database.query(
        'delete from bridle.outbox where (session_id, seq) in (select * from unnest($1::text[], $2::integer[]))',
        [deliveries.map(({ session }) => session.id), deliveries.map(({ notice }) => notice.seq)],
      );
    },
  };
}
