import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createTestHarness, scriptedModel } from 'bridle-harness/testing';
import config from './bridle.config.ts';
import { ordersOf } from './orders.ts';
import { withWorker } from './worker.ts';

const model = scriptedModel([
  { calls: [{ name: 'transfer_to_purchasing' }] },
  { calls: [{ name: 'choose_delivery', args: { item: 'monitor' } }] },
  { calls: [{ name: 'propose_place_order', args: { item: 'monitor', delivery: 'home' } }] },
  'I have ordered your monitor.',
]);

const harness = await createTestHarness({ ...config, models: { fetch: model } });
const { sessions } = harness.clients.operator;
after(() => harness.close());

test("purchasing asks where an item goes, and orders it through the app's workflow", () =>
  withWorker(harness.temporalAddress, async () => {
    const session = await harness.run('I need a monitor.', {
      subject: { id: 'user-1', team: 'design' },
      context: { office: 'south' },
    });
    const [asked] = session.pendingInputs;
    assert.equal(asked?.tool, 'choose_delivery');
    assert.deepEqual(ordersOf('user-1'), []);

    // The page does this in the app.
    await sessions.answerCall(session.id, asked.callId, { result: { delivery: 'home' } });
    for await (const { type } of sessions.stream(session.id)) if (type === 'agent.turn.completed') break;
    const { reply } = await sessions.get(session.id);
    assert.equal(reply?.text, 'I have ordered your monitor.');
    assert.deepEqual(ordersOf('user-1'), [
      { number: 'EQ-1001', userId: 'user-1', item: 'monitor', delivery: 'home', status: 'shipped' },
    ]);
    assert.match(JSON.stringify(model.requests.at(-1)), /design team, and is at the south office/);
  }));
