import { z } from 'zod';
import { type EmbeddedDatabase, type Tool, tool } from '../../index.ts';
import { assess } from './complaints.ts';
import { orderId } from './records.ts';

export interface Credit {
  creditId: string;
  complaintId: string;
  cents: number;
  reason: string;
}

export const CREDIT_TOOL = 'issue_credit';

const SELECT_CREDITS = 'select id as "creditId", complaint_id as "complaintId", cents, reason from credits';

export function creditsFor(database: EmbeddedDatabase, complaintId: string): Promise<Credit[]> {
  return database.query<Credit>(`${SELECT_CREDITS} where complaint_id = $1`, [complaintId]);
}

export const dollars = (cents: number) => `$${(cents / 100).toFixed(2)}`;

export function creditTool(database: EmbeddedDatabase): Tool {
  const creditUnder = async (key: string) =>
    (await database.query<Credit>(`${SELECT_CREDITS} where idempotency_key = $1`, [key]))[0];
  return tool({
    name: CREDIT_TOOL,
    tier: 'irreversible',
    description: 'Give the credit that is due for the complaint about an order',
    input: z.object({ orderId, cents: z.int().positive() }),
    requires: [
      { tool: 'get_complaint', same: ['orderId'] },
      { tool: 'get_delivery', same: ['orderId'] },
    ],
    policy: [
      {
        rule: 'args.cents == results.get_complaint.creditDueCents',
        reason: 'cents must be the creditDueCents of the complaint.',
      },
    ],
    idempotent: true,

    // A proposal can wait for days, and meanwhile another session may credit the same complaint. This call's own
    // credit does not count: a retry after a lost answer must get through, to find it.
    async precondition({ orderId, cents }, { subject, idempotencyKey }) {
      if (await creditUnder(idempotencyKey)) return true;
      const { complaintId, creditId, creditDueCents } = await assess(database, orderId, subject?.id);
      if (creditId) return `${complaintId} has already had credit ${creditId}`;
      return cents === creditDueCents || `the credit that is due for ${complaintId} is ${dollars(creditDueCents)}`;
    },

    async run({ orderId, cents }, { subject, idempotencyKey }) {
      const { complaintId, finding } = await assess(database, orderId, subject?.id);
      await database.query(
        `insert into credits (complaint_id, cents, reason, idempotency_key) values ($1, $2, $3, $4)
         on conflict (idempotency_key) do nothing`,
        [complaintId, cents, finding, idempotencyKey],
      );
      return creditUnder(idempotencyKey);
    },
  });
}
