// Two tenants at the default settings (a quick run lowers one limit), with one read and one tool that needs a person.
import { defineConfig, tool } from 'bridle-harness';
import { scriptedModel } from 'bridle-harness/testing';
import { z } from 'zod';
import { pageText, TOOL, toolInput } from '../overhead/workload.mjs';

const baseUrl = process.env.BENCH_MODEL_URL;

export default defineConfig({
  instructions: 'You audit ledgers.',
  models: {
    fetch: { provider: 'openai-compatible', baseUrl, model: 'mock', price: { input: 1, output: 1 } },
    judge: scriptedModel([]),
  },
  tenants: { quiet: {} },
  limits: { runningSessions: Number(process.env.BENCH_RUNNING_SESSIONS) || undefined },
  tools: [
    tool({ ...TOOL, tier: 'read', input: toolInput(z), run: pageText }),
    tool({
      name: 'write_off',
      tier: 'irreversible',
      description: 'Write a ledger off',
      input: z.object({ ledger: z.string() }),
      run: () => 'Written off',
    }),
  ],
});
