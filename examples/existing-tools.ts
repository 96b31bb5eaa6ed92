import { tool as sdkTool } from 'ai';
import { type } from 'arktype';
import { aiSdkTools, defineConfig, tool } from 'bridle-harness';
import { z } from 'zod';

const shop = {
  getOrder: sdkTool({
    description: 'Look up an order',
    inputSchema: z.object({ orderId: z.string() }),
    execute: async ({ orderId }) => ({ orderId, cents: 1900 }),
  }),
  refund: sdkTool({
    description: 'Refund an order',
    inputSchema: z.object({ orderId: z.string() }),
    needsApproval: true,
    execute: async ({ orderId }) => ({ refunded: orderId }),
  }),
};

export default defineConfig({
  instructions: 'You handle order support.',
  tools: [
    ...aiSdkTools(shop, {
      getOrder: 'read',
      refund: { tier: 'irreversible', requires: [{ tool: 'getOrder', same: ['orderId'] }] },
    }),
    tool({
      name: 'get_stock',
      tier: 'read',
      description: 'Count the stock of a product',
      input: type({ sku: 'string' }),
      run: ({ sku }) => ({ sku: sku.toUpperCase(), units: 12 }),
    }),
  ],
});
