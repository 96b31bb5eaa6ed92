import { z } from 'zod';
import { tool } from '../../index.ts';
import type { Row } from '../report.ts';
import { playBare } from './bare.ts';
import { playInBridle, withHarness } from './bridle.ts';
import { atMost } from './rows.ts';
import { type Arm, measure, type Run } from './run.ts';
import type { Ending } from './task.ts';

const TARGET_TOKENS = 250;
const QUESTION = { input: 'Where is order A-1001?' };

const README_AGENT = {
  instructions: 'You handle order support.',
  tools: [
    tool({
      name: 'get_order',
      tier: 'read',
      description: 'Look up an order',
      input: z.object({ orderId: z.string() }),
      run: ({ orderId }) => ({ orderId, item: 'Desk lamp', cents: 1800, status: 'shipped' }),
    }),
    tool({
      name: 'refund',
      tier: 'irreversible',
      description: 'Refund an order',
      input: z.object({ orderId: z.string(), cents: z.int() }),
      requires: [{ tool: 'get_order', same: ['orderId'] }],
      autoApprove: 'args.cents <= 2000',
      idempotent: true,
      run: (args) => ({ refunded: args }),
    }),
  ],
};

/** What Bridle adds to a first call, by the provider's count. A difference needs both arms, whichever the run has. */
export async function ownText(run: Run): Promise<Row[]> {
  async function firstInput(arm: Arm, play: () => Promise<Ending>): Promise<number> {
    const { exchanges } = await measure(run, arm, 'own-text', async () => ({ ...(await play()), problems: [] }));
    return exchanges.find(({ reply }) => reply)?.reply?.usage?.inputTokens ?? Number.NaN;
  }
  const bare = await firstInput('bare', () => playBare(run.model, README_AGENT, QUESTION, { dated: false }));
  const bridle = await withHarness(run.model, README_AGENT, (harness) =>
    firstInput('bridle', () => playInBridle(harness, { name: 'default', audience: 'operator' }, QUESTION)),
  );
  const value = bridle - bare;
  const note = Number.isNaN(value) ? 'the provider reported no usage' : `${bridle} against the bare loop's ${bare}`;
  return [atMost(TARGET_TOKENS, { name: "Bridle's own text", value, unit: 'tokens', note })];
}
