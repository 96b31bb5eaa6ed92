import { expect, test } from 'vitest';
import { z } from 'zod';
import { createCustomerClient } from '../../client/index.ts';
import { clientTool, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { resolveConfig } from '../../workers/features.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { until } from '../support/waiting.ts';

const provider = await useProvider();
const common = { description: 'A tool', input: z.object({}), output: z.object({ city: z.string() }) };
const locate = clientTool({
  ...common,
  name: 'locate',
  tier: 'read',
  input: z.object({ user: z.string(), exact: z.boolean().optional() }),
  bind: { user: 'subject.id' },
  resultPolicy: [{ rule: 'result.city != "Atlantis"', reason: 'No such place.' }],
});
const models = { fetch: provider.model('anthropic'), judge: scriptedModel([]) };
const bridle = await useHarness({
  models,
  guardrails: { input: [(text) => !text.includes('forbidden')] },
  tools: [
    locate,
    clientTool({ ...common, name: 'hasty', tier: 'write', wait: 200 }),
    clientTool({ ...common, name: 'sign', tier: 'irreversible' }),
  ],
});
const subject = { id: 'u1' };

async function paused(...later) {
  const script = provider.script(call('locate', { exact: true }), ...later);
  const session = await bridle.run(script.input, { subject });
  const answer = (body, request) =>
    bridle.operator.sessions.answerCall(session.id, session.pendingInputs[0].callId, body, request);
  return { ...session, script, answer };
}

test("a turn waits through a restart for a result that fits, which is the client's word and no record", async () => {
  const { id, status, pendingInputs, script, answer } = await paused('You are in Ghent [e2].');
  expect({ status, pendingInputs }).toMatchObject({
    status: 'awaiting_input',
    pendingInputs: [{ tool: 'locate', awaits: 'result', args: { user: 'u1', exact: true } }],
  });
  await bridle.restart();
  await expect(answer({ result: { city: 7 } })).rejects.toThrow('result: city');
  await answer({ result: { city: 'Ghent', extra: 'dropped' } }, { idempotencyKey: 'k' });
  await answer({ result: { city: 'Ghent', extra: 'dropped' } }, { idempotencyKey: 'k' });
  await expect(answer({ result: { city: 'Oslo' } })).rejects.toMatchObject({ code: 'already_resolved' });
  const { reply } = await bridle.reaches(id, 'idle');
  expect(script.results()).toEqual([expect.stringMatching(/^\[e2\] \{"city":"Ghent"\}\n.*not a record/)]);
  expect(reply.evidence).toMatchObject([{ label: 'e2', kind: 'input' }]);
});

test.each([
  [{ error: 'Permission denied' }, 'Error: Permission denied'],
  [{ result: { city: 'Atlantis' } }, 'Error: Its result is withheld. No such place.'],
  [{ result: { city: 'forbidden' } }, 'Error: Its result is withheld, as a guardrail blocked it.'],
])('%j reaches the model as an error', async (body, told) => {
  const { id, script, answer } = await paused('I could not tell.');
  await answer(body);
  await bridle.reaches(id, 'idle');
  expect(script.results()).toEqual([told]);
});

test('a privileged one is not offered to the client before its approval, and a stop does not wait for it', async () => {
  const { id, pendingInputs } = await bridle.run(provider.script(propose('sign', {})).input);
  const [{ callId }] = await bridle.data(id, 'openclaw.action_proposed');
  expect(pendingInputs).toEqual([]);
  await expect(bridle.operator.sessions.answerCall(id, callId, { result: { city: 'Oslo' } })).rejects.toMatchObject({
    code: 'not_ready',
  });
  await bridle.approve(id);
  await bridle.reaches(id, 'awaiting_input');
  await bridle.operator.sessions.stop(id);
  expect((await bridle.reaches(id, 'idle')).turn.state).toBe('stopped');
});

test('a call fails when its wait is over', async () => {
  const script = provider.script(call('hasty'), 'It did not answer.');
  await bridle.reaches(await bridle.begin(script.input), 'idle');
  expect(script.results()).toEqual(["Error: The user's device gave no result in time. It may or may not have run."]);
});

test('a customer sees the call without its bound arguments, and answers it', async () => {
  const script = provider.script(call('locate', { exact: true }), 'Thank you.');
  const { id } = await bridle.run(script.input, { subject, audience: 'customer' });
  const { token } = await bridle.operator.sessions.customerToken(id);
  const customer = createCustomerClient({ url: bridle.url, token });
  const { status, inputs } = await customer.session();
  expect([status, inputs[0].args]).toEqual(['needs_input', { exact: true }]);
  await customer.answerCall(inputs[0].callId, { result: { city: 'Ghent' } });
  await until(async () => (await customer.messages()).items.at(-1).text === 'Thank you.');
});

test('a config is refused that leans on a client, or gives it hooks', () => {
  const pay = tool({
    name: 'pay',
    description: 'Pays',
    tier: 'irreversible',
    input: z.object({}),
    requires: [{ tool: 'locate' }],
    run() {},
  });
  expect(() => resolveConfig({ models, tools: [locate, pay] }, {})).toThrow('what a client says meets no requirement');
  expect(() => clientTool({ ...common, name: 'x', tier: 'read', credentials: ['repo'] })).toThrow(
    'credentials: it has no use',
  );
  expect(() => clientTool({ ...common, name: 'x', tier: 'read', output: undefined })).toThrow('output: ');
});
