// Bridle as a user runs it: the built package, default settings, through the HTTP API.
import { createHarness, defineConfig, tool } from 'bridle-harness';
import { z } from 'zod';
import { readPage, serveLoads } from './driver.mjs';
import { INSTRUCTIONS, MODEL, TOOL, toolInput } from './workload.mjs';

const baseUrl = process.env.BENCH_MODEL_URL;
const config = defineConfig({
  instructions: INSTRUCTIONS,
  models: { fetch: { provider: 'openai-compatible', baseUrl, model: MODEL, price: { input: 1, output: 1 } } },
  tools: [tool({ ...TOOL, tier: 'read', input: toolInput(z), run: readPage })],
});
const harness = await createHarness(config, { home: process.env.BENCH_HOME });

async function runSession(input, rounds) {
  const response = await fetch(`${harness.url}/v1/sessions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${harness.keys.operator}`, 'content-type': 'application/json' },
    body: JSON.stringify({ input, wait: true }),
  });
  const session = await response.json();
  const { id, status, reply, usage } = session;
  if (status !== 'idle' || !reply?.verified || usage.toolCalls !== rounds || usage.modelCalls !== rounds + 1) {
    throw new Error(`Expected a verified reply after ${rounds} rounds: ${response.status} ${JSON.stringify(session)}`);
  }
  return { workflowId: id, text: reply.text };
}

await serveLoads(runSession);
await harness.close();
process.exit();
