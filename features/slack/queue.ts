// The messages that no longer show what the log says. A commit notes that, and any worker then mends them.
import type { TenantScope } from '../../store/database.ts';
import type { Projector } from '../../store/projections.ts';

export const projectChanges =
  (tenants: ReadonlyMap<string, unknown>): Projector =>
  ({ ref, proposals, calls }, { seq, data }) => {
    const proposal = tenants.has(ref.tenant) && 'proposalId' in data ? proposals.get(data.proposalId) : undefined;
    if (!proposal || !calls.get(proposal.callId)?.heldAt) return [];
    const id = proposal.batchId ?? proposal.id;
    return [
      { table: 'slack_messages', row: { id, session_id: ref.id } },
      { table: 'slack_changes', row: { message_id: id, seq } },
    ];
  };

export interface Posted {
  channel: string | null;
  ts: string | null;
  shown: string | null;
  announced: string | null;
}

/** One worker's hold on a message. It lapses, so that another takes over from one that died. */
export interface Claim extends Posted {
  id: string;
  sessionId: string;
  failures: number;
  /** Of its latest change. */
  seq: number;
}

const HOLD_MS = 60_000;

const inMs = (parameter: string) => `now() + ${parameter}::integer * interval '1 millisecond'`;

export function createQueue(scope: TenantScope) {
  return {
    async claim(): Promise<Claim | undefined> {
      const [claim] = await scope.query<Claim>(
        `with due as materialized (
           select id from bridle.slack_messages
           where tenant = $1 and not_before <= now()
             and id in (select message_id from bridle.slack_changes where tenant = $1)
           order by position limit 1 for update skip locked
         )
         update bridle.slack_messages m set not_before = ${inMs('$2')} from due where m.id = due.id
         returning m.id, session_id as "sessionId", channel, ts, shown, announced, failures,
           (select max(seq) from bridle.slack_changes where tenant = $1 and message_id = m.id) as seq`,
        [HOLD_MS],
      );
      return claim;
    },

    /** Notes what Slack has, and keeps the claim. */
    save: ({ id }: Claim, { channel, ts, shown, announced }: Posted) =>
      scope.query(
        'update bridle.slack_messages set channel = $3, ts = $4, shown = $5, announced = $6 where tenant = $1 and id = $2',
        [id, channel, ts, shown, announced],
      ),

    /** Changes since the claim stay, and are shown after `restMs`. */
    finish: ({ id, seq }: Claim, restMs: number) =>
      scope.query(
        `with shown as (delete from bridle.slack_changes where tenant = $1 and message_id = $2 and seq <= $3)
         update bridle.slack_messages set failures = 0, not_before = ${inMs('$4')} where tenant = $1 and id = $2`,
        [id, seq, restMs],
      ),

    retry: ({ id }: Claim, delayMs: number) =>
      scope.query(
        `update bridle.slack_messages set failures = failures + 1, not_before = ${inMs('$3')}
         where tenant = $1 and id = $2`,
        [id, delayMs],
      ),

    forget: ({ id }: Claim) =>
      scope.query(
        `with changes as (delete from bridle.slack_changes where tenant = $1 and message_id = $2)
         delete from bridle.slack_messages where tenant = $1 and id = $2`,
        [id],
      ),
  };
}

/** The session that a message is about, if it is one of this tenant's. */
export async function sessionOfMessage(scope: TenantScope, id: string): Promise<string | undefined> {
  const [row] = await scope.query<{ session_id: string }>(
    'select session_id from bridle.slack_messages where tenant = $1 and id = $2',
    [id],
  );
  return row?.session_id;
}
