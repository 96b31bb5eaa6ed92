import { z } from 'zod';
import { type Config, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { useHarness } from '../support/harness.ts';

/** A shop with `count` orders, in which every fifth was charged 10.50 too much. */
export function shop(count: number) {
  const orders = Array.from({ length: count }, (_, n) => ({
    id: `ORD-${1000 + n}`,
    total: 200 + n,
    charged: 200 + n + (n % 5 === 0 ? 10.5 : 0),
  }));
  const ran: { tool: string; args: Record<string, unknown> }[] = [];
  const reads = { now: 0, most: 0 };
  const note = (name: string) => (args) => ran.push({ tool: name, args }) && { done: args.id };
  const byId = z.object({ id: z.string() });
  const tools = [
    tool({
      name: 'list_orders',
      tier: 'read',
      description: 'The ids of all orders',
      input: z.object({}),
      run: () => orders.map(({ id }) => id),
    }),
    tool({
      name: 'get_order',
      tier: 'read',
      description: 'One order',
      input: byId,
      async run({ id }) {
        reads.most = Math.max(reads.most, ++reads.now);
        await new Promise((resolve) => setTimeout(resolve, 5));
        reads.now -= 1;
        const order = orders.find((each) => each.id === id);
        if (!order) throw new Error('No such order');
        return order;
      },
    }),
    tool({
      name: 'flag_order',
      tier: 'write',
      description: 'Flag an order',
      input: byId,
      readBack: () => true,
      run: note('flag_order'),
    }),
    tool({
      name: 'refund',
      tier: 'irreversible',
      description: 'Refund an order',
      input: z.object({ id: z.string(), amount: z.number() }),
      requires: [{ tool: 'get_order', same: ['id'] }],
      policy: [{ rule: 'args.amount <= results.get_order.charged', reason: 'It is more than was charged.' }],
      run: note('refund'),
    }),
  ];
  return { orders, tools, ran, reads };
}

/** A model that runs the code which `script` was last given under a message, and then says `reply`. */
export async function useScripts(config: Config, options?: Parameters<typeof useHarness>[1]) {
  const plans = new Map<string, { code: (request) => string; reply: (result) => string }>();
  const model = scriptedModel(
    (request) => {
      const plan = plans.get(/^Job \w+/.exec(request.input)?.[0] ?? '');
      const result = request.results.find(({ name }) => name === 'run_script');
      if (!plan) return 'Hello.';
      return result ? plan.reply(result) : { calls: [{ name: 'run_script', args: { code: plan.code(request) } }] };
    },
    { privacy: 'partial' },
  );
  const bridle = await useHarness({ models: { fetch: model }, scripts: true, followLeads: false, ...config }, options);

  /** Gives the message that makes the model run `code`. */
  function job(code: string | ((request) => string), { says = '', reply = (_) => 'Finished.' } = {}) {
    const name = `Job ${[...String(plans.size)].map((digit) => 'abcdefghij'[Number(digit)]).join('')}`;
    plans.set(name, { code: typeof code === 'string' ? () => code : code, reply });
    return `${name}. ${says}`.trim();
  }

  /** What the script gave, and what the model was then sent. */
  async function outcome(id: string, input: string) {
    const returned = (await bridle.data(id, 'agent.tool_returned')).findLast(({ tool }) => tool === 'run_script');
    const [{ note = '' } = {}] = await bridle.data(id, 'agent.script_ended');
    const request = model.requests.findLast((each) => each.input.startsWith(`${input.split('.')[0] as string}.`));
    const shown = request?.results.find(({ name }) => name === 'run_script')?.text ?? '';
    return {
      ok: returned?.ok,
      ...JSON.parse(returned?.text ?? '{}'),
      note,
      shown,
      sent: JSON.stringify(request?.messages),
    };
  }

  async function run(code: Parameters<typeof job>[0], more: Parameters<typeof job>[1] & { session?: object } = {}) {
    const input = job(code, more);
    const session = await bridle.run(input, more.session);
    return { session, ...(await outcome(session.id, input)) };
  }
  return { bridle, model, job, outcome, run };
}
