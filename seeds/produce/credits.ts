import { z } from 'zod';
import { type EmbeddedDatabase, type Tool, tool } from '../../index.ts';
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
  return tool({
    name: CREDIT_TOOL,
    tier: 'irreversible',
    description: "Credit a customer's account for one complaint",
    input: z.object({ orderId, complaintId: z.string(), cents: z.int().positive(), reason: z.string().max(500) }),
    requires: [
      { tool: 'get_order', same: ['orderId'] },
      { tool: 'get_delivery', same: ['orderId'] },
    ],
    idempotent: true,

    // A proposal can wait for days, and meanwhile another session may credit the same complaint. This call's own
    // credit does not count: a retry after a lost answer must get through, to find it.
    async precondition({ orderId, complaintId, cents }, { idempotencyKey }) {
      const [claim] = await database.query<{ worth: number; otherCredit: string | null }>(
        `select cases * case_cents as worth, credits.id as "otherCredit"
         from complaints
           join order_lines using (order_id, product_id)
           left join credits on complaint_id = complaints.id and idempotency_key <> $3
         where complaints.id = $1 and order_id = $2`,
        [complaintId, orderId, idempotencyKey],
      );
      if (!claim) return `order ${orderId} has no complaint ${complaintId}`;
      if (claim.otherCredit) return `${complaintId} has already had credit ${claim.otherCredit}`;
      return cents <= claim.worth || `the cases in ${complaintId} were billed at only ${dollars(claim.worth)}`;
    },

    async run({ complaintId, cents, reason }, { idempotencyKey }) {
      await database.query(
        `insert into credits (complaint_id, cents, reason, idempotency_key) values ($1, $2, $3, $4)
         on conflict (idempotency_key) do nothing`,
        [complaintId, cents, reason, idempotencyKey],
      );
      const [credit] = await database.query<Credit>(`${SELECT_CREDITS} where idempotency_key = $1`, [idempotencyKey]);
      return credit;
    },
  });
}
