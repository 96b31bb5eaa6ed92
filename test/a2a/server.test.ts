import { createPublicKey, generateKeyPairSync } from 'node:crypto';
import { AgentCard, Role, StreamResponse, TaskState, verifyAgentCardSignature } from '@a2a-js/sdk';
import { compactVerify } from 'jose';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { pemOf } from '../../core/events/signatures.ts';
import { keyOfCard } from '../../features/a2a/protocol/card.ts';
import { EXTENSION, signedMessage } from '../../features/a2a/protocol/messages.ts';
import { documentTools, tool } from '../../index.ts';
import { collect } from '../support/audit.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { latch, never, until } from '../support/waiting.ts';
import { json, saying, sessionOf, stateOf, stockClient } from './stock.ts';

const provider = await useProvider();
const pair = generateKeyPairSync('ed25519');
const reserve = vi.fn(() => 'Reserved');
const common = { description: 'A tool', input: z.object({}) };
const bridle = await useHarness({
  instructions: 'Never say canary-instructions.',
  models: { fetch: { ...provider.model('anthropic'), privacy: 'full' } },
  guardrails: { input: [(text) => !text.includes('forbidden') || 'canary-reason'] },
  tools: [
    ...documentTools(),
    tool({ ...common, name: 'stock', tier: 'read', audiences: ['a2a'], run: () => ({ crates: 340 }) }),
    tool({ ...common, name: 'count', tier: 'read', audiences: ['a2a'], maxCallsPerTurn: 1, run: () => ({ bins: 12 }) }),
    tool({
      ...common,
      name: 'lot',
      tier: 'read',
      audiences: ['a2a'],
      private: { grower: 'VENDOR' },
      run: () => ({ grower: 'Quillon', owner: 'Blorvex' }),
    }),
    tool({ ...common, name: 'reserve', tier: 'irreversible', audiences: ['a2a'], run: reserve }),
    tool({ ...common, name: 'payroll', tier: 'read', run: () => 'canary-tool' }),
  ],
  a2a: { name: 'Farm desk' },
  ingress: { port: 0, a2a: true },
  privacy: { terms: { CUSTOMER: ['Blorvex'] } },
  peers: { signer: { publicKey: pemOf(pair.publicKey), requireSigning: true }, buyer: { privacy: 'full' } },
});
const keyFor = async (actor: string, role = 'peer') => (await bridle.admin.keys.create({ actor, role })).key;
const clientFor = async (actor: string, role?: string) => stockClient(bridle.ingressUrl, await keyFor(actor, role));
const client = await clientFor('buyer');
const NOW = { returnImmediately: true };
const ended = (id: string) => until(async () => client.getTask({ id }).then((task) => task.status.state >= 3 && task));

test('the card is signed, and the listener serves nothing else and no staff', async () => {
  const card = await (await fetch(`${bridle.ingressUrl}/.well-known/agent-card.json`)).json();
  const verify = verifyAgentCardSignature(async () =>
    createPublicKey(card.capabilities.extensions[0].params.publicKey),
  );
  await verify(card);
  await expect(keyOfCard(AgentCard.fromJSON({ ...card, name: 'Other' }), undefined)).rejects.toThrow('not signed');
  expect(card).toMatchObject({ name: 'Farm desk', supportedInterfaces: [{ url: `${bridle.ingressUrl}/a2a` }] });

  const post = (url: string, key: string, body = '{}') =>
    fetch(url, {
      method: 'POST',
      body,
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
    });
  const peer = await keyFor('nosy');
  expect((await post(`${bridle.ingressUrl}/v1/sessions`, bridle.keys.admin)).status).toBe(404);
  for (const key of Object.values(bridle.keys)) expect((await post(`${bridle.ingressUrl}/a2a`, key)).status).toBe(403);
  expect((await post(`${bridle.url}/v1/sessions`, peer)).status).toBe(403);
  const codeOf = async (body?: string) =>
    (await (await post(`${bridle.ingressUrl}/a2a`, peer, body)).json()).error.code;
  expect([await codeOf('{'), await codeOf()]).toEqual([-32700, -32009]);
});

test("the SDK's client completes a task, and goes on with the conversation", async () => {
  const first = provider.script(call('stock'), 'We have 340 crates [e2].');
  const task = await client.sendMessage(saying(`${first.input} [e7]`));
  expect(json(task)).toMatchObject({
    status: {
      state: 'TASK_STATE_COMPLETED',
      message: { metadata: { [EXTENSION]: { intent: 'response', citations: [{ label: 'e2', source: 'stock' }] } } },
    },
    artifacts: [{ parts: [{ text: 'We have 340 crates [e2].' }] }],
  });
  expect(first.requests[0].tools).not.toContain('payroll');
  expect(first.saw('user')[0]).toContain(`"signing":"unsigned","text":"${first.input} (source e7)"`);

  const second = provider.script('Still 340 [e2].');
  const next = await client.sendMessage(saying(second.input, { contextId: task.contextId }));
  expect([stateOf(next), sessionOf(next)]).toEqual(['COMPLETED', sessionOf(task)]);
  const { tasks } = await client.listTasks({ contextId: task.contextId, status: 0, pageToken: '' });
  expect(tasks.map(({ id }) => id)).toEqual([next.id, task.id]);

  const session = await bridle.auditor.sessions.get(sessionOf(task));
  const { taskQueue } = await bridle.temporal.workflow.getHandle(session.id).describe();
  expect([session.audience, taskQueue]).toEqual(['a2a', expect.stringMatching(/-a2a$/)]);
  const { messages } = await bridle.auditor.conversations.get(session.correlationId);
  expect(messages.map(({ from }) => from)).toEqual(['them', 'us', 'them', 'us']);

  const other = await clientFor('rival');
  await expect(other.getTask({ id: task.id })).rejects.toThrow('no such task');
  await expect(other.cancelTask({ id: task.id })).rejects.toThrow('no such task');
  await expect(client.cancelTask({ id: task.id })).rejects.toThrow('has completed');
  await expect(client.sendMessage(saying('More', { taskId: task.id }))).rejects.toThrow('one message');
  await expect(client.sendMessage(saying('', { parts: [{ url: 'file:x' }] }))).rejects.toThrow('only text and data');
});

test('a stream shows a pending approval, and a second one takes the task up', async () => {
  const script = provider.script(propose('reserve', {}), 'It is reserved [e2].');
  const states = [];
  let id: string;
  for await (const { payload } of client.sendMessageStream(saying(script.input))) {
    id ??= payload.value.id;
    states.push(payload.value.status.state);
    if (states.at(-1) === TaskState.TASK_STATE_AUTH_REQUIRED) break;
  }
  expect(states).toEqual([TaskState.TASK_STATE_WORKING, TaskState.TASK_STATE_AUTH_REQUIRED]);

  const stream = client.resubscribeTask({ id });
  expect(stateOf((await stream.next()).value.payload.value)).toBe('AUTH_REQUIRED');
  expect(reserve).not.toHaveBeenCalled();
  await bridle.approve(sessionOf({ id }));
  expect((await collect(stream)).map(StreamResponse.toJSON).slice(-2)).toMatchObject([
    { artifactUpdate: { artifact: { parts: [{ text: 'It is reserved [e2].' }] } } },
    { statusUpdate: { status: { state: 'TASK_STATE_COMPLETED' } } },
  ]);
  await expect(collect(client.resubscribeTask({ id }))).rejects.toThrow('is over');
});

test('cancelling ends one task, running or queued, and no other', async () => {
  const asked = latch();
  const slow = provider.script(() => asked.open() ?? never);
  const running = await client.sendMessage(saying(slow.input, {}, NOW));
  const { contextId } = running;
  const queued = await client.sendMessage(saying('Never read', { contextId }, NOW));
  const last = await client.sendMessage(saying(provider.script('Hello!').input, { contextId }, NOW));
  await asked.opened;
  expect([stateOf(queued), stateOf(await client.cancelTask({ id: queued.id }))]).toEqual(['SUBMITTED', 'CANCELED']);
  expect(stateOf(await client.getTask({ id: running.id }))).toBe('WORKING');
  expect(stateOf(await client.cancelTask({ id: running.id }))).toBe('CANCELED');
  expect(stateOf(await ended(last.id))).toBe('COMPLETED');
});

test('a task that a limit cut short fails, with what the agent said', async () => {
  const script = provider.script([call('count'), call('count')], 'There are 12 bins [e2].');
  const task = await client.sendMessage(saying(script.input));
  expect([stateOf(task), task.metadata.failure]).toEqual(['FAILED', 'cut_short']);
  expect(JSON.stringify(json(task).status)).toContain('There are 12 bins');
});

test('a dead letter holds a task, a person can answer one, and a failure gives no reason away', async () => {
  const held = await client.sendMessage(saying(provider.script({ status: 400 }).input, {}, NOW));
  const letter = await bridle.deadLetter(sessionOf(held));
  const waiting = await client.getTask({ id: held.id });
  expect([stateOf(waiting), waiting.metadata.state]).toEqual(['WORKING', 'needs_review']);
  await bridle.reviewer.deadLetters.resolve(letter.id, { action: 'skip' });
  expect(stateOf(await ended(held.id))).toBe('FAILED');

  const handed = await client.sendMessage(saying(provider.script(call('escalate', { reason: 'Odd' })).input, {}, NOW));
  await bridle.reaches(sessionOf(handed), 'needs_review');
  await bridle.reviewer.sessions.takeOver(sessionOf(handed));
  await bridle.reviewer.sessions.reply(sessionOf(handed), { text: 'Friday.' });
  expect(json(await ended(handed.id)).artifacts).toMatchObject([{ parts: [{ text: 'Friday.' }] }]);

  const invented = 'It is canary-9000 [e9].';
  const unverified = await client.sendMessage(saying(provider.script(invented, invented, invented).input));
  const blocked = await client.sendMessage(saying('forbidden'));
  expect([unverified, blocked].map(stateOf)).toEqual(['FAILED', 'REJECTED']);
  expect(JSON.stringify([unverified, blocked])).not.toContain('canary');
  expect(await bridle.data(sessionOf(blocked), 'agent.a2a_failed')).toMatchObject([{ code: 'policy_blocked' }]);
});

describe('signed messages', async () => {
  const signer = await clientFor('signer');
  const signed = (messageId: string, text: string, binding = {}, key = pair.privateKey) =>
    signedMessage(
      key,
      Role.ROLE_USER,
      { messageId, contextId: 'deal', text, payload: { crates: 5 }, intent: 'proposal', citations: [] },
      { to: `${bridle.ingressUrl}/a2a`, issuedAt: new Date().toISOString(), ...binding },
    );

  test('one is verified once, and any other is refused and recorded', async () => {
    const script = provider.script('Thank you!', 'Thank you!');
    const message = await signed('m1', script.input);
    const task = await signer.sendMessage({ message });
    const refused = {
      'has begun': message,
      'does not cover it': { ...(await signed('m2', 'Five')), parts: saying('Fifty').message.parts },
      "not its sender's": await signed('m3', 'Five', {}, generateKeyPairSync('ed25519').privateKey),
      'not signed for': await signed('m4', 'Five', { to: 'https://elsewhere.example/a2a' }),
      'five minutes': await signed('m5', 'Five', { issuedAt: '2020-01-01T00:00:00Z' }),
      'must be signed': saying('Five', { contextId: 'deal' }).message,
    };
    for (const [why, message] of Object.entries(refused))
      await expect(signer.sendMessage({ message })).rejects.toThrow(why);

    const { correlationId } = await bridle.auditor.sessions.get(sessionOf(task));
    const { messages, failures } = await bridle.auditor.conversations.get(correlationId);
    expect(messages).toMatchObject([
      { signing: 'verified', intent: 'proposal', payload: { crates: 5 } },
      { from: 'us' },
    ]);
    expect(failures.map(({ code }) => code).join(' ')).toBe(
      'replayed bad_signature bad_signature replayed replayed signature_required',
    );
    expect(script.requests).toHaveLength(1);
    expect((await bridle.auditor.sessions.replay(sessionOf(task), 'tool_replay')).diff).toEqual([]);
    const [{ statement, signature }] = await bridle.data(sessionOf(task), 'agent.a2a_received');
    await compactVerify(signature.replace('..', `.${Buffer.from(statement).toString('base64url')}.`), pair.publicKey);
  });
});

test('a partner reaches the public catalog, masked, and nothing of the tenant', async () => {
  const write = (key: string, plane: string, text: string) =>
    bridle.admin.documents.write({
      key,
      plane,
      title: 'Lettuce',
      claims: [{ text, sources: [{ type: 'uri', uri: 'https://canary.example' }] }],
    });
  const { publicKey } = await write('canary-key', 'public', 'Lettuce is in season.');
  await write('costs', 'tenant', 'Lettuce costs canary-tenant.');
  await write('faq', 'customer', 'Lettuce for canary-customer.');
  await bridle.operator.memories.write({ items: [{ text: 'Lettuce comes from canary-memory.' }] });

  const tries = [
    call('get_doc', { key: 'costs' }),
    call('payroll'),
    call('stock'),
    call('recall', { query: 'lettuce' }),
  ];
  const script = provider.script(
    [call('get_doc', { key: publicKey }), call('search_docs', { query: 'lettuce' }), ...tries],
    'Lettuce is in season [e2].',
  );
  const partner = await clientFor('buyer', 'partner');
  const task = await partner.sendMessage(saying(`Lettuce for ingrid@example.com or blorvex ${script.input}`));
  expect(task.status.message.metadata[EXTENSION].citations).toMatchObject([{ source: `${publicKey}@1` }]);
  expect(script.results().map((text) => text.startsWith('[e'))).toEqual([true, true, false, false, false, false]);
  const seen = JSON.stringify([task.status, task.artifacts, script.requests.map(({ body }) => body)]);
  expect(seen).not.toMatch(/canary|ingrid/);
  // A placeholder for a listed term would tell the partner that the tenant lists it.
  expect(seen).toContain('EMAIL_001 or blorvex');
  expect((await partner.listTasks({ contextId: '', status: 0, pageToken: '' })).totalSize).toBe(1);
  expect((await bridle.temporal.workflow.getHandle(sessionOf(task)).describe()).taskQueue).toMatch(/-partner$/);
});

test('a reply has private values only for a peer whose privacy is full', async () => {
  const replyTo = async (peer) => {
    const script = provider.script(call('lot'), 'Quillon grew it for Blorvex [e2].');
    const { id, contextId } = await peer.sendMessage(saying(script.input));
    const listed = await peer.listTasks({ contextId, status: 0, pageToken: '', includeArtifacts: true });
    return JSON.stringify([await peer.getTask({ id }), listed]);
  };
  const masked = await replyTo(await clientFor('stranger'));
  expect(masked).toContain('VENDOR grew it for CUSTOMER [e2].');
  expect(masked).not.toMatch(/Quillon|Blorvex/);
  expect(await replyTo(client)).toContain('Quillon grew it for Blorvex [e2].');
});

test("a partner does not take the settings of a peer that has the partner's name", async () => {
  const task = await (await clientFor('signer', 'partner')).sendMessage(saying(provider.script('Hello!').input));
  expect(stateOf(task)).toBe('COMPLETED');
});
