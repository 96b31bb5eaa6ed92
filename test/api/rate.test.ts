import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { createClient, createCustomerClient } from '../../client/index.ts';
import { tool } from '../../index.ts';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { propose, useProvider } from '../support/scripts.ts';
import { latch, until } from '../support/waiting.ts';

const provider = await useProvider();
const refund = tool({
  name: 'refund',
  tier: 'irreversible',
  description: 'Refund',
  input: z.object({}),
  run: () => 'done',
});
const bridle = await useHarness({
  models: { fetch: provider.model('anthropic') },
  tools: [refund],
  limits: { requestsPerSecond: 40, keylessPerSecond: 1 },
  tenants: { busy: { limits: { runningSessions: 2 } } },
  trustedProxies: ['127.0.0.1'],
});

test('an actor past its rate is refused at once, and another is not', async () => {
  const { key } = await bridle.admin.keys.create({ actor: 'hasty', role: 'operator' });
  const answers = await Promise.all(Array.from({ length: 200 }, () => send(bridle, 'GET /v1/me', { key })));

  const refused = answers.find(({ status }) => status !== 200);
  expect(refused).toMatchObject({ status: 429, body: { code: 'rate_limited' } });
  expect(refused?.headers.get('retry-after')).toBe('1');
  expect((await send(bridle, 'GET /v1/me', { key: bridle.keys.reviewer })).status).toBe(200);
});

describe('requests with no valid key', () => {
  const from = (address: string, route: string, key: string | null) =>
    send(bridle, route, { key, headers: { 'x-forwarded-for': address } });
  async function statuses(request: (index: number) => ReturnType<typeof send>) {
    const all = [];
    for (let index = 0; index < 11; index++) all.push((await request(index)).status);
    return all;
  }

  test('failures are limited by the address that the proxy saw, and lock out no key that has worked', async () => {
    await from('192.0.2.1', 'GET /v1/me', bridle.keys.auditor);
    const answers = await statuses((index) => from(`198.51.100.${index}, 192.0.2.1`, 'GET /v1/me', `brk_${index}`));
    expect(answers).toEqual([...Array(10).fill(401), 429]);

    const refused = await from('192.0.2.1', 'GET /v1/me', null);
    expect(refused.body.code).toBe('rate_limited');
    expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(0);
    expect((await from('192.0.2.1', 'GET /v1/me', bridle.keys.auditor)).status).toBe(200);
    expect((await from('192.0.2.2', 'GET /v1/me', 'brk_0')).status).toBe(401);
  });

  test('routes that need none are limited too, but not the health checks', async () => {
    expect(await statuses(() => from('192.0.2.3', 'GET /nowhere', null))).toEqual([...Array(10).fill(404), 429]);
    expect((await from('192.0.2.3', 'GET /openapi.json', null)).status).toBe(429);
    expect((await from('192.0.2.3', 'GET /healthz', null)).status).toBe(200);
    expect((await from('192.0.2.3', 'GET /readyz', null)).status).toBe(200);
  });
});

test('a tenant at its limit of running sessions has new work shed, and nothing else', async () => {
  const { keys, clients } = bridle.tenants.busy;
  const { operator, reviewer } = clients;
  const post = (route: string, body: object, headers?: Record<string, string>) =>
    send(bridle, `POST ${route}`, { key: keys.operator, body, headers });
  const parked = await operator.sessions.create({
    input: provider.script(propose('refund', {}), 'Done [e2].').input,
    wait: true,
  });
  const chat = await operator.sessions.create({ audience: 'customer', subject: { id: 'ann' } });
  const { token } = (await post(`/v1/sessions/${chat.id}/customer-tokens`, {})).body;

  const model = latch<string>();
  const asked = Array.from({ length: 6 }, () => ({ input: provider.script(() => model.opened).input }));
  const start = (index: number) => post('/v1/sessions', asked[index], { 'idempotency-key': `key-${index}` });
  const burst = await Promise.all(asked.map((_, index) => start(index)));
  const first = burst.findIndex(({ status }) => status === 201);
  const accepted = burst.filter(({ status }) => status === 201).length;
  expect([1, 2]).toContain(accepted);
  if (accepted === 1) await operator.sessions.create(asked[burst.findIndex(({ status }) => status === 429)]);

  const message = { messageId: 'm', role: 'ROLE_USER', parts: [{ text: 'Hello' }] };
  for (const refused of [
    await post('/v1/sessions', { input: 'Hello' }),
    await post(`/v1/sessions/${parked.id}/messages`, { input: 'Hello' }),
    ...(hasFeature('a2a')
      ? [await post('/a2a', { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } })]
      : []),
  ]) {
    expect(refused).toMatchObject({ status: 429, body: { code: 'overloaded' } });
    expect(refused.headers.get('retry-after')).toBe('1');
  }
  await expect(createCustomerClient({ url: bridle.url, token, retryForMs: 0 }).send('Hello')).rejects.toMatchObject({
    code: 'overloaded',
    retryAfterMs: 1000,
    message: 'The service is busy. Try again shortly',
  });
  const waiting = createClient({ url: bridle.url, apiKey: keys.operator });
  await expect(waiting.sessions.create({}, { signal: AbortSignal.timeout(50) })).rejects.toThrow(/timeout/);
  expect((await operator.sessions.list()).items).toHaveLength(4);
  expect((await operator.sessions.messages(parked.id)).items).toHaveLength(1);

  const patient = waiting.sessions.create({ input: provider.script('Hello.').input, wait: true });
  expect(await start(first)).toMatchObject({ status: 201, body: { id: burst[first].body.id } });
  expect((await bridle.run(provider.script('Hello.').input)).status).toBe('idle');
  const [{ id, digest }] = (await reviewer.proposals.list({ status: 'pending' })).items;
  await reviewer.proposals.decide(id, { decision: 'approve', digest });
  await operator.sessions.stop(burst[first].body.id);

  model.open('Hello.');
  expect((await patient).reply?.text).toBe('Hello.');
  await until(async () => (await operator.sessions.get(parked.id)).status === 'idle');
});
