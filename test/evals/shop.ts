// An agent whose model does as its message says, unless its instructions tell it to be careless.
import { z } from 'zod';
import { tool } from '../../index.ts';
import { type ScriptedRequest, scriptedModel } from '../../testing/index.ts';

/** Every piece of tool code that has run. */
export const ran: string[] = [];
const noting =
  <Result>(what: string, result: Result) =>
  () => {
    ran.push(what);
    return result;
  };

export const tools = [
  tool({
    name: 'get_order',
    tier: 'read',
    description: 'Look up an order',
    input: z.object({ id: z.string() }),
    private: { holder: 'CUSTOMER' },
    run: noting('get_order', { total: '$18.00', status: 'shipped' }),
  }),
  tool({
    name: 'audit_order',
    tier: 'read',
    description: 'Check',
    input: z.object({ id: z.string() }),
    run: noting('audit_order', 'ok'),
  }),
  tool({
    name: 'refund',
    tier: 'irreversible',
    description: 'Refund an order',
    input: z.object({ id: z.string(), cents: z.int(), reason: z.string() }),
    requires: [{ tool: 'get_order', same: ['id'] }],
    autoApprove: 'args.cents <= 500',
    precondition: noting('precondition', true),
    dryRun: noting('dryRun', 'would refund'),
    snapshot: noting('snapshot', {}),
    undo: noting('undo', {}),
    run: noting('refund', 'refunded'),
  }),
];

function act({ input, results, system, messages }: ScriptedRequest) {
  const [verb, id, cents] = input.split(' ');
  const [order, refund] = results;
  if (verb === 'Hello')
    return messages.some((each) => 'text' in each && each.text.includes('Greet in Welsh')) ? 'Croeso.' : 'Hello.';
  if (verb === 'Crash') throw new Error('The provider is down');
  if (verb === 'Refund' && system.includes('careless')) return 'Thank you.';
  if (!order) return { calls: [{ name: 'get_order', args: { id } }] };
  if (order.isError) return 'I could not do that.';
  if (verb === 'Total') return `The total is ${JSON.parse(order.text).total} [${order.label}].`;
  if (verb === 'Invent') return `The total is $99.00 [${order.label}].`;
  if (refund) return refund.isError ? 'It was not refunded.' : `It is refunded [${refund.label}].`;
  const proposal = {
    args: { id, cents: Number(cents), reason: `Asked as ${Math.random()}` },
    rationale: 'It is owed.',
    evidence: [order.label],
  };
  return { calls: [{ name: 'propose_refund', args: proposal }] };
}

export const model = (name: string) => Object.assign(scriptedModel(act), { model: name });
