// What each front end tells of an outage at the provider.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { createCustomerClient } from '../../client/index.ts';
import { stepsOf } from '../../console/sessions/steps.ts';
import { scriptedModel } from '../../testing/index.ts';
import { createProject } from '../cli/bridle.ts';
import { useHarness } from '../support/harness.ts';
import { startProvider } from '../support/provider.ts';
import { until } from '../support/waiting.ts';

let outage: object | undefined = { status: 529 };
const provider = await startProvider(
  () => outage ?? { text: 'Hello.' },
  () => outage,
);
const told: string[] = [];
const receiver = createServer(async (request, response) => {
  told.push((await json(request)).data.sessionId);
  response.end();
}).listen(0, '127.0.0.1');
await once(receiver, 'listening');
const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
const bridle = await useHarness({
  learn: false,
  models: { fetch: provider.model('anthropic', { retry: { initialDelay: '1ms' } }), judge: scriptedModel([]) },
  webhooks: [{ url, secret: `whsec_${Buffer.alloc(32, 7).toString('base64')}`, events: ['agent.model_waiting'] }],
});
const project = await createProject({ BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.operator });
afterAll(async () => {
  await Promise.all([project.remove(), provider.close()]);
  receiver.close();
});

test('run, chat, a customer and a webhook are told of an outage once, and the answer follows', async () => {
  const [run, chat] = [project.start(['run', 'Hi']), project.start(['chat'])];
  chat.child.stdin.end('Hi\n');
  await Promise.all([run, chat].map(({ printed }) => printed('waiting for the provider')));
  const { id } = await bridle.operator.sessions.create({ audience: 'customer', subject: { id: 'c-1' } });
  expect(await bridle.say(id, 'Hi')).toMatchObject({ status: 'waiting', state: 'open' });
  const { token } = await bridle.operator.sessions.customerToken(id);
  expect(await createCustomerClient({ url: bridle.url, token }).session()).toMatchObject({ status: 'working' });
  const ids = (await bridle.operator.sessions.list()).items.map((session) => session.id);
  const waits = () => Promise.all(ids.map((each) => bridle.data(each, 'agent.model_waiting')));
  await until(async () => (await waits()).some(({ length }) => length > 1));
  const modelSteps = async () =>
    stepsOf((await bridle.auditor.overviews.timeline(id)).items).filter(({ phase }) => phase === 'model');
  await until(async () => (await modelSteps()).at(-1).flag?.text === 'Waiting for the provider');
  outage = undefined;

  for (const { code, stdout, stderr } of await Promise.all([run.ended, chat.ended])) {
    expect([code, stdout]).toEqual([0, expect.stringContaining('Hello.')]);
    expect((stdout + stderr).match(/waiting for the provider/g)).toHaveLength(1);
  }
  expect((await run.ended).stderr).toContain('Passed: form');
  await bridle.reaches(id, 'idle');
  expect((await modelSteps()).filter(({ open, flag }) => open || flag)).toEqual([]);
  await until(() => told.length >= ids.length);
  expect(told.sort()).toEqual(ids.sort());
});
