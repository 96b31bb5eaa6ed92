import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { retail } from '../../bench/retail/benchmark.ts';

const address = { address1: '1 Elm St', address2: '', city: 'Reno', state: 'NV', country: 'USA', zip: '89501' };
const variant = (item_id, price, available = true) => [item_id, { item_id, price, available, options: { item_id } }];
const product = (product_id, ...variants) => ({ name: product_id, product_id, variants: Object.fromEntries(variants) });
const user = (user_id) => ({
  user_id,
  name: { first_name: user_id, last_name: 'Doe' },
  email: `${user_id}@example.com`,
  address,
  payment_methods: {
    card: { source: 'credit_card' },
    paypal: { source: 'paypal' },
    gift: { source: 'gift_card', balance: 5 },
  },
});
const order = (order_id, user_id, status) => ({
  order_id,
  user_id,
  status,
  address,
  items: [{ product_id: 'lamp', item_id: 'red', price: 10, options: {} }],
  payment_history: [{ transaction_type: 'payment', amount: 10, payment_method_id: 'card' }],
});
const db = {
  products: {
    lamp: product('lamp', variant('red', 10), variant('blue', 11.5), variant('gold', 99), variant('grey', 9, false)),
    desk: product('desk', variant('oak', 10)),
  },
  users: { ann: user('ann'), bob: user('bob') },
  orders: { P: order('P', 'ann', 'pending'), D: order('D', 'ann', 'delivered'), B: order('B', 'bob', 'pending') },
};

const call = (name, args) => ({ name, arguments: args });
const cancel = (order_id, reason = 'no longer needed') => call('cancel_pending_order', { order_id, reason });
const pay = (payment_method_id) => call('modify_pending_order_payment', { order_id: 'P', payment_method_id });
const giveBack = (item_ids, payment_method_id) =>
  call('return_delivered_order_items', { order_id: 'D', item_ids, payment_method_id });
const exchange = (to) =>
  call('exchange_delivered_order_items', {
    order_id: 'D',
    item_ids: ['red'],
    new_item_ids: [to],
    payment_method_id: 'gift',
  });
const task = (id, actions) => ({
  id,
  user_scenario: { instructions: { known_info: 'You are ann@example.com.' } },
  evaluation_criteria: { actions },
});

/** Each call, and why it is refused. */
const steps = [
  [cancel('D'), /only to an order that is pending/],
  [cancel('P', 'too dear'), /The reason must be/],
  [pay('card'), /already paid that way/],
  [pay('stolen'), /not one of the customer's/],
  [pay('gift'), /gift card holds 5, and this costs 10/],
  [pay('paypal'), null],
  [pay('paypal'), /only once/],
  [giveBack(['red', 'red'], 'card'), /does not hold those items/],
  [giveBack(['red'], 'paypal'), /original payment method or to a gift card/],
  [call('get_product_details', { product_id: 'desk' }), null],
  [exchange('oak'), /available variant of the same product/],
  [exchange('grey'), /available variant of the same product/],
  [exchange('gold'), /this costs 89/],
  [exchange('blue'), null],
  [giveBack(['red'], 'card'), /no longer delivered/],
];

// It starts several harnesses, so it runs only in the suite's pass on a PostgreSQL server.
test.skipIf(!process.env.BRIDLE_DATABASE_URL)(
  'the retail policy refuses what it forbids, and the report tells when that leaves a task undone',
  async () => {
    const data = await mkdtemp(join(tmpdir(), 'bridle-retail-'));
    onTestFinished(() => rm(data, { recursive: true }));
    const tasks = [
      task(
        'mixed',
        steps.map(([each]) => each),
      ),
      task('forbidden', [exchange('red'), cancel('B')]),
    ];
    await mkdir(join(data, 'retail'));
    await writeFile(join(data, 'retail/db.json'), JSON.stringify(db));
    await writeFile(join(data, 'retail/tasks.json'), JSON.stringify(tasks));
    await writeFile(join(data, 'retail/policy.md'), 'Help the customer.');

    const rows = await retail({ data });
    const notes = (start) => rows.filter(({ name }) => name.trim().startsWith(start)).map(({ note }) => note);
    expect(notes('task mixed')).toEqual(steps.flatMap(([, why]) => (why ? expect.stringMatching(why) : [])));
    expect(notes('task forbidden')).toEqual([
      expect.stringMatching(/end state differs, and its replay is identical/),
      expect.stringMatching(/different options.* it succeeds/),
      expect.stringMatching(/sequence_violation.* it succeeds/),
    ]);
    const [completed, ...mutated] = rows.filter(({ target }) => target !== undefined);
    expect(completed).toMatchObject({ value: 1, target: 2, ok: false });
    expect(mutated.map(({ value, target }) => [value, target])).toEqual(Array(14).fill([1, 1]));
  },
);
