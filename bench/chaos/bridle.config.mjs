// Tools that act on the ledger over HTTP. Every request names its process, so that a fault can be aimed at it.
import { randomUUID } from 'node:crypto';
import { defineConfig, tool } from 'bridle-harness';
import { z } from 'zod';

const { CHAOS_LEDGER_URL, CHAOS_MODEL_URL, CHAOS_AUTO_APPROVED_CENTS } = process.env;

// Two releases run side by side, as during a deploy, and a process that is started again may be of the other.
const release = process.pid % 2;

async function ask(action, body, { idempotencyKey: key, signal }) {
  const response = await fetch(`${CHAOS_LEDGER_URL}/${action}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${process.pid}` },
    body: JSON.stringify({ ...body, key, release }),
    signal,
  });
  return response.json();
}

const read = (name, lane, shape = { job: z.string() }) =>
  tool({
    name,
    description: 'Look a job up',
    tier: 'read',
    lane,
    input: z.object(shape),
    run: (args, context) => ask('read', { ...args, tool: name }, context),
  });

const job = { job: z.string(), cents: z.int() };
const stamped = {
  ...job,
  ref: z.string().default(randomUUID),
  due: z.iso
    .date()
    .transform((day) => new Date(day))
    .prefault('2030-01-01'),
};

const effect = (name, options) =>
  tool({
    name,
    description: 'Carry a job out',
    input: z.object(stamped),
    timeout: '8s',
    precondition: (args, context) => ask('check', { ...args, tool: name }, context),
    run: (args, context) => ask('apply', { ...args, tool: name }, context),
    ...options,
  });

const find = (args, context) => ask('find', args, context);
const write = { tier: 'write', readBack: (args, _, context) => find(args, context) };
const payment = { tier: 'irreversible', autoApprove: `args.cents <= ${CHAOS_AUTO_APPROVED_CENTS}` };
const reconcile = async (args, context) => ({ happened: await find(args, context), result: { done: args.job } });

export default defineConfig({
  instructions: 'Carry out each job that you are given.',
  models: {
    fetch: {
      provider: 'openai-compatible',
      baseUrl: CHAOS_MODEL_URL,
      apiKey: String(process.pid),
      model: 'chaos',
      price: { input: 1, output: 1 },
    },
  },
  tools: [
    read('look', 'local'),
    read('look_queued', 'queued'),
    read('look_account', 'local', { account: z.string() }),
    effect('draw', {
      ...write,
      input: z.object({ ...job, account: z.string() }),
      requires: [{ tool: 'look_account', same: ['account'] }],
      policy: [{ rule: 'args.cents <= results.look_account.left', reason: 'The account does not hold that much.' }],
    }),
    effect('pay_changing', {
      ...payment,
      input: z.object(release ? { ...job, currency: z.string().default('EUR') } : job),
    }),
    effect('note', write),
    effect('note_idempotent', { ...write, idempotent: true }),
    effect('pay', payment),
    effect('pay_idempotent', { ...payment, idempotent: true }),
    effect('pay_reconciled', { ...payment, reconcile }),
  ],
});
