// Effects on one record, from many sessions.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { TransportError, tool } from '../../index.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';

const PAID = 24_900;
const orders = new Map<string, { refunded: number; looks: number; busy: number; overlaps: number; loses?: true }>();
const newOrder = (more = {}) => {
  const id = `order-${orders.size}`;
  orders.set(id, { refunded: 0, looks: 0, busy: 0, overlaps: 0, ...more });
  return id;
};
async function refund(id: string, cents: number) {
  const order = orders.get(id);
  order.overlaps += order.busy++;
  const { refunded } = order;
  await sleep(30);
  Object.assign(order, { refunded: refunded + cents, busy: order.busy - 1 });
  if (order.loses) throw new TransportError('The answer was lost');
  return 'Refunded';
}
const refunding = (name: string, options = {}) =>
  tool({
    name,
    description: 'Refund',
    tier: 'irreversible',
    input: z.object({ orderId: z.string(), cents: z.int() }),
    requires: [{ tool: 'get_order', same: { orderId: 'id' } }],
    policy: [
      { rule: 'args.cents + results.get_order.refunded <= results.get_order.paid', reason: 'Over what was paid.' },
    ],
    run: ({ orderId, cents }) => refund(orderId, cents),
    ...options,
  });

const provider = await useProvider();
const configWith = (later) => ({
  models: { fetch: provider.model('openai') },
  learn: false,
  tools: [
    tool({
      name: 'get_order',
      description: 'Look',
      tier: 'read',
      input: z.object({ id: z.string() }),
      run: ({ id }) => ++orders.get(id).looks && { paid: PAID, refunded: orders.get(id).refunded },
    }),
    refunding('refund'),
    refunding('tightened', later),
    refunding('adjust', { tier: 'write', readBack: () => true }),
    refunding('listed', {
      policy: [{ rule: 'calls.get_order.all(c, args.cents + c.result.refunded <= c.result.paid)', reason: 'Over.' }],
    }),
    refunding('small', { autoApprove: 'args.cents <= 100' }),
    refunding('first', { autoApprove: 'results.get_order.refunded == 0', autoApproveRepeats: true }),
  ],
});
const bridle = await useHarness(configWith({ requires: [{ tool: 'get_order' }] }));

const scriptFor = (name: string, orderId: string, cents: number) =>
  provider.script(
    call('get_order', { id: orderId }),
    name === 'adjust' ? call(name, { orderId, cents }) : propose(name, { orderId, cents }),
    'Thank you.',
  );
async function ask(name: string, orderId: string, cents: number) {
  const script = scriptFor(name, orderId, cents);
  return { script, ...(await bridle.run(script.input)) };
}
const settle = (sessions) =>
  Promise.all(sessions.map(({ id }) => bridle.approve(id).then(() => bridle.reaches(id, 'idle'))));

test('of three approved refunds, only what was paid goes back, and each reviewer sees the twin', async () => {
  const orderId = newOrder();
  const sessions = [];
  for (const cents of [PAID, PAID, 2000]) sessions.push(await ask('refund', orderId, cents));
  const [first, second] = await Promise.all(sessions.map(({ id }) => bridle.proposal(id)));
  expect(second.held.detail).toContain(`It repeats ${first.id}, which is waiting too`);
  await settle(sessions);

  expect([PAID, 2000]).toContain(orders.get(orderId).refunded);
  expect(sessions.filter(({ script }) => /Another session.*Over what was paid/.test(script.results()[1]))).toHaveLength(
    2,
  );
});

test.each(['listed', 'tightened'])(
  'the same holds of a rule on `calls`, and of a `same` that a deploy adds: %s',
  async (name) => {
    const orderId = newOrder();
    const sessions = [await ask(name, orderId, PAID), await ask(name, orderId, PAID)];
    if (name === 'tightened') await bridle.restart({ config: configWith({}) });
    await settle(sessions);
    expect(orders.get(orderId).refunded).toBe(PAID);
  },
);

test('refunds that fit together all run, and the first needs no second look', async () => {
  const orderId = newOrder();
  await settle([await ask('refund', orderId, 100), await ask('refund', orderId, 200)]);
  expect(orders.get(orderId)).toMatchObject({ refunded: 300, looks: 3, overlaps: 0 });
});

test('a twin that waits in another session keeps a rule from approving, until it is withdrawn', async () => {
  const orderId = newOrder();
  const waiting = await ask('small', orderId, 5000);
  const twin = await ask('small', orderId, 50);
  expect((await bridle.proposal(twin.id)).held.reason).toBe('repeat');
  for (const { id } of [waiting, twin])
    await bridle.operator.sessions.close(id).then(() => bridle.reaches(id, 'closed'));
  expect([(await ask('small', orderId, 50)).status, orders.get(orderId).refunded]).toEqual(['idle', 50]);
});

test('the rule that approved a call must hold of the record as it is when the call runs', async () => {
  const orderId = newOrder();
  await Promise.all([1, 2, 3].map(() => ask('first', orderId, 10)));
  expect(orders.get(orderId).refunded).toBe(10);
});

test('nothing that is judged by a record runs while an effect on it is in doubt', async () => {
  const orderId = newOrder({ loses: true });
  const lost = await ask('adjust', orderId, 10);
  orders.get(orderId).loses = undefined;
  expect((await ask('adjust', orderId, 20)).script.results()[1]).toContain('not known yet');
  await bridle.reviewer.deadLetters.resolve(lost.openDeadLetters[0], { action: 'skip' });
  await bridle.reaches(lost.id, 'idle');
  await ask('adjust', orderId, 20);
  expect(orders.get(orderId).refunded).toBe(30);
});

test('in any race of tools and amounts, effects do not overlap, and no more is refunded than was paid', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.constantFrom('adjust', 'refund'), fc.integer({ min: 5000, max: PAID })), {
        minLength: 3,
        maxLength: 5,
      }),
      async (asks) => {
        const orderId = newOrder();
        await Promise.all(
          asks.map(async ([name, cents]) => {
            const session = await ask(name, orderId, cents);
            if (session.status === 'awaiting_approval') await settle([session]);
          }),
        );
        const { refunded, overlaps } = orders.get(orderId);
        expect([overlaps, refunded > 0, refunded <= PAID]).toEqual([0, true, true]);
      },
    ),
    { seed: 1, numRuns: 4 },
  ));
