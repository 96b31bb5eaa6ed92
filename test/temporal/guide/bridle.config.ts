import { activityTool, defineConfig } from 'bridle-harness';
import { z } from 'zod';

const input = z.object({ orderId: z.string() });

export default defineConfig({
  output: z.object({ refunded: z.boolean() }),
  tools: [
    activityTool({ name: 'getOrder', description: 'Finds an order', input, tier: 'read', taskQueue: 'shop' }),
    activityTool({ name: 'refund', description: 'Refunds it', input, tier: 'irreversible', taskQueue: 'shop' }),
  ],
  taskQueues: { agents: { actor: 'shop-workflows', agents: ['default'] } },
});
