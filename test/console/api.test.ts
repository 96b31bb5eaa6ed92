// What the console and useChat rest on, with no browser.
import { request as httpRequest } from 'node:http';
import { DefaultChatTransport, readUIMessageStream } from 'ai';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { paginate } from '../../client/index.ts';
import { placeSteps } from '../../console/sessions/axis.ts';
import { stepsOf } from '../../console/sessions/steps.ts';
import { visible } from '../../console/ui/format.ts';
import { SIGN_IN_LIMITS } from '../../resources/sign-in.ts';
import { collect } from '../support/audit.ts';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { until } from '../support/waiting.ts';
import { shopConfig } from './shop.ts';

const PROXY = 'https://bridle.example';
const bridle = await useHarness({
  ...shopConfig(),
  tenants: { rival: {} },
  console: { origins: [PROXY] },
  customers: { messagesPerMinute: 5 },
});
const { overviews } = bridle.reviewer;

const codeOf = ({ url }) => new URLSearchParams(new URL(url).hash.slice(1)).get('code');
const redeem = (code: string, headers?: Record<string, string>) =>
  send(bridle, 'POST /v1/sign-in-links/redemption', { key: null, body: { code }, headers });

async function browserOf(...otherKeys: string[]) {
  const { body, headers } = await redeem(codeOf(await bridle.operator.signIn.link({ otherKeys })));
  const as = (place: number) => ({
    cookie: headers.get('set-cookie').split(';')[0],
    'bridle-csrf': body.csrfToken,
    'bridle-key-id': body.actors[place].keyId,
  });
  const call = (route: string, sent: object, json?: object) =>
    send(bridle, route, { key: null, headers: sent, body: json });
  return { as, call, status: async (sent: object) => (await call('GET /v1/me', sent)).status };
}

test('hidden characters are spelt out, but for those that a script or an emoji needs', () => {
  const needed = 'می\u200cروم 🏳\ufe0f\u200d🌈 1\ufe0f\u20e3\tend\r\n';
  expect(visible(needed)).toBe(needed);
  expect(visible('a\u200db\u3164\u001b é\u200d\u200d')).toBe('a\\u{200d}b\\u{3164}\\u{1b} é\u200d\\u{200d}');
});

describe('sign-in', () => {
  test('a link works once, and not after its hour', async () => {
    const code = codeOf(await bridle.operator.signIn.link());
    const answers = await Promise.all([redeem(code), redeem(code)]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 401]);
    expect(answers.map(({ headers }) => headers.get('set-cookie')).join()).toMatch(
      /Path=\/v1; HttpOnly; SameSite=Strict/,
    );

    const [late, { as, status }] = [codeOf(await bridle.operator.signIn.link()), await browserOf()];
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + SIGN_IN_LIMITS.cookieMs + 1000);
    onTestFinished(() => clock.mockRestore());
    expect([(await redeem(late)).status, await status(as(0))]).toEqual([401, 401]);
  });

  test('a request needs the cookie, its CSRF token, one of its keys, and the right origin', async () => {
    const [{ as, status, call }, other] = [await browserOf(), await browserOf(bridle.keys.admin)];
    expect(await status(as(0))).toBe(200);
    expect((await call('GET /v1/queue', as(0))).headers.get('cache-control')).toBe('no-store');
    expect(await status({ cookie: as(0).cookie })).toBe(401);
    for (const name of ['cookie', 'bridle-csrf', 'bridle-key-id'])
      expect(await status({ ...as(0), [name]: other.as(1)[name] }), name).toBe(401);
    expect(await status({ ...as(0), origin: 'http://127.0.0.1:1' })).toBe(403);
    for (const route of ['POST /v1/sign-in', 'POST /v1/sign-in-links'])
      expect((await call(route, as(0))).status).toBe(403);
    await call('POST /v1/sign-out', as(0));
    expect([await status(as(0)), await status(other.as(0))]).toEqual([401, 200]);
  });

  test('each key of a sign-in is its own actor, and ends when it is revoked', async () => {
    const made = await bridle.admin.keys.create({ actor: 'operator', role: 'reviewer' });
    const { as, call, status } = await browserOf(made.key, bridle.keys.reviewer);
    const { id, digest } = await bridle.proposal((await bridle.run('refund s1')).id);
    const decide = async (place: number) =>
      (await call(`POST /v1/proposals/${id}/decision`, as(place), { decision: 'approve', digest })).body;
    expect([await decide(0), await decide(1), await decide(2)]).toMatchObject([
      { code: 'forbidden' },
      { code: 'own_proposal' },
      { decision: { actor: 'reviewer' } },
    ]);
    await bridle.admin.keys.revoke(made.id);
    expect([await status(as(1)), await status(as(2))]).toEqual([401, 200]);
    await expect(bridle.operator.signIn.link({ otherKeys: [bridle.tenants.rival.keys.admin] })).rejects.toThrow(
      'otherKeys.0',
    );
  });

  test('the console is served only under its own names, with a strict policy', async () => {
    const get = (path: string, headers = {}) =>
      new Promise((resolve) => httpRequest(bridle.url, { path, headers }, (answer) => resolve(answer.resume())).end());
    expect(await get('/console/gradeboard/skills/operator.qc')).toMatchObject({
      statusCode: 200,
      headers: {
        'content-security-policy': expect.stringMatching(
          /^default-src 'none';script-src 'self';(?!.*(unsafe|\*|data:))/,
        ),
      },
    });
    const status = async (...args) => (await get(...args)).statusCode;
    expect([await status('/', { host: 'rebound.example' }), await status('/', { host: 'bridle.example' })]).toEqual([
      403, 200,
    ]);
    for (const path of [
      '/console/assets/..%2f..%2findex.js',
      '/console/assets/../../index.js',
      '/console/assets/none.js',
      '/console/%00.js',
    ])
      expect(await status(path), path).toBe(404);
    const code = codeOf(await bridle.operator.signIn.link());
    expect((await redeem(code, { origin: 'https://other.example' })).status).toBe(403);
    expect((await redeem(code, { origin: PROXY })).headers.get('set-cookie')).toContain('Secure');
  });
});

describe('overviews', () => {
  test('the queue has every kind, in windows, and changes are announced only to their tenant', async () => {
    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    const rival = bridle.tenants.rival.clients.operator;
    const [own, foreign] = [overviews, rival.overviews].map((client) => client.changes(stop));
    for (const stream of [own, foreign]) expect((await stream.next()).value).toMatchObject({ all: true });
    const { id } = await bridle.run('refund q1');
    for (const input of ['look down', 'help me']) await bridle.run(input);
    for await (const { sessions, queue } of own) if (sessions.includes(id) && queue) break;
    const theirs = await rival.sessions.create();
    expect((await foreign.next()).value).toEqual({ type: 'changed', all: false, sessions: [theirs.id], queue: false });

    expect((await overviews.queue()).items.map(({ kind }) => kind)).toEqual(['proposal', 'dead_letter', 'escalation']);
    expect(await overviews.queue({ cursor: '1', limit: 1 })).toMatchObject({
      items: [{ tool: 'get_order' }],
      next: '2',
      total: 3,
    });
    expect((await bridle.operator.overviews.queue({ for: 'me', kind: 'proposal' })).total).toBe(0);
    await bridle.approve(id);
    expect((await overviews.queue({ state: 'done' })).items[0]).toMatchObject({ sessionId: id, actor: 'reviewer' });
    expect((await rival.overviews.taskTrend()).items).toEqual([]);
    expect((await overviews.taskTrend()).items.at(-1)).toMatchObject({ tasks: 1, modelCalls: 1 });
  });

  test('a search finds words as they are typed, and messages page from either end', async () => {
    const { id } = await bridle.run('hello', { subject: { id: 'Zed-9' } });
    await bridle.say(id, 'It is 100% "wet"');
    const found = async (query: string) => (await overviews.searchSessions({ query })).items.map((each) => each.id);
    for (const query of ['0% "WET', 'zed-9', id.slice(-8), '%']) expect(await found(query), query).toEqual([id]);
    for (const query of ['1_0', id.slice(0, 4)]) expect(await found(query), query).toEqual([]);
    const walk = (order) =>
      collect(paginate((cursor) => bridle.reviewer.sessions.messages(id, { order, cursor, limit: 3 })));
    expect(await walk('newest')).toEqual((await walk('oldest')).reverse());
    expect(await collect(paginate((cursor) => overviews.searchSessions({ cursor, limit: 2 })))).toHaveLength(
      (await bridle.reviewer.sessions.list()).items.length,
    );
  });

  test('a timeline has one row for each step, and evidence names what it rests on', async () => {
    const { id } = await bridle.run('refund t1-x');
    await bridle.approve(id);
    await bridle.reaches(id, 'idle');
    const marks = await collect(paginate((cursor) => overviews.timeline(id, { cursor, limit: 7 })));
    const steps = placeSteps(stepsOf(marks), marks, true);
    expect(steps.flatMap((step) => step.marks.map(({ seq }) => seq)).sort((a, b) => a - b)).toEqual(
      (await bridle.events(id)).map(({ seq }) => seq),
    );
    expect(
      steps
        .map(({ phase }) => phase)
        .filter((phase) => phase !== 'session')
        .join(' '),
    ).toBe('input prime model tool model review tool model verify verify');
    expect(steps.find(({ title }) => title === 'Judge: actions')).toMatchObject({ detail: 'None' });
    expect(steps.filter(({ open, from, to }) => open || !(from >= 0 && from <= to && to < 1.001))).toEqual([]);
    expect((await overviews.evidence(id, 'e3')).restsOn).toEqual([
      { label: 'e1', because: 'orderId first occurs there' },
      { label: 'e2', because: 'refund requires it; the proposal cited it; cents first occurs there' },
    ]);
  });
});

test.runIf(hasFeature('chat'))(
  "the AI SDK's stream has verified replies only, sends a message once, and catches up",
  async () => {
    const { id } = await bridle.operator.sessions.create({ audience: 'customer', subject: { id: 'ann' } });
    const { token } = await bridle.operator.sessions.customerToken(id);
    const transport = new DefaultChatTransport({
      api: `${bridle.url}/v1/customer/chat`,
      headers: { authorization: `Bearer ${token}` },
    });
    const chat = async (...messages) =>
      (
        await collect(
          readUIMessageStream({
            stream: await transport.sendMessages({ chatId: 'c', messages }),
            terminateOnError: true,
          }),
        )
      ).at(-1);
    const asked = { id: 'm1', role: 'user', parts: [{ type: 'text', text: 'refund w1' }] };

    const answer = await chat(asked);
    expect(answer.parts).toContainEqual(expect.objectContaining({ type: 'text', text: 'I have seen to it.' }));
    expect(answer.parts).toContainEqual({
      type: 'data-session',
      id: 'session',
      data: { status: 'waiting', confirmations: [], inputs: [] },
    });
    expect((await chat(asked)).metadata).toEqual(answer.metadata);
    expect(await bridle.data(id, 'agent.message_received')).toHaveLength(1);

    await bridle.approve(id);
    await until(async () => (await bridle.data(id, 'agent.turn.completed')).length === 2);
    expect((await chat(asked, answer)).parts.flatMap(({ text }) => text ?? [])).toEqual(['Thank you!']);
    await expect(chat({ ...asked, id: 'm2', parts: [{ type: 'file', url: 'data:,' }] })).rejects.toThrow(
      'invalid_request',
    );
    const plain = async () =>
      (await send(bridle, 'POST /v1/customer/messages', { key: token, body: { text: 'hi' } })).status;
    expect([await plain(), await plain()], 'one allowance for both routes').toEqual([202, 429]);
  },
);
