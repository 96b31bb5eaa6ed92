import { defineConfig, tool } from 'bridle-harness';
import { z } from 'zod';
import { findOrder, refunds } from './shop.ts';

export default defineConfig({
  // The model comes from ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, or BRIDLE_MODEL_URL with BRIDLE_MODEL.
  instructions: 'You help the customers of a furniture shop with their orders. Refund what is broken or lost.',
  budgets: { subjectDay: { usd: 2 } },
  // The sites whose pages may show support-chat.tsx.
  customers: { origins: ['http://localhost:5173'] },
  tools: [
    tool({
      name: 'get_order',
      tier: 'read',
      description: "Look up one of the customer's orders",
      input: z.object({ customerId: z.string(), orderId: z.string() }),
      // Bridle fills this in from the session, so the model cannot ask about anyone else.
      bind: { customerId: 'subject.id' },
      run: ({ customerId, orderId }) => findOrder(customerId, orderId),
    }),
    tool({
      name: 'refund',
      tier: 'irreversible',
      description: 'Refund an order',
      input: z.object({ customerId: z.string(), orderId: z.string(), cents: z.int().positive() }),
      bind: { customerId: 'subject.id' },
      requires: [{ tool: 'get_order', same: ['orderId'] }],
      // Up to $20 at once and $50 in 24 hours for one customer. Above that, a person decides.
      autoApprove: 'args.cents <= 2000 && totals.sum.cents + args.cents <= 5000',
      // Checked just before the refund is paid, whoever approved it.
      precondition({ customerId, orderId, cents }) {
        const order = findOrder(customerId, orderId);
        return cents <= order.cents - order.refundedCents || 'That is more than is left to refund.';
      },
      idempotent: true,
      run({ orderId, cents }, { idempotencyKey }) {
        refunds.set(idempotencyKey, { orderId, cents });
        return { refunded: { orderId, cents } };
      },
    }),
  ],
});
