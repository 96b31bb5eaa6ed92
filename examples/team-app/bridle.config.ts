import {
  agentTool,
  CredentialRejected,
  clientTool,
  defineConfig,
  handoffTool,
  type Instructions,
  tool,
  workflowTool,
} from 'bridle-harness';
import { z } from 'zod';
import { APP_URL, delivery, item, TASK_QUEUE } from './shared.ts';

/** The backend sends `subject` and `context` with each message. */
const withUser =
  (job: string): Instructions =>
  ({ subject, context }) =>
    `${job}\nThe user is in the ${subject?.team} team, and is at the ${context.office} office today.`;

const listOrders = tool({
  name: 'list_orders',
  tier: 'read',
  description: 'List what the user has ordered',
  input: z.object({}),
  // Only this tool is given the token. The app's own API then decides what the user may see.
  credentials: ['app'],
  async run(_, { credentials, signal }) {
    const headers = { authorization: `Bearer ${credentials.app}` };
    const response = await fetch(`${APP_URL}/api/orders`, { headers, signal });
    if (response.status === 401) throw new CredentialRejected('app');
    return response.ok ? response.json() : response;
  },
});

// It has no `run`: page.tsx shows buttons, and the turn waits.
const chooseDelivery = clientTool({
  name: 'choose_delivery',
  tier: 'read',
  description: 'Have the user choose where an item is delivered',
  input: z.object({ item }),
  output: z.object({ delivery }),
});

// The workflow is in workflows.ts, and runs on the app's own worker.
const placeOrder = workflowTool({
  name: 'place_order',
  tier: 'irreversible',
  description: 'Order an item for the user',
  input: z.object({ userId: z.string(), item, delivery }),
  bind: { userId: 'subject.id' },
  // A laptop, or a fourth item in 24 hours, waits for a reviewer.
  autoApprove: 'args.item != "laptop" && totals.count < 3',
  taskQueue: TASK_QUEUE,
  type: 'placeOrder',
});

export default defineConfig({
  // The model comes from ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, or BRIDLE_MODEL_URL with BRIDLE_MODEL.
  instructions: withUser('You are the equipment desk. Before an order, check what the user has, and the policy.'),
  tools: [
    listOrders,
    agentTool('policy', { description: 'Ask what the equipment policy allows' }),
    handoffTool('purchasing', { description: 'The user wants an item that the policy allows' }),
  ],
  agents: {
    policy: {
      instructions: 'Answer from this policy: everyone may have two monitors, a keyboard, a headset and a laptop.',
    },
    purchasing: {
      instructions: withUser('You order equipment. Have the user choose the delivery, and then place the order.'),
      tools: [listOrders, chooseDelivery, placeOrder],
    },
  },
});
