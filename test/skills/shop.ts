// An agent whose model does what its bundles say, so that a worse bundle really does worse.
import { z } from 'zod';
import { tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';

export const model = scriptedModel(
  ({ system, input, results }) => {
    const [last] = results.slice(-1);
    const [, name, args] = /^call (\w+) (.*)/s.exec(input) ?? [];
    if (name) return last ? `It ${last.isError ? 'failed' : 'worked'}.` : { calls: [{ name, args: JSON.parse(args) }] };
    if (input.startsWith('say ')) return input.slice(4);
    if (input === 'loop') return { calls: [{ name: 'get_order', args: { id: `A${results.length}` } }] };
    if (input === 'guess' && system.includes('Be confident')) return 'It weighs 12 kg [e99].';
    if (!input.startsWith('where')) return system.includes('Be curt') ? 'No.' : 'Hello, how can I help?';
    if (!system.includes('Look orders up')) return 'It is probably on its way.';
    return last ? `It has shipped [${last.label}].` : { calls: [{ name: 'get_order', args: { id: 'A1' } }] };
  },
  { countTokens: (text) => Math.ceil(text.length / 4) },
);

export const ran: string[] = [];
export const hooks = { onLookUp: async () => {} };

const reading = (name: string) =>
  tool({
    name,
    tier: 'read',
    description: name,
    input: z.object({ id: z.string() }),
    async run({ id }) {
      ran.push(name);
      await hooks.onLookUp();
      return { id, status: 'shipped' };
    },
  });

export const shop = { models: { fetch: model }, tools: ['get_order', 'get_lot'].map(reading), learn: false };

export const LOOKS_UP = {
  name: 'looks it up',
  input: 'where is A1',
  tools: [{ tool: 'get_order', result: { status: 'shipped' } }],
  expect: { calls: 'get_order', contains: 'shipped' },
};
export const GREETS = { name: 'greets', input: 'hi', expect: { contains: 'Hello' } };
