import assert from 'node:assert/strict';
import { after, beforeEach, test } from 'node:test';
import { createCustomerClient } from 'bridle-harness/client';
import { createTestHarness, scriptedModel } from 'bridle-harness/testing';
import config from './bridle.config.ts';
import { refunds } from './shop.ts';

const model = scriptedModel(({ input, results: [order, refund] }) => {
  const orderId = /A-\d+/.exec(input)?.[0];
  // With no order in the message, this is the turn that a reviewer's decision starts.
  if (!orderId) return 'I have refunded your order.';
  if (!order) return { calls: [{ name: 'get_order', args: { orderId } }] };
  if (order.isError) return 'I could not find that order.';
  if (!refund) return { calls: [{ name: 'propose_refund', args: { orderId, cents: JSON.parse(order.text).cents } }] };
  return refunds.size > 0 ? 'I have refunded your order.' : 'A colleague will review your refund.';
});

const harness = await createTestHarness({ ...config, models: { fetch: model } });
const { operator, reviewer } = harness.clients;
const ask = (input: string) => harness.run(input, { audience: 'customer', subject: { id: 'customer-1' } });

beforeEach(() => refunds.clear());
after(() => harness.close());

test('a small refund is paid at once', async () => {
  const { reply } = await ask('Please refund order A-1001.');
  assert.equal(reply?.text, 'I have refunded your order.');
  assert.deepEqual([...refunds.values()], [{ orderId: 'A-1001', cents: 1800 }]);
});

test("another customer's order is not found", async () => {
  const { reply } = await ask('Please refund order A-1003.');
  assert.equal(reply?.text, 'I could not find that order.');
  assert.equal(refunds.size, 0);
});

test("a large refund waits for a reviewer, and the customer's browser hears the outcome", async () => {
  const session = await ask('Please refund order A-1002.');
  assert.equal(session.reply?.text, 'A colleague will review your refund.');
  assert.equal(refunds.size, 0);

  const [proposal] = (await reviewer.proposals.list({ status: 'pending' })).items;
  assert.ok(proposal);
  await reviewer.proposals.decide(proposal.id, { decision: 'approve', digest: proposal.digest });

  const { token } = await operator.sessions.customerToken(session.id);
  const browser = createCustomerClient({ url: harness.url, token });
  for await (const frame of browser.stream({ signal: AbortSignal.timeout(30_000) })) {
    if (frame.type !== 'message' || frame.text !== 'I have refunded your order.') continue;
    return assert.deepEqual([...refunds.values()], [{ orderId: 'A-1002', cents: 24900 }]);
  }
  assert.fail('The customer was not told.');
});
