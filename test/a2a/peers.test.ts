// Two installations, each with its own database, keys and task queues.

import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json as readJson } from 'node:stream/consumers';
import getPort from 'get-port';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { pemOf } from '../../core/events/signatures.ts';
import { linkTo } from '../../features/a2a/asking/http-link.ts';
import { type Config, tool } from '../../index.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { latch, never, until } from '../support/waiting.ts';

const provider = await useProvider();
const models = { fetch: { ...provider.model('anthropic'), privacy: 'full' } };
const common = { description: 'A tool', input: z.object({}) };
const ask = { autoApprove: 'true' };

/** A server that knows nothing of Bridle. It asks for more once, and then answers in an artifact. */
const heard = [];
const plain = createServer(async (request, response) => {
  const supportedInterfaces = [{ url: `${plainUrl}/rpc`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }];
  if (request.method === 'GET') return response.end(JSON.stringify({ name: 'Plain', supportedInterfaces }));
  const { id, params } = await readJson(request);
  const task =
    heard.push(params.message) === 1
      ? { status: { state: 'TASK_STATE_INPUT_REQUIRED', message: { parts: [{ text: 'Which day?' }] } } }
      : { status: { state: 'TASK_STATE_COMPLETED' }, artifacts: [{ parts: [{ data: { booked: true } }] }] };
  response.end(JSON.stringify({ jsonrpc: '2.0', id, result: { task: { id: 't1', contextId: 'c1', ...task } } }));
}).listen(0, '127.0.0.1');
await once(plain, 'listening');
afterAll(() => void plain.close());
const plainUrl = `http://127.0.0.1:${plain.address().port}`;

/** One that speaks only REST. Its task is done by the time it is read. */
const restRequests = [];
const rest = createServer((request, response) => {
  const supportedInterfaces = [{ url: `${restUrl}/v1`, protocolBinding: 'HTTP+JSON', protocolVersion: '1.0' }];
  if (!request.url.startsWith('/v1')) return response.end(JSON.stringify({ name: 'Rest', supportedInterfaces }));
  restRequests.push(`${request.method} ${request.url.split('?')[0]} ${request.headers.authorization}`);
  const task = { id: 't1', contextId: 'c1', status: { state: 'TASK_STATE_WORKING' } };
  const done = { ...task, status: { state: 'TASK_STATE_COMPLETED' }, artifacts: [{ parts: [{ text: 'Booked.' }] }] };
  response.end(JSON.stringify(request.method === 'POST' ? { task } : done));
}).listen(0, '127.0.0.1');
await once(rest, 'listening');
afterAll(() => void rest.close());
const restUrl = `http://127.0.0.1:${rest.address().port}`;

const [farmPort, shopPort] = [await getPort(), await getPort()];
const [farmUrl, shopUrl] = [farmPort, shopPort].map((port) => `http://127.0.0.1:${port}`);
const egress = { allow: [farmUrl, shopUrl, plainUrl, restUrl].map((url) => new URL(url).host) };
const member = (name: string, more = {}) => ({
  broker: { identity: { name, contact: `deals@${name.split(' ')[0]}.example` }, send: ask, ...more },
});

const courier = generateKeyPairSync('ed25519');
const reserve = vi.fn(() => 'Reserved');
const farmConfig = (shop: object): Config => ({
  models,
  egress,
  tools: [tool({ ...common, name: 'reserve', tier: 'irreversible', audiences: ['a2a'], run: reserve })],
  ingress: { port: farmPort, a2a: true },
  a2a: { requireSigning: true },
  peers: { shop: { url: shopUrl, ask, ...shop }, courier: { publicKey: pemOf(courier.publicKey) } },
});
const farm = await useHarness(farmConfig({}));
const apiKey = (await farm.admin.keys.create({ actor: 'shop', role: 'peer' })).key;
const shop = await useHarness(
  {
    models,
    egress,
    tools: [
      tool({ ...common, name: 'lot', tier: 'read', private: { grower: 'VENDOR' }, run: () => ({ grower: 'Quillon' }) }),
    ],
    guardrails: { input: [(text, { tenant }) => !text.includes('forbidden') || `${tenant} forbids it`] },
    ingress: { port: shopPort, a2a: true },
    peers: {
      farm: { url: farmUrl, apiKey, ask },
      impostor: { url: farmUrl, apiKey, ask, publicKey: pemOf(generateKeyPairSync('ed25519').publicKey) },
      stranger: { url: farmUrl, apiKey: 'brk_wrong', ask },
      barred: { url: `http://localhost:${farmPort}`, ask },
      plain: { url: plainUrl, ask },
      rest: { url: restUrl, apiKey: 'key', ask },
    },
    tenants: {
      zorblax: member('Wrenfield Farms', { aliases: ['Côte Verte'] }),
      quuxmart: member('Halvorsen Grocers'),
    },
  },
  { actors: ['zorblax', 'quuxmart'].map((tenant) => ({ tenant, id: `${tenant}-admin`, role: 'admin' })) },
);
const resultOf = (text: string) => JSON.parse(text.replace(/^\[e\d+\] |^\(It is .*\n/, ''));

test('two installations hold a signed conversation, which either takes up again after a restart', async () => {
  const offer = provider.script(propose('reserve', {}), 'It is reserved [e2].');
  const text = `${offer.input} Hold Quillon's lot for ingrid@example.com`;
  const opening = provider.script(
    call('lot'),
    propose('ask_farm', { text, data: { from: 'Quillon' }, intent: 'proposal' }, ['e2']),
    'I have asked.',
  );
  await shop.run(opening.input);
  const { conversationId, state } = resultOf(opening.results()[1]);
  expect(state).toBe('awaiting_approval');
  expect(resultOf(offer.saw('user')[0]).message).toEqual({
    from: 'them',
    intent: 'proposal',
    signing: 'verified',
    text: `${offer.input} Hold VENDOR's lot for EMAIL`,
    data: { from: 'VENDOR' },
    citations: [{ label: 'e2', kind: 'tool_result' }],
  });

  const { key } = await shop.admin.keys.create({ actor: 'farm', role: 'peer' });
  await farm.restart({ config: { ...farmConfig({ apiKey: key }), idleTimeout: '300ms' } });
  const [{ id: answering }] = (await farm.auditor.sessions.list()).items;
  await farm.approve(answering);
  await farm.reaches(answering, 'idle');

  const checking = provider.script(call('check_farm', { conversationId }), 'They say that it is reserved [e2].');
  const { reply } = await shop.run(checking.input);
  expect(resultOf(checking.results()[0]).messages[1]).toMatchObject({
    signing: 'verified',
    text: 'It is reserved (source e2).',
  });
  expect(reply.evidence).toMatchObject([{ label: 'e2', kind: 'input' }]);

  const thanks = provider.script('Thank you!');
  const id = (await farm.auditor.conversations.list()).items[0].id;
  const resuming = provider.script(propose('ask_shop', { conversationId: id, text: thanks.input }), 'Done.');
  await farm.run(resuming.input);
  expect(resultOf(resuming.results()[0])).toMatchObject({ conversationId: id, reply: { text: 'Thank you!' } });
  expect(resultOf(thanks.saw('user')[0]).earlier.map(({ from }) => from)).toEqual(['us', 'them']);

  const [ours, theirs] = await Promise.all([
    shop.auditor.conversations.get(conversationId),
    farm.auditor.conversations.get(id),
  ]);
  const said = ({ contextId, messages }) => [contextId, ...messages.map(({ messageId, text }) => [messageId, text])];
  expect(said(ours)).toEqual(said(theirs));
  expect(ours.messages.map(({ from }) => from)).toEqual(['us', 'them', 'them', 'us']);
  expect(reserve).toHaveBeenCalledOnce();
});

test("a stop cancels the peer's task", async () => {
  const asked = latch();
  const slow = provider.script(() => asked.open() ?? never);
  const id = await shop.begin(provider.script(propose('ask_farm', { text: slow.input })).input);
  await asked.opened;
  await shop.operator.sessions.stop(id);
  await shop.reaches(id, 'idle');
  expect(await shop.data(id, 'agent.a2a_failed')).toMatchObject([{ peer: 'farm', code: 'cancelled' }]);
});

test('a message runs once, even after an idle timeout, and is sent again only to a peer that knows that', async () => {
  const script = provider.script('Hello!');
  const message = { messageId: 'once', intent: 'request', text: script.input, citations: [] };
  const { key } = await farm.admin.keys.create({ actor: 'courier', role: 'peer' });
  const linkOf = (url: string) => linkTo({ url, apiKey: key }, courier.privateKey, new AbortController().signal);
  const link = await linkOf(farmUrl);
  const { taskId, contextId } = await link.send(message, false);
  await farm.reaches(taskId.split('_')[1], 'closed');
  expect(await link.send(message, true)).toMatchObject({ taskId });
  const later = provider.script('Hello!');
  await link.send({ ...message, contextId, messageId: 'later', text: later.input }, false);
  expect(resultOf(await until(() => later.saw('user')[0])).earlier).toHaveLength(2);
  await expect(link.send(message, false)).rejects.toMatchObject({ code: 'refused' });
  await expect((await linkOf(plainUrl)).send(message, true)).rejects.toMatchObject({ code: 'outcome_unknown' });
});

test('a failure is an event, and the session goes on', async () => {
  const names = ['impostor', 'stranger', 'barred'];
  const script = provider.script(
    names.map((name) => propose(`ask_${name}`, { text: 'Hello' })),
    'Nobody answered.',
  );
  const { id, status } = await shop.run(script.input);
  expect((await shop.data(id, 'agent.a2a_failed')).map(({ code }) => code)).toEqual([
    'policy_blocked',
    'bad_signature',
    'refused',
  ]);
  expect([status, script.results()[2]]).toEqual(['idle', expect.stringContaining('not on the allowlist')]);
});

test('a peer that does not sign is heard as unsigned, and can ask for more', async () => {
  const script = provider.script(
    propose('ask_plain', { text: 'Book a van' }),
    () => propose('ask_plain', { text: 'Friday', conversationId: resultOf(script.results()[0]).conversationId }),
    'It is booked [e3].',
  );
  await shop.run(script.input);
  expect(script.results().map(resultOf)).toMatchObject([
    { state: 'needs_input', reply: { text: 'Which day?' } },
    { state: 'answered', reply: { signing: 'unsigned', data: { booked: true } } },
  ]);
  expect(heard[1]).toMatchObject({ taskId: 't1', contextId: 'c1' });
});

test('a peer whose card offers only REST is asked over that', async () => {
  const script = provider.script(propose('ask_rest', { text: 'Book a van' }), 'It is booked [e2].');
  await shop.run(script.input);
  expect(script.results().map(resultOf)).toMatchObject([{ state: 'answered', reply: { text: 'Booked.' } }]);
  expect(restRequests).toEqual(['POST /v1/message:send Bearer key', 'GET /v1/tasks/t1 Bearer key']);
});

describe('the broker', () => {
  const { zorblax: seller, quuxmart: buyer } = shop.tenants;
  const run = ({ clients }, script) => clients.operator.sessions.create({ input: script.input, wait: true });

  /** All that a tenant's staff can read. */
  async function recordOf({ clients: { auditor } }) {
    const ids = (await auditor.sessions.list()).items.map(({ id }) => id);
    const events = await Promise.all(ids.map(async (id) => (await auditor.sessions.events(id, { limit: 1000 })).items));
    return { ids, events: events.flat(), conversations: (await auditor.conversations.list()).items };
  }

  async function commit(tenant, conversationId: string) {
    const script = provider.script(propose('broker_commit', { conversationId }), 'Done.');
    const { id: sessionId, status } = await run(tenant, script);
    expect(status).toBe('awaiting_approval');
    const [{ id, digest }] = (await tenant.clients.reviewer.proposals.list({ sessionId })).items;
    await tenant.clients.reviewer.proposals.decide(id, { decision: 'approve', digest });
    return resultOf(await until(() => script.results()[0]));
  }

  test('hides each side from the other until both have committed', async () => {
    const bid = provider.script('Halvorsen Grocers (QuuxMart) will take them for Halvorsen [e1].');
    const offer = provider.script(
      call('lot'),
      async () => {
        const [session] = (await recordOf(seller)).ids;
        const text = `${bid.input} WrenfieldFarms of cote-verte has 40 crates from Quillon, see https://wf.example/${session} or turn_${session}_1`;
        return propose('broker_send', { text, data: { zorblax_lot: 'sales@wf.example', crates: 40 } }, ['e2']);
      },
      () => propose('broker_send', { text: 'forbidden', conversationId: ours() }),
      'One is interested.',
    );
    const ours = () => resultOf(offer.results()[1]).conversations[0].conversationId;
    await run(seller, offer);
    const { conversationId: theirs, message } = resultOf(bid.saw('user')[0]);
    expect(message).toMatchObject({
      intent: 'broadcast',
      text: `${bid.input} PARTY of PARTY has 40 crates from VENDOR, see ADDRESS or ID`,
      data: { PARTY_lot: 'ADDRESS', crates: 40 },
    });
    expect(offer.results().slice(1).map(resultOf)).toMatchObject([
      { conversations: [{ reply: { text: 'PARTY (PARTY) will take them for PARTY (source e1).' } }] },
      { conversations: [{ failure: 'failed', detail: 'The other side gave no answer.' }] },
    ]);

    expect(await commit(seller, ours())).toEqual({ committed: { us: true, them: false } });
    const [sellers, buyers] = await Promise.all([seller, buyer].map(recordOf));
    const idsOf = ({ ids, events }) => [
      ...ids,
      ...events.flatMap(({ data }) => [data.contextId ?? [], data.conversationId ?? []].flat()),
    ];
    const anyOf = (words: string[]) => new RegExp(words.join('|'), 'i');
    expect(JSON.stringify(buyers)).not.toMatch(
      anyOf(['zorblax', 'wrenfield', 'verte', 'quillon', 'wf.example', '"lot"', ...idsOf(sellers)]),
    );
    expect(JSON.stringify(sellers)).not.toMatch(anyOf(['quuxmart', 'halvorsen', 'forbids', ...idsOf(buyers)]));
    expect(JSON.stringify(buyers)).toContain('40 crates');

    expect((await commit(buyer, theirs)).counterparty).toEqual({
      name: 'Wrenfield Farms',
      contact: 'deals@Wrenfield.example',
    });
    const reading = provider.script(
      [ours(), theirs].map((conversationId) => call('broker_read', { conversationId })),
      'Done.',
    );
    await run(seller, reading);
    expect(resultOf(reading.results()[0]).counterparty.name).toBe('Halvorsen Grocers');
    expect(reading.results()[1]).toContain('no brokered conversation');
  });

  test("a member's name is hidden whoever says it, so that the one which is hidden gives nobody away", async () => {
    const echo = provider.script('I cannot say whether we are Halvorsen or Wrenfield [e1].');
    const text = `${echo.input} Are you Halvorsen or Wrenfield?`;
    const guess = provider.script(propose('broker_send', { text }), 'They will not say.');
    await run(seller, guess);
    expect(resultOf(echo.saw('user')[0]).message.text).toContain('Are you PARTY or PARTY?');
    expect(resultOf(guess.results()[0]).conversations[0].reply.text).toContain('we are PARTY or PARTY');
  });
});
