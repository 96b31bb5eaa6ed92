import { expect, onTestFinished, test } from 'vitest';
import {
  type CustomerClient,
  type CustomerFrame,
  createClient,
  createCustomerClient,
  paginate,
} from '../../client/index.ts';
import { resolveConfig } from '../../workers/features.ts';
import { collect } from '../support/audit.ts';
import { useHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { until } from '../support/waiting.ts';
import { skipAhead } from './clock.ts';
import { desk, SECRET } from './desk.ts';

const SHOP = 'https://shop.example';
const config = desk({ customers: { origins: [SHOP], messagesPerMinute: 5 } });
const bridle = await useHarness(config);
const STAFF_ONLY = new RegExp(`${SECRET}|operator|reviewer|get_order|\\[e\\d`);

async function visit(input?: string) {
  const identity = { audience: 'customer', subject: { id: SECRET }, metadata: { risk: SECRET } } as const;
  const { id } = await bridle.operator.sessions.create({ ...identity, input, wait: true });
  const { token } = await bridle.operator.sessions.customerToken(id);
  return { id, token, customer: createCustomerClient({ url: bridle.url, token }) };
}

function watch(customer: CustomerClient, after?: number) {
  const frames: CustomerFrame[] = [];
  const stop = new AbortController();
  const ended = (async () => {
    for await (const frame of customer.stream({ after, signal: stop.signal })) frames.push(frame);
  })();
  onTestFinished(() => stop.abort());
  const said = () => frames.flatMap((frame) => (frame.type === 'message' ? [`${frame.role}: ${frame.text}`] : []));
  return { frames, ended, said, hears: (count: number) => until(() => said().length >= count) };
}

/** By the stream, as polling would run into the rate limit. */
async function reaches(customer: CustomerClient, wanted: string) {
  for await (const frame of customer.stream()) if (frame.type === 'session' && frame.status === wanted) return frame;
  throw new Error(`It closed before it was ${wanted}`);
}

const answer = (token: string, id: string, digest: string) =>
  send(bridle, `POST /v1/customer/confirmations/${id}`, { key: token, body: { decision: 'confirm', digest } });

test('a customer sees their messages, verified replies, notices and people, and nothing else', async () => {
  const { id, customer } = await visit('hello');
  const live = watch(customer);
  for (const [index, text] of ['look A1', 'invent', 'help'].entries()) {
    await customer.send(text);
    await live.hears(4 + 2 * index);
  }
  await reaches(customer, 'waiting');
  await bridle.admin.sessions.send(id, { input: `A note, ${SECRET}` });
  await bridle.reviewer.sessions.takeOver(id);
  await bridle.reviewer.sessions.reply(id, { text: 'I can help.' });
  await bridle.reviewer.sessions.handBack(id, { note: SECRET });
  await bridle.operator.sessions.close(id);
  await live.ended;

  expect(live.said()).toEqual([
    ...['user: hello', 'assistant: Thank you!', 'user: look A1', 'assistant: It has shipped.'],
    ...[
      'user: invent',
      expect.stringMatching(/^notice: Sorry/),
      'user: help',
      expect.stringMatching(/^notice: I have/),
    ],
    'person: I can help.',
  ]);
  expect(JSON.stringify(live.frames)).not.toMatch(STAFF_ONLY);
  expect(new Set(live.frames.map((frame) => Object.keys(frame).sort().join()))).toEqual(
    new Set(['at,role,seq,text,type', 'at,checks,effects,role,seq,text,type', 'confirmations,inputs,status,type']),
  );
  const listed = await collect(paginate((cursor) => customer.messages({ cursor, limit: 2 })));
  expect(listed.map((item) => ({ type: 'message', ...item }))).toEqual(
    live.frames.filter(({ type }) => type === 'message'),
  );
  expect((await collect(customer.stream({ after: 8 }))).map((frame) => frame.seq ?? frame.status)).toEqual([
    9,
    'closed',
  ]);
  await expect(customer.send('more')).rejects.toMatchObject({ code: 'session_closed' });
});

test('they confirm or decline, seeing no bound argument, and the outcome starts a turn', async () => {
  const { id, token, customer } = await visit('cancel B1');
  const [asked] = (await reaches(customer, 'needs_confirmation')).confirmations;
  expect(asked).toEqual({
    id: expect.any(String),
    description: 'Cancel your order',
    args: { orderId: 'B1' },
    digest: expect.any(String),
    expiresAt: null,
  });
  expect((await answer(token, asked.id, 'stale')).body.code).toBe('stale_digest');
  await customer.confirm(asked, { idempotencyKey: 'click' });
  await customer.confirm(asked, { idempotencyKey: 'click' });
  await watch(customer).hears(3);
  expect(await bridle.auditor.proposals.get(asked.id)).toMatchObject({
    status: 'executed',
    confirmedBy: 'bridle:subject',
  });

  await customer.send('cancel B2');
  const [second] = (await reaches(customer, 'needs_confirmation')).confirmations;
  expect((await customer.decline(second)).confirmations).toEqual([]);
  expect(await bridle.data(id, 'openclaw.action_rejected')).toMatchObject([{ code: 'subject' }]);
});

test("errors hold nothing of staff's, and only what was put to this customer can be answered", async () => {
  const [{ id, token }, other] = await Promise.all([visit('cancel C1'), visit('cancel C2')]);
  await bridle.say(id, 'refund C1');
  const [put, internal] = (await bridle.auditor.proposals.list({ sessionId: id })).items;
  const [foreign] = (await other.customer.session()).confirmations;
  await bridle.reviewer.proposals.decide(put.id, { decision: 'reject', digest: put.digest, reason: SECRET });

  const answers = await Promise.all([put, internal, foreign].map((each) => answer(token, each.id, each.digest)));
  expect(answers.map(({ body }) => body.code)).toEqual(['already_decided', 'not_found', 'not_found']);
  for (const { body } of answers) {
    expect(Object.keys(body).sort()).toEqual(['code', 'detail', 'status', 'title', 'type']);
    expect(body.detail).not.toMatch(STAFF_ONLY);
  }
});

test('they can stop a turn', async () => {
  const { id, customer } = await visit();
  expect((await customer.send('hang')).status).toBe('working');
  await customer.stop();
  await reaches(customer, 'ready');
  expect((await bridle.auditor.sessions.get(id)).turn?.state).toBe('stopped');
});

test('a token is for a customer session, and for an hour at most', async () => {
  const { sessions } = bridle.operator;
  await expect(sessions.customerToken((await sessions.create()).id)).rejects.toThrow('audience is operator');
  await expect(sessions.customerToken((await visit()).id, { expiresIn: '2h' })).rejects.toThrow('expiresIn');
});

test('a stream ends with its token, and the client goes on with a new one', async () => {
  const { id } = await visit('hello');
  const minted: string[] = [];
  const token = async () => {
    minted.push((await bridle.operator.sessions.customerToken(id, { expiresIn: '1m' })).token);
    return minted.at(-1);
  };
  const live = watch(createCustomerClient({ url: bridle.url, token }));
  await live.hears(2);
  skipAhead(60_000);
  await until(() => minted.length === 2);
  await bridle.say(id, 'again');
  await live.hears(4);

  expect(live.said()).toEqual(['user: hello', 'assistant: Thank you!', 'user: again', 'assistant: Thank you!']);
  expect((await send(bridle, 'GET /v1/customer/session', { key: minted[0] })).status).toBe(401);
});

test('revoking a key ends the tokens that it minted', async () => {
  const backend = await bridle.admin.keys.create({ actor: 'backend', role: 'operator' });
  const { sessions } = createClient({ url: bridle.url, apiKey: backend.key });
  const { id } = await visit();
  const [used, unused] = await Promise.all([sessions.customerToken(id), sessions.customerToken(id)]);
  const stream = await fetch(`${bridle.url}/v1/customer/stream`, {
    headers: { authorization: `Bearer ${used.token}` },
  });
  await bridle.admin.keys.revoke(backend.id);

  expect([stream.status, await stream.text()]).toEqual([200, expect.stringContaining('retry')]);
  for (const { token: key } of [used, unused]) {
    expect((await send(bridle, 'GET /v1/customer/session', { key })).status).toBe(401);
  }
});

test('a session is held to the pace and the sizes of a person, whatever the token', async () => {
  const { id, token, customer } = await visit();
  await expect(customer.send('x'.repeat(10_001))).rejects.toThrow(/^text: /);
  for (let sent = 1; sent < 5; sent++) await customer.send('hello');
  const { token: key } = await bridle.operator.sessions.customerToken(id);
  const refused = await send(bridle, 'POST /v1/customer/messages', { key, body: { text: 'hello' } });
  expect([refused.body.code, refused.headers.has('retry-after')]).toEqual(['rate_limited', true]);
  expect((await (await visit()).customer.send('hello')).confirmations).toEqual([]);

  const open = () => fetch(`${bridle.url}/v1/customer/stream`, { headers: { authorization: `Bearer ${token}` } });
  const streams = await Promise.all(Array.from({ length: 11 }, open));
  expect(streams.map(({ status }) => status).sort()).toEqual([...Array(10).fill(200), 429]);
  await Promise.all(streams.map(({ body }) => body?.cancel()));
  await (await until(() => open().then((stream) => stream.ok && stream))).body?.cancel();
});

test('only a listed origin may read, and only on the routes for customers', async () => {
  const { token } = await visit();
  const allowed = async (route: string, origin: string, key: string | null = null) =>
    (await send(bridle, route, { key, headers: { origin } })).headers.get('access-control-allow-origin');

  expect(await allowed('OPTIONS /v1/customer/messages', SHOP)).toBe(SHOP);
  expect(await allowed('GET /v1/customer/session', SHOP, token)).toBe(SHOP);
  expect(await allowed('GET /v1/customer/session', SHOP, 'expired')).toBe(SHOP);
  for (const origin of [`${SHOP}.evil.example`, 'http://shop.example', 'null']) {
    expect(await allowed('OPTIONS /v1/customer/messages', origin)).toBeNull();
    expect(await allowed('GET /v1/customer/session', origin, token)).toBeNull();
  }
  expect(await allowed('OPTIONS /v1/sessions', SHOP)).toBeNull();
  expect(await allowed('GET /v1/sessions', SHOP, bridle.keys.admin)).toBeNull();

  expect(resolveConfig(desk(), {}).customers.origins).toEqual([]);
  for (const origin of ['*', `${SHOP}/`, 'https://*.example']) {
    expect(() => resolveConfig(desk({ customers: { origins: [origin] } }), {})).toThrow('customers.origins');
  }
});

test('after an idle timeout, the same token and stream go on in the linked session', async () => {
  await bridle.restart({ config: { ...config, idleTimeout: '300ms' } });
  const { id, customer } = await visit('hello');
  const live = watch(customer);
  await bridle.reaches(id, 'closed');
  expect((await customer.session()).status).toBe('ready');

  await customer.send('cancel D1');
  await customer.confirm((await reaches(customer, 'needs_confirmation')).confirmations[0]);
  await live.hears(5);
  expect(live.said().slice(1, 3)).toEqual(['assistant: Thank you!', 'user: cancel D1']);
  expect((await customer.messages({ cursor: '1', limit: 2 })).items.map(({ seq, text }) => [seq, text])).toEqual([
    [2, 'Thank you!'],
    [3, 'cancel D1'],
  ]);
});
