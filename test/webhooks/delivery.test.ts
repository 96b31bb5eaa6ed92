import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { endpointsOf } from '../../features/webhooks/outbound/endpoints.ts';
import { webhooksOptions } from '../../features/webhooks/outbound/options.ts';
import { retryDelayMs, startWebhookSender } from '../../features/webhooks/outbound/sender.ts';
import { TransportError, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { resolveConfig } from '../../workers/features.ts';
import { ownHarness } from '../support/harness.ts';
import { until } from '../support/waiting.ts';
import { httpServer } from '../toolkits/support.ts';

const [secret, nextSecret] = ['a', 'b'].map((fill) => `whsec_${Buffer.alloc(32, fill).toString('base64')}`);
const CALLS = {
  refund: { name: 'propose_refund', args: { args: {}, rationale: 'Asked', evidence: ['e1'] } },
  break: { name: 'broken' },
  person: { name: 'escalate', args: { reason: 'Asked for a person' } },
};
const common = { description: 'A tool', input: z.object({}) };
const agent = {
  models: {
    fetch: scriptedModel(({ input, results }) => (CALLS[input] && !results[0] ? { calls: [CALLS[input]] } : 'Thanks!')),
  },
  tools: [
    tool({ ...common, name: 'refund', tier: 'irreversible', run: () => 'Refunded' }),
    tool({
      ...common,
      name: 'broken',
      tier: 'read',
      retry: { attempts: 1 },
      run: () => Promise.reject(new TransportError('Down')),
    }),
  ],
};
const actors = [{ tenant: 'acme', id: 'acme-admin', role: 'admin' }];
const verified = ({ received }, key = secret) =>
  received.map(({ body, headers }) => new Webhook(key).verify(body, headers));
const idsAt = ({ received }) => received.map(({ headers }) => headers['webhook-id']);
const listed = async (client, status) => (await client.webhookDeliveries.list({ status })).items;

test("events reach their own tenant's endpoints, signed, whatever another endpoint does", async () => {
  const accept = (response) => response.end();
  const [all, acme, stuck] = [await httpServer(accept), await httpServer(accept), await httpServer(() => {})];
  let answer = (response) => response.writeHead(307, { location: `${all.url}/moved` }).end();
  const flaky = await httpServer((response) => answer(response));
  const events = ['agent.escalated'];
  const bridle = await ownHarness(
    {
      ...agent,
      webhooks: [
        { url: stuck.url, secret, timeout: '1m' },
        { url: all.url, secret: [secret, nextSecret] },
        { url: `${flaky.url}/hook?token=private`, secret, events, retry: { attempts: 2, initialDelay: 1 } },
        { url: `${stuck.url}/brief`, secret, events, timeout: 50, retry: { attempts: 1 } },
      ],
      tenants: { acme: { webhooks: [{ url: acme.url, secret: nextSecret }] } },
    },
    { actors },
  );
  const { id } = await bridle.run('refund');
  const proposal = await bridle.approve(id);
  await Promise.all(['break', 'person', 'hi', 'hi', 'hi', 'hi'].map((input) => bridle.run(input)));
  await bridle.as('acme-admin').sessions.create({ input: 'hi' });
  await until(() => all.received.length === 10 && acme.received.length === 1);

  const payloads = verified(all);
  expect(verified(all, nextSecret)).toEqual(payloads);
  expect(() => verified(acme)).toThrow('signature');
  expect(verified(acme, nextSecret)).toMatchObject([{ type: 'agent.replied', data: { tenant: 'acme' } }]);
  expect(payloads.filter(({ data }) => data.sessionId === id).sort((a, b) => a.data.seq - b.data.seq)).toMatchObject([
    { type: 'openclaw.action_held', data: { tenant: 'default', proposalId: proposal.id, tool: 'refund' } },
    { type: 'openclaw.action_approved', data: { actor: 'reviewer' } },
    { type: 'openclaw.action_executed' },
    { type: 'agent.replied', data: { text: 'Thanks!', verified: true } },
  ]);
  expect(payloads.map(({ type }) => type)).toEqual(expect.arrayContaining(['agent.tool_dead_lettered', ...events]));

  await until(async () => (await listed(bridle.admin, 'failed')).length === 2);
  const [redirected, late] = await listed(bridle.admin, 'failed');
  expect(redirected).toMatchObject({ origin: flaky.url, attempts: 2, lastError: 'http_307', nextAttemptAt: null });
  expect(late).toMatchObject({ origin: stuck.url, lastError: 'timeout' });
  expect(JSON.stringify([redirected, bridle.logs])).not.toContain('private');
  expect(stuck.received.filter(({ url }) => url === '/')).toHaveLength(8);
  expect(all.received.filter(({ url }) => url === '/moved')).toEqual([]);

  await expect(listed(bridle.auditor)).rejects.toMatchObject({ status: 403 });
  await expect(bridle.operator.webhookDeliveries.resend(redirected.id)).rejects.toMatchObject({ status: 403 });
  await expect(bridle.as('acme-admin').webhookDeliveries.resend(redirected.id)).rejects.toMatchObject({ status: 404 });
  expect(await listed(bridle.as('acme-admin'), 'failed')).toEqual([]);
  answer = accept;
  expect(await bridle.admin.webhookDeliveries.resend(redirected.id)).toMatchObject({ status: 'pending' });
  await until(async () => (await listed(bridle.admin)).every(({ id }) => id !== redirected.id));
  expect(idsAt(flaky)).toEqual([redirected.id, redirected.id, redirected.id]);
});

test('a pending delivery outlasts a restart, and several senders share a queue', async () => {
  let isUp = false;
  const endpoint = await httpServer((response) => isUp && response.end());
  const config = { ...agent, webhooks: [{ url: endpoint.url, secret, timeout: '1m' }] };
  const bridle = await ownHarness(config, { actors });
  await bridle.as('acme-admin').sessions.create({ input: 'hi', wait: true });
  expect(await listed(bridle.as('acme-admin'))).toEqual([]);
  const { id } = await bridle.run('hi');
  await until(() => endpoint.received.length === 1);

  await bridle.restart({
    async whileDown(store, database) {
      isUp = true;
      const stored = await database.query('select * from bridle.webhook_deliveries');
      expect(stored).toMatchObject([{ session_id: id, attempts: 0 }]);
      expect(JSON.stringify(stored)).not.toMatch(/Thanks|whsec/);
      // Copies for the senders below, and one for an endpoint that no config has.
      const shared = await httpServer((response) => response.end());
      const endpoints = endpointsOf(resolveConfig({ ...agent, webhooks: [{ url: shared.url, secret }] }, {}));
      await database.query(
        `insert into bridle.webhook_deliveries (id, tenant, endpoint, origin, session_id, seq, type, due_at)
         select 'copy_' || n, tenant, case n when 0 then 'gone' else $1 end, origin, session_id, seq, type,
           now() - interval '2 days'
         from bridle.webhook_deliveries, generate_series(0, 40) n`,
        [endpoints.get('default')[0].endpoint],
      );
      const senders = await Promise.all([1, 2, 3].map(() => startWebhookSender(store, endpoints, console)));
      const stop = () => Promise.all(senders.map((sender) => sender.stop()));
      onTestFinished(stop);
      await until(async () => (await database.query('select from bridle.webhook_deliveries')).length === 2);
      await stop();
      expect([idsAt(shared).length, new Set(idsAt(shared)).size]).toEqual([40, 40]);
    },
  });
  await until(async () => (await listed(bridle.admin, 'pending')).length === 0);
  expect(await listed(bridle.admin)).toMatchObject([{ id: 'copy_0', lastError: 'endpoint_removed' }]);
  const [cutShort, again] = verified(endpoint);
  expect(again).toEqual(cutShort);
  expect(new Set(idsAt(endpoint)).size).toBe(1);
});

test('retries back off for about a day, and heed the endpoint', () => {
  const [webhook] = webhooksOptions.parse([{ url: 'https://hooks.example.test', secret }]);
  const delay = (attempts, failure = {}) => retryDelayMs(webhook, { attempts }, failure);
  let hours = 0;
  for (let attempts = 1; delay(attempts) !== null; attempts += 1) hours += delay(attempts) / 3_600_000;
  expect(hours).toBeGreaterThan(23);
  expect(hours).toBeLessThan(29);
  expect(delay(1, { retryAfterMs: 60_000 })).toBe(60_000);
  expect(delay(1, { retryAfterMs: Number.POSITIVE_INFINITY })).toBe(4 * 3_600_000);
  expect(delay(1, { isFinal: true })).toBeNull();
});

test('a wrong webhook is named, without its secret', () => {
  const good = { url: 'https://hooks.example.test', secret };
  const check = (...webhooks) => endpointsOf(resolveConfig({ ...agent, webhooks }, {}));
  expect(() => check({ ...good, url: 'http://hooks.example.test' })).toThrow('webhooks[0].url');
  expect(() => check({ ...good, url: 'https://me:pw@hooks.example.test' })).toThrow('webhooks[0].url');
  expect(() => check({ ...good, secret: 'hunter2' })).toThrow(/^(?!.*hunter2).*webhooks\[0\]\.secret/);
  expect(() => check({ ...good, secret: undefined })).toThrow('webhooks[0].secret');
  expect(() => check({ ...good, events: ['agent.reply'] })).toThrow('webhooks[0].events[0]');
  expect(() => check(good, good)).toThrow('same url');
});
