// An order-support agent: its config, and a model that answers by the first word of the latest message.
import type { Answer, ProviderRequest } from '../support/provider.ts';

export const HOSTILE = '\u001b[2J\u009b2J\rforged\u202e\u2066\u{e0041}\u007f';

export const CONFIG = `import { defineConfig, tool, TransportError } from 'bridle-harness';
import { z } from 'zod';

console.log('The config is loading');
export default defineConfig({
  instructions: 'You handle order support.',
  idleTimeout: process.env.IDLE_TIMEOUT ?? '1h',
  tenants: { acme: {} },
  tools: [
    tool({
      name: 'get_order', tier: 'read', description: 'Look up an order', retry: { attempts: 1 },
      input: z.object({ orderId: z.string() }),
      run({ orderId }, { subject, metadata }) {
        if (orderId === 'down') throw new TransportError('The shop is down');
        if (orderId === 'careless') Promise.reject(new Error('tenant secret'));
        return orderId === 'hostile' ? ${JSON.stringify(HOSTILE)} : { orderId, subject, metadata };
      },
    }),
    tool({
      name: 'refund', tier: 'irreversible', description: 'Refund an order',
      input: z.object({ orderId: z.string(), cents: z.int(), note: z.string().optional() }),
      requires: [{ tool: 'get_order', same: ['orderId'] }],
      autoApprove: 'args.cents <= 2000',
      run: ({ orderId, cents }) =>
        orderId === 'stuck' ? new Promise(() => console.log('The refund has started')) : { refunded: cents },
    }),
  ],
});
`;

/** The latest message, and the results since. */
export function turnOf({ entries }: ProviderRequest) {
  const start = entries.findLastIndex(({ kind, text }) => kind === 'user' && text.startsWith('(It is '));
  const input = entries[start]?.text.replace(/^.*\n/, '') ?? '';
  const results = entries
    .slice(start)
    .filter(({ kind }) => kind === 'result')
    .map(({ text }) => ({ text, label: /^\[(e\d+)\]/.exec(text)?.[1] ?? '' }));
  return { input, results };
}

/** Understands `look ORDER`, `refund ORDER CENTS`, `hang`, `stumble` and `invent`, and echoes anything else. */
export function shopModel() {
  let stumbles = 0;
  return (request: ProviderRequest): Answer => {
    const { input, results } = turnOf(request);
    const [verb, orderId, cents] = input.split(' ');
    if (verb === 'hang') return { text: 'Thinking', holdAfterText: request.closed };
    if (verb === 'invent') return { text: 'It is so [e999].' };
    if (verb === 'stumble') {
      const cut = { text: 'Hel', holdAfterText: new Promise((done) => setTimeout(done, 700)), cutAfterText: true };
      return stumbles++ === 0 ? cut : { text: 'Hello' };
    }
    if (verb !== 'look' && verb !== 'refund') return { text: ['You said: ', input] };

    const [order, refund] = results;
    if (!order) return { calls: [{ name: 'get_order', arguments: { orderId } }] };
    if (verb === 'look' || refund) return { text: `Result: ${(refund ?? order).text}` };
    const note = orderId === 'hostile' ? HOSTILE : undefined;
    const rationale = `It arrived broken.${note ? `\n  Action     harmless ${note}` : ''}`;
    const proposal = { args: { orderId, cents: Number(cents), note }, rationale, evidence: [order.label] };
    return { text: note, calls: [{ name: 'propose_refund', arguments: proposal }] };
  };
}
