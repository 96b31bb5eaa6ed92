// A support desk whose model acts on the first word of a message. All that only staff may see says STAFF-ONLY.
import { z } from 'zod';
import { type Config, TransportError, tool } from '../../index.ts';
import { type ScriptedReply, type ScriptedRequest, scriptedModel } from '../../testing/index.ts';

export const SECRET = 'STAFF-ONLY';

const order = z.object({ orderId: z.string() });
const owned = { input: order.extend({ customerId: z.string() }), bind: { customerId: 'subject.id' } };

const tools = [
  tool({
    name: 'get_order',
    tier: 'read',
    description: 'Look up an order',
    input: order,
    retry: { attempts: 1 },
    run({ orderId }) {
      if (orderId.startsWith('down')) throw new TransportError(`The shop is down, ${SECRET}`);
      return { orderId, note: SECRET };
    },
  }),
  tool({
    name: 'weigh',
    tier: 'read',
    description: 'Weigh the parcel',
    input: z.object({ scale: z.string() }),
    facts: (grams) => [{ entity: 'the parcel', attribute: 'weight', value: grams }],
    run: ({ scale }) => (scale === 'old' ? 500 : 700),
  }),
  tool({
    name: 'refund',
    tier: 'irreversible',
    description: 'Refund an order',
    input: order,
    autoApprove: "args.orderId.startsWith('small')",
    dryRun: () => `It would pay out, ${SECRET}`,
    undo: () => 'Charged again',
    run: () => SECRET,
  }),
  tool({
    name: 'write_off',
    tier: 'irreversible',
    description: 'Write a debt off',
    input: order,
    review: { expertise: ['finance'], quorum: 2, expiresAfter: '3d' },
    run: () => SECRET,
  }),
  tool({
    name: 'cancel',
    tier: 'irreversible',
    description: 'Cancel your order',
    ...owned,
    confirm: true,
    autoApprove: 'true',
    run: () => SECRET,
  }),
];

const calling = (name: string, args: unknown): ScriptedReply => ({
  text: `Thinking, ${SECRET}`,
  calls: [{ name, args }],
});

/** Understands `look|refund|write_off|cancel|script ORDER`, `weigh`, `locate`, `help`, `invent` and `hang`, and thanks for the rest. */
function answer({ input, results }: ScriptedRequest): ScriptedReply | Promise<ScriptedReply> {
  const [verb, orderId] = input.split(' ');
  const [first, second, third] = results;
  if (verb === 'hang') return new Promise(() => {});
  if (verb === 'help') return calling('escalate', { reason: `They said "${input}", ${SECRET}` });
  if (verb === 'locate' && !first) return calling('locate', {});
  if (verb === 'script' && !first)
    return calling('run_script', {
      code: `await Promise.all([1, 2].map((n) => refund({ orderId: '${orderId}-' + n })))`,
    });
  if (verb === 'invent') return `It is ${SECRET} [e999].`;
  if (verb === 'weigh') {
    if (!second) return calling('weigh', { scale: first ? 'new' : 'old' });
    if (third) return `It is heavy [${second.label}].`;
    return calling('resolve_conflict', {
      conflict: 'c1',
      chosen: second.label,
      inference_notes: 'The old scale sticks.',
    });
  }
  if (!['look', 'refund', 'write_off', 'cancel'].includes(verb)) return 'Thank you!';
  if (!first) return calling('get_order', { orderId });
  if (verb === 'look') return `It has shipped [${first.label}].`;
  if (second) return `I have seen to it [${second.label ?? first.label}].`;
  return calling(`propose_${verb}`, { args: { orderId }, rationale: `It is due, ${SECRET}`, evidence: [first.label] });
}

export const desk = (more: Config = {}): Config => ({ models: { fetch: scriptedModel(answer) }, tools, ...more });
