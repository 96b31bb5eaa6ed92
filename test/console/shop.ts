// A shop whose model acts on the first word of a message, with the order's id as the second.
import { z } from 'zod';
import { type Config, TransportError, tool } from '../../index.ts';
import { type ScriptedReply, type ScriptedRequest, scriptedModel } from '../../testing/index.ts';
import { never } from '../support/waiting.ts';

/** What a test sets, and what the tools and the model have done. */
export const shop = {
  refunded: [] as object[],
  /** Why an undo is refused, if it is. */
  undoRefusal: '',
  /** What `hostile` puts in a tool's result, the arguments, the rationale and the reply. */
  hostile: '',
  /** The model writes half of its reply to `slowly`, and then waits for this. */
  held: Promise.resolve() as Promise<unknown>,
};

const order = z.object({ orderId: z.string() });

const tools = (autoApprove: string) => [
  tool({
    name: 'get_order',
    tier: 'read',
    description: 'Look up an order',
    input: order,
    retry: { attempts: 1 },
    run({ orderId }) {
      if (orderId === 'down') throw new TransportError('The order service answered 503');
      return {
        orderId,
        status: 'delivered',
        paidCents: 8400,
        note: orderId === 'evil' ? shop.hostile : 'Two jars broke',
      };
    },
  }),
  tool({
    name: 'refund',
    tier: 'irreversible',
    description: 'Refund an order',
    input: order.extend({ cents: z.int().positive(), memo: z.string().optional(), notify: z.boolean().optional() }),
    requires: [{ tool: 'get_order', same: ['orderId'] }],
    autoApprove,
    review: { expiresAfter: '3d' },
    dryRun: ({ cents }) => ({ wouldPayCents: cents, to: 'the original card' }),
    run(args) {
      if (args.orderId === 'lost') throw new TransportError('The bank did not answer');
      return { refunds: shop.refunded.push(args) };
    },
    undo() {
      if (shop.undoRefusal) throw Object.assign(new Error(shop.undoRefusal), { status: 409 });
      return 'Charged again';
    },
  }),
  tool({
    name: 'write_off',
    tier: 'irreversible',
    description: 'Write a debt off',
    input: order.extend({ cents: z.int(), memo: z.string() }),
    review: { quorum: 2 },
    run: () => 'Written off',
  }),
  tool({
    name: 'cancel',
    tier: 'irreversible',
    description: 'Cancel your order',
    input: order,
    confirm: true,
    autoApprove: 'true',
    run: () => 'Cancelled',
  }),
];

function answer({ input, messages, results }: ScriptedRequest): ScriptedReply | Promise<ScriptedReply> {
  const [looked, done] = results;
  const [verb = '', orderId] = input.toLowerCase().split(' ');
  if (verb === 'photo') return `It is a jar ${/\[e\d+\]/.exec(messages.at(-1).text)}.`;
  // Enough rounds for a checkpoint, and then no end.
  if (verb === 'survey')
    return results.length < 25 ? { calls: [{ name: 'get_order', args: { orderId: `s${results.length}` } }] } : never;
  if (verb === 'help') return { calls: [{ name: 'escalate', args: { reason: 'They ask for a person.' } }] };
  if (!['look', 'refund', 'small', 'write_off', 'cancel', 'hostile'].includes(verb)) return 'Thank you!';
  if (!looked) return { calls: [{ name: 'get_order', args: { orderId } }] };
  const hostile = verb === 'hostile' ? shop.hostile : undefined;
  if (verb === 'look') return `The order was **delivered** [${looked.label}].`;
  if (done) return hostile ?? `I have seen to it [${done.label ?? looked.label}].`;
  const name = `propose_${verb === 'write_off' || verb === 'cancel' ? verb : 'refund'}`;
  const args =
    verb === 'cancel'
      ? { orderId }
      : { orderId, cents: verb === 'small' ? 500 : 8400, memo: hostile ?? 'Broken in transit' };
  const rationale = hostile ?? `The jars broke, so the customer is owed their money [${looked.label}].`;
  return { calls: [{ name, args: { args, rationale, evidence: [looked.label] } }] };
}

export function shopConfig(autoApprove = 'args.cents <= 2000'): Config {
  const scripted = scriptedModel(answer, { countTokens: (text) => Math.ceil(text.length / 4) });
  const call: typeof scripted.call = async (request, options) => {
    const last = request.messages.at(-1);
    if (last?.role === 'user' && last.text.includes('slowly')) {
      options.onText('Thank');
      await shop.held;
      return scripted.call(request, { ...options, onText: (word) => word !== 'Thank' && options.onText(word) });
    }
    return scripted.call(request, options);
  };
  const vision = scriptedModel(() => JSON.stringify({ description: 'A jar.', tags: ['jar'], confidence: 0.9 }));
  return { models: { fetch: { ...scripted, call }, vision }, tools: tools(autoApprove), learn: false };
}
