// The built package at its defaults, with one phone number.
import { once } from 'node:events';
import { createHarness, tool } from 'bridle-harness';
import { z } from 'zod';

const { home, number, telnyx, models, audiences } = JSON.parse(process.env.BENCH_SETUP);
const order = { status: 'shipped', crates: 14, dollars: 87 };
const harness = await createHarness(
  {
    instructions: 'You answer questions about orders.',
    models,
    audiences,
    tools: [
      tool({
        name: 'get_order',
        tier: 'read',
        description: 'Look up their order',
        input: z.object({}),
        run: () => order,
      }),
    ],
    ingress: { port: 0 },
    telnyx: { ...telnyx, numbers: { [number]: { voice: { pin: ({ from }) => ({ id: from }) } } } },
    voice: { disclosures: { us: { prefixes: ['+1'], text: 'This is an automated assistant.' } } },
  },
  { home, port: 0 },
);
process.send(harness.ingressUrl);
await once(process, 'disconnect');
await harness.close();
process.exit();
