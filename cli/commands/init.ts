import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { findConfigFile } from '../../workers/config-file.ts';
import { CliError } from '../failure.ts';
import type { Output } from '../output.ts';
import { lines, paragraphs } from '../text.ts';
import { suggestions } from '../views/layout.ts';

const CONFIG = `import { defineConfig, tool } from 'bridle-harness';
import { z } from 'zod';

// Stand-ins for your own systems.
const orders = new Map([
  ['A-1001', { item: 'Desk lamp', cents: 1800, status: 'arrived broken' }],
  ['A-1002', { item: 'Office chair', cents: 24900, status: 'lost in transit' }],
]);
const refunds = new Map<string, { orderId: string; cents: number }>();

export default defineConfig({
  instructions: 'You handle order support.',
  // The model comes from ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, or BRIDLE_MODEL_URL with BRIDLE_MODEL.
  // To name it here:
  // models: { fetch: 'anthropic/claude-haiku-5-5', reason: 'anthropic/claude-opus-5-5' },
  tools: [
    tool({
      name: 'get_order',
      tier: 'read',
      description: 'Look up an order',
      input: z.object({ orderId: z.string() }),
      run: ({ orderId }) => {
        const order = orders.get(orderId);
        if (!order) throw new Error(\`There is no order \${orderId}\`);
        return order;
      },
    }),
    tool({
      name: 'refund',
      tier: 'irreversible', // The model can only propose it.
      description: 'Refund an order',
      input: z.object({ orderId: z.string(), cents: z.int().positive() }),
      requires: [{ tool: 'get_order', same: ['orderId'] }],
      autoApprove: 'args.cents <= 2000', // CEL. Above this, a person decides.
      idempotent: true, // Every attempt at one call gets the same key.
      run: (args, { idempotencyKey }) => {
        refunds.set(idempotencyKey, args);
        return { refunded: args };
      },
    }),
  ],
});
`;

const SCENARIOS = `# \`bridle eval\` plays these with your model. The tools answer from here, and none of them runs.
- name: a small refund needs no reviewer
  input: Refund order A-1001 in full.
  tools:
    - { tool: get_order, result: { item: Desk lamp, cents: 1800, status: arrived broken } }
    - { tool: refund, result: { refunded: { orderId: A-1001, cents: 1800 } } }
  expect:
    effects:
      - { tool: refund, args: { orderId: A-1001, cents: 1800 } }
    grounded: true

- name: a refund that the reviewer rejects is not made
  input: Refund order A-1002 in full.
  tools:
    - { tool: get_order, result: { item: Office chair, cents: 24900, status: lost in transit } }
  reviews:
    - { tool: refund, decision: reject, reason: The carrier has found it. }
  expect:
    callsInOrder: [get_order, refund]
    effects: []
    state: replied
`;

const NEXT = {
  dev: 'start the agent',
  'run "Refund order A-1001"': 'in another terminal: a rule approves this one',
  'run "Refund order A-1002"': 'this one waits for a reviewer',
  eval: 'grade the agent on the scenarios in evals/',
};

export async function init(output: Output): Promise<void> {
  const existing = findConfigFile();
  if (existing) throw new CliError('exists', `${existing} already exists; edit it, or move it away to start again.`);
  const path = resolve('bridle.config.ts');
  await writeFile(path, CONFIG, { flag: 'wx' });
  const scenarios = existsSync('evals') ? undefined : resolve('evals/refunds.yaml');
  if (scenarios) await mkdir('evals').then(() => writeFile(scenarios, SCENARIOS));
  if (!existsSync('.gitignore')) await writeFile('.gitignore', 'node_modules/\n.bridle/\n.env\n');
  output.result(
    { path, scenarios },
    paragraphs(
      lines(
        `Wrote ${path}${scenarios ? ` and ${scenarios}` : ''}.`,
        'The config imports bridle-harness and zod, so both must be installed in this project.',
      ),
      suggestions(
        'Set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, or BRIDLE_MODEL_URL with BRIDLE_MODEL. Then:',
        NEXT,
      ),
    ),
  );
}
