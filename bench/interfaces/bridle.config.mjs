// What `bridle dev` serves to the benchmark.
import { defineConfig, tool } from 'bridle-harness';
import { scriptedModel } from 'bridle-harness/testing';
import { z } from 'zod';
import { pageText, TOOL, toolInput } from '../overhead/workload.mjs';

/** The input is `read N`, `refund`, or `fail`. */
const model = scriptedModel(({ input, results }) => {
  // It keeps every request, each with the whole transcript.
  model.requests.length = 0;
  const [task, count] = input.split(' ');
  if (task === 'fail') throw new Error('The model is broken');
  if (task === 'refund' && results.length === 0) {
    const args = { args: { cents: 2500 }, rationale: 'It is owed.', evidence: ['e1'] };
    return { calls: [{ name: 'propose_refund', args }] };
  }
  if (task === 'read' && results.length < Number(count))
    return {
      calls: [{ name: 'read_page', args: { ledger: 'sales', page: results.length + 1, pages: Number(count) } }],
    };
  return `It is settled [${results.at(-1).label}].`;
});

const tools = [
  tool({ ...TOOL, tier: 'read', input: toolInput(z), run: pageText }),
  tool({
    name: 'refund',
    tier: 'irreversible',
    description: 'Refund an order',
    input: z.object({ cents: z.int() }),
    // This clock is the same in every process.
    run: () => `Started at ${process.hrtime.bigint()}ns`,
  }),
];

const scripted = { tools, models: { fetch: { ...model, privacy: 'partial', contextWindow: 2_000_000 } } };
const provider = { provider: 'openai-compatible', baseUrl: process.env.BENCH_MODEL_URL, model: 'held' };

export default defineConfig({
  agents: {
    clerk: scripted,
    rare: scripted,
    talker: { models: { fetch: { ...provider, price: { input: 0, output: 0 } }, judge: model } },
  },
  limits: { modelCallsPerTurn: 1001, runningSessions: 2000 },
});
