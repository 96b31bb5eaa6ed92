// A desk whose model makes whatever proposal a test asks for.
import { z } from 'zod';
import { type Config, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import type { TestHarness } from './harness.ts';

export const reviewer = (id: string, ...expertise: string[]) => ({
  tenant: 'default',
  id,
  role: 'reviewer',
  expertise,
});

/** `variants` are further tools like `refund`, by name, each with its own options. */
export function refundDesk(variants: Record<string, object> = {}) {
  const ran: { orderId: string; cents: number }[] = [];
  const plans = new Map<string, object[]>();
  const refund = {
    tier: 'irreversible',
    description: 'Refund an order',
    input: z.object({ orderId: z.string(), cents: z.int(), note: z.string().optional(), pin: z.int().optional() }),
    requires: [{ tool: 'get_order', same: ['orderId'] }],
    private: { pin: 'PIN' },
    run: (args) => ran.push(args) && 'Done',
  } as const;
  const tools = [
    tool({
      name: 'get_order',
      tier: 'read',
      description: 'Look up an order',
      input: z.object({ orderId: z.string() }),
      private: { supplier: 'VENDOR' },
      run: ({ orderId }) => ({ orderId, paidCents: 5000, email: 'ingrid@example.com', supplier: 'Wrenfield Farms' }),
    }),
    ...Object.entries({ refund: {}, ...variants }).map(([name, more]) => tool({ ...refund, name, ...more })),
  ];
  const model = scriptedModel(({ input, results }) => {
    const call = plans.get(input)?.[results.length];
    return call ? { calls: [call] } : 'Thanks!';
  });

  /** Gives the message that makes the model make these calls, one after another. */
  function ask(...calls: object[]): string {
    const input = `Please see to case ${plans.size}`;
    plans.set(input, calls);
    return input;
  }

  /** Gives the proposal once it waits, or has been decided by a rule. */
  async function propose(bridle: TestHarness, name: string, args: object, { rationale = 'Asked', ...session } = {}) {
    const full = { orderId: `A-${plans.size}`, cents: 900, ...args };
    const input = ask(
      { name: 'get_order', args: { orderId: full.orderId } },
      { name: `propose_${name}`, args: { ...full, rationale } },
    );
    const { id: sessionId } = await bridle.run(input, session);
    return (await bridle.reviewer.proposals.list({ sessionId })).items[0];
  }

  /** Has a script propose `count` calls at once. */
  async function proposeMany(bridle: TestHarness, name: string, count: number, session = {}) {
    const code = `
      const ids = Array.from({ length: ${count} }, (_, n) => 'B-${plans.size}-' + n);
      await Promise.all(ids.map((orderId) => get_order({ orderId })));
      await Promise.allSettled(ids.map((orderId) => ${name}({ orderId, cents: 1000 })));`;
    return bridle.begin(ask({ name: 'run_script', args: { code } }), session);
  }

  const limits = { writesPerTurn: 2000, toolCallsPerTurn: 20_000 };
  const config: Config = { models: { fetch: model }, tools, followLeads: false, limits };
  return { config, ran, propose, proposeMany };
}
