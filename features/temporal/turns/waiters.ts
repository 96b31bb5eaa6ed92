// The workflows that wait for a turn. A row stays until its workflow knows that the turn has ended.
import type { Database } from '../../../store/database.ts';
import type { Insert } from '../../../store/projections.ts';
import type { TurnRef } from './calls.ts';

export interface Waiter extends TurnRef {
  workflowId: string;
}

const keyOf = ({ session, turnId, workflowId }: Waiter) => [session.tenant, session.id, turnId, workflowId];

export async function addWaiter(database: Database, waiter: Waiter): Promise<void> {
  await database.query(
    `insert into bridle.turn_waiters (tenant, session_id, turn_id, workflow_id) values ($1, $2, $3, $4)
     on conflict do nothing`,
    keyOf(waiter),
  );
}

/** The same, for a projector. */
export function waiterRow({ session, turnId, workflowId }: Waiter): Insert {
  return { table: 'turn_waiters', row: { session_id: session.id, turn_id: turnId, workflow_id: workflowId } };
}

export async function removeWaiter(database: Database, waiter: Waiter): Promise<void> {
  await database.query(
    'delete from bridle.turn_waiters where tenant = $1 and session_id = $2 and turn_id = $3 and workflow_id = $4',
    keyOf(waiter),
  );
}

/** Those whose turn has ended, in these sessions or else in all. This spans tenants. */
export function dueWaiters(database: Database, sessionIds: string[] | null, limit: number): Promise<Waiter[]> {
  return database.query<Waiter>(
    `select json_build_object('tenant', w.tenant, 'id', w.session_id) as session, w.turn_id as "turnId",
       w.workflow_id as "workflowId"
     from bridle.turn_waiters w
     where ($1::text[] is null or w.session_id = any($1)) and exists (
       select from bridle.events e
       where e.tenant = w.tenant and e.session_id = w.session_id and e.type = 'agent.turn.completed'
         and e.codes->>'turnId' = w.turn_id
     ) limit $2`,
    [sessionIds, limit],
  );
}
