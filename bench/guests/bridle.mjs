// The built package, with a guest that hands its endpoints to the benchmark and waits.
import { once } from 'node:events';
import { createHarness, tool } from 'bridle-harness';
import { z } from 'zod';
import { prose } from './prose.mjs';

const adapter = {
  runtime: 'bench',
  restore: async (_, { bridge, model, signal }) => ({
    runTurn: () => process.send({ bridge, model }) && once(signal, 'abort').then(() => ''),
    snapshot: async () => null,
    close: async () => {},
  }),
};

const input = z.object({ page: z.int(), chars: z.int() });
const read = tool({
  name: 'read',
  tier: 'read',
  description: 'Read a page',
  input,
  run: ({ page, chars }) => prose(page, chars),
});
const model = { provider: 'openai-compatible', baseUrl: process.env.BENCH_MODEL_URL, model: 'mock' };
const agentWith = (privacy) => ({
  guest: { adapter },
  tools: [read],
  models: { fetch: { ...model, privacy, price: { input: 0.01, output: 0.01 } } },
});

const harness = await createHarness(
  { agents: { unmasked: agentWith('full'), masked: agentWith('partial') } },
  { home: process.env.BENCH_HOME, port: 0 },
);
process.send({ url: harness.url, apiKey: harness.keys.admin });
await once(process, 'disconnect');
await harness.close();
process.exit();
