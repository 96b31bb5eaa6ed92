import { defineConfig, sqlTools } from 'bridle-harness';

export default defineConfig({
  // The model comes from ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, or BRIDLE_MODEL_URL with BRIDLE_MODEL.
  instructions: "You answer questions about the shop's sales from its database.",
  serves: ['operator'],
  tools: [
    sqlTools({
      url: process.env.SHOP_DATABASE_URL,
      description: 'customers and their orders',
      // To the agent, customers.bank_account does not exist.
      tables: { customers: ['id', 'company', 'region'], orders: true },
      // The model's provider sees CUSTOMER_001, and you see the name.
      private: { 'customers.company': 'CUSTOMER' },
      // A change is a proposal. The reviewer sees how many rows it would touch.
      execute: { tables: ['orders'] },
    }),
  ],
});
