// A harness with no model, and the SDK's client with only a URL and a key.
import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { delegateTool, TransportError, tool } from '../../index.ts';
import { LIMITS } from '../../values/limits.ts';
import { skipAhead } from '../access/clock.ts';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { until } from '../support/waiting.ts';
import { connect } from './client.ts';

const effects: string[] = [];
const waiting = new Map<string, (result: string) => void>();
const basics = { description: 'A tool', input: z.object({ id: z.string() }), retry: { attempts: 1 } };
const down = () => Promise.reject(new TransportError('The line is down'));

const config = {
  mcp: { hosts: ['bridle.example'], origins: ['https://app.example'], audiences: ['operator', 'customer'] },
  limits: { writesPerTurn: 3, callsPerReply: 2 },
  tools: [
    delegateTool(),
    tool({
      ...basics,
      name: 'get_order',
      tier: 'read',
      facts: ({ cents }, { id }) => (id.startsWith('odd') ? [{ entity: 'odd', attribute: 'cents', value: cents }] : []),
      run: ({ id }) => (id === 'down' ? down() : { id, cents: 1250 + id.length }),
    }),
    tool({
      ...basics,
      name: 'whose',
      tier: 'read',
      audiences: ['customer'],
      bind: { id: 'subject.id' },
      run: ({ id }) => id,
    }),
    tool({
      ...basics,
      name: 'slow',
      tier: 'read',
      lane: 'queued',
      run: ({ id }) => new Promise((resolve) => waiting.set(id, resolve)),
    }),
    tool({
      ...basics,
      name: 'note',
      tier: 'write',
      readBack: () => true,
      run: ({ id }) => (id === 'down' ? down() : effects.push(`note ${id}`) && 'Noted'),
    }),
    tool({
      ...basics,
      name: 'refund',
      tier: 'irreversible',
      requires: [{ tool: 'get_order', same: ['id'] }],
      autoApprove: "args.id == 'small'",
      run: ({ id }) => effects.push(`refund ${id}`) && 'Paid',
    }),
  ],
};
const bridle = await useHarness(config);

let names = 0;
async function open(path = `/mcp?session=${names++}`, key = bridle.keys.operator, revision?: '2025') {
  const connected = await connect(bridle.url + path, key, {}, revision);
  onTestFinished(() => connected.client.close());
  return connected;
}

const refund = (id: string, evidence = ['e1']) => ({ args: { id }, rationale: 'It is owed', evidence });
const idIn = ({ text }) => JSON.parse(/\{"id":.*?\}/.exec(text)[0]);

test.each([undefined, '2025'] as const)('a call that is repeated with its key runs once (%s)', async (year) => {
  const { call } = await open(undefined, undefined, year);
  const id = `keyed ${year}`;
  const note = (key: unknown, args = { id }) => call('note', args, { 'bridle/idempotencyKey': key });
  const answers = [...(await Promise.all([note('one'), note('one')])), await note('one'), await note('two')];

  expect(answers.map(({ text }) => text)).toEqual(['[e1] Noted', '[e1] Noted', '[e1] Noted', '[e2] Noted']);
  expect((await note('one', { id: 'other' })).text).toContain('idempotency_key_reused');
  expect((await note(7)).text).toContain('_meta["bridle/idempotencyKey"]: expected a string');
  expect(effects.filter((each) => each === `note ${id}`)).toHaveLength(2);
});

test('a write that is resent with no key runs once, unless it says that it means to run again', async () => {
  const { call, client } = await open();
  const args = { id: 'resent' };
  const runs = () => effects.filter((each) => each === 'note resent').length;
  const answers = [...(await Promise.all([call('note', args), call('note', args)])), await call('note', args)];
  expect(answers).toMatchObject(Array(3).fill({ text: '[e1] Noted', isError: false }));

  await call('note', { id: 'in between' });
  const { content, isError } = await client.callTool({ name: 'note', arguments: args });
  expect([isError, runs()]).toEqual([true, 1]);
  const again = { ...args, ...JSON.parse(`{${/"bridle_again": "\w+"/.exec(content[1].text)[0]}}`) };
  expect([await call('note', again), await call('note', again)]).toMatchObject(Array(2).fill({ text: '[e3] Noted' }));
  expect(runs()).toBe(2);
});

test('the same write much later is a new one', async () => {
  const { call } = await open();
  await call('note', { id: 'daily' });
  skipAhead(2 * LIMITS.resendWindowMs);
  expect((await call('note', { id: 'daily' })).text).toBe('[e2] Noted');
});

test.each(['2026', '2025'] as const)(
  'a client of %s is held to the sequence, and waits for its proposal',
  async (year) => {
    const { client, call, names } = await open(undefined, undefined, year);
    expect(client.getInstructions()).toContain('propose_');
    expect(await names()).toEqual(expect.arrayContaining(['get_order', 'propose_refund', 'wait_for_outcome']));
    expect(await names()).not.toEqual(expect.arrayContaining(['whose']));

    const refused = (text: string) => ({ isError: true, text: expect.stringContaining(text) });
    expect(await call('propose_refund', refund(year))).toMatchObject(refused('409 SequenceViolation'));
    expect(await call('get_order', { id: 7 })).toMatchObject(refused('invalid_arguments'));
    expect(await call('whose')).toMatchObject(refused('unknown_tool'));
    const { text, sessionId } = await call('get_order', { id: year });
    expect(text).toBe(`[e1] {"id":"${year}","cents":1254}`);
    expect(await call('refund', { id: year })).toMatchObject(refused('only after propose_refund'));
    expect(await call('propose_refund', refund(year, ['e9']))).toMatchObject(refused('unknown_evidence'));

    const proposed = await call('propose_refund', refund(year));
    const proposal = await bridle.proposal(sessionId);
    expect([idIn(proposed).id, proposed.meta['bridle/proposalId']]).toEqual([proposal.id, proposal.id]);
    expect(proposal.evidence).toMatchObject([{ label: 'e1', tool: 'get_order' }]);
    expect((await call('get_order', { id: 'meanwhile' })).isError).toBe(false);
    expect(effects).not.toContain(`refund ${year}`);

    const outcome = call('wait_for_outcome', idIn(proposed));
    await bridle.approve(sessionId);
    expect((await outcome).text).toBe('[e2] Paid');
    const session = await bridle.reaches(sessionId, 'idle');
    expect(session).toMatchObject({
      routeId: 'mcp/operator',
      entryChannel: 'mcp',
      usage: { modelCalls: 0, toolCalls: 3 },
    });
    expect(effects.filter((each) => each === `refund ${year}`)).toHaveLength(1);
  },
);

test('a rule approves at once, and a rejection is told to nobody but its proposer', async () => {
  const { call } = await open();
  const { sessionId } = await call('get_order', { id: 'small' });
  expect((await call('propose_refund', refund('small'))).text).toBe('[e2] Paid');
  const repeated = idIn(await call('propose_refund', refund('small')));
  const { id, digest } = await bridle.proposal(sessionId);
  await bridle.reviewer.proposals.decide(id, { decision: 'reject', digest, reason: 'Paid already' });

  expect(await call('wait_for_outcome', repeated)).toMatchObject({
    isError: true,
    text: expect.stringContaining('Paid already'),
  });
  for (const other of [await open('/mcp', bridle.keys.admin), await open('/mcp?subject=someone')])
    expect((await other.call('wait_for_outcome', repeated)).text).toContain('not_found');
});

test('a session is kept by actor, audience, subject and name, across connections', async () => {
  const sessionAt = async (path: string, key?: string) =>
    (await (await open(path, key)).call('list_affordances')).sessionId;
  const [first, racing] = await Promise.all([sessionAt('/mcp'), sessionAt('/mcp/operator')]);
  const others = await Promise.all([
    sessionAt('/mcp', bridle.keys.admin),
    sessionAt('/mcp?session=fresh'),
    sessionAt('/mcp?subject=ann'),
    sessionAt('/mcp?subject=bob'),
    sessionAt('/mcp/customer?subject=ann'),
  ]);
  expect([racing, new Set([first, ...others]).size]).toEqual([first, 6]);
  expect((await (await open('/mcp/customer?subject=ann')).call('whose', { id: 'bob' })).text).toMatch(/\] ann$/);

  await bridle.operator.sessions.close(first);
  expect(await bridle.operator.sessions.get(await sessionAt('/mcp'))).toMatchObject({ previousSessionId: first });
});

test('calls made together run together, as many as one reply may make', async () => {
  const { call } = await open();
  const [one, two] = [call('slow', { id: 'one' }), call('slow', { id: 'two' })];
  await until(() => waiting.has('one') && waiting.has('two'));
  const third = call('get_order', { id: 'third' });
  waiting.get('two')('Second');
  const { text, sessionId } = await two;
  expect(text).toContain('Second');
  await until(async () => (await bridle.data(sessionId, 'agent.call_received')).length === 3);
  expect(await bridle.data(sessionId, 'agent.call_taken')).toHaveLength(2);
  waiting.get('one')('First');
  expect([(await one).text, (await third).text]).toEqual([
    expect.stringContaining('First'),
    expect.stringContaining('third'),
  ]);
});

test('Stop cancels a call, and a suspended session turns calls away', async () => {
  const { call } = await open();
  const { sessionId } = await call('list_affordances');
  const stopped = call('slow', { id: 'stopped' });
  await until(() => waiting.has('stopped'));
  await bridle.operator.sessions.stop(sessionId);
  expect((await stopped).text).toContain('Cancelled');
  await bridle.operator.sessions.suspend(sessionId);
  expect(await call('get_order', { id: 'A' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('suspended'),
  });
});

test("calling one at a time gets round none of a turn's caps and breakers", async () => {
  const { call } = await open();
  const inTurn = async (times: number, name: string, args: (index: number) => object) => {
    const texts: string[] = [];
    for (let index = 0; index < times; index++) texts.push((await call(name, args(index))).text);
    return texts.slice(-2).map((text) => /^Refused \((\w+)/.exec(text)?.[1]);
  };
  expect(await inTurn(4, 'note', (index) => ({ id: `n${index}` }))).toEqual([undefined, 'budget_exhausted']);
  expect((await call('note', { id: 'more' })).text).toContain('until it has made no call for 120 seconds');
  expect(await inTurn(LIMITS.identicalResults + 1, 'get_order', () => ({ id: 'A' }))).toEqual([
    undefined,
    'breaker_open',
  ]);
  expect(await inTurn(LIMITS.refusedCallsInARow, 'nothing', () => ({}))).toEqual(['unknown_tool', 'rate_limited']);
});

test('a dead letter holds up effects if it may have been one, and never reads', async () => {
  const { call } = await open();
  expect(await call('get_order', { id: 'down' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('line is down'),
  });
  expect((await call('note', { id: 'before' })).text).toContain('Noted');
  const lost = await call('note', { id: 'down' });
  expect(lost.text).toContain('may or may not have taken effect');
  expect((await call('note', { id: 'after' })).text).toContain('a person has yet to settle');
  expect((await call('get_order', { id: 'A' })).isError).toBe(false);

  await bridle.reviewer.deadLetters.resolve(idIn(lost).id, { action: 'supply', result: 'It went through' });
  expect((await call('wait_for_outcome', idIn(lost))).text).toContain('It went through');
  expect(effects).not.toContain('note after');
  expect((await bridle.auditor.sessions.get(lost.sessionId)).backends).toEqual({ local: { calls: 5, failures: 2 } });
});

test('a conflict is told with the result that raises it, and repeated violations hand the session over', async () => {
  const { call } = await open();
  await call('get_order', { id: 'odd' });
  const { text, sessionId } = await call('get_order', { id: 'odder' });
  expect(text).toContain('Conflict c1');
  for (let times = 0; times < LIMITS.sequenceViolations; times++) await call('propose_refund', refund('unread'));
  expect((await call('get_order', { id: 'A' })).text).toContain('handed to a person');
  await bridle.reviewer.sessions.handBack(sessionId);
  expect((await call('get_order', { id: 'A' })).isError).toBe(false);
});

test('an agent with no model takes no messages, and nor does the session of a client', async () => {
  await expect(bridle.run('Hello')).rejects.toThrow('it has no model');
  const { sessionId } = await (await open()).call('list_affordances');
  await expect(bridle.say(sessionId, 'Hello')).rejects.toThrow('takes calls and no messages');
  expect(await (await open()).names()).not.toContain('delegate');
});

test.runIf(hasFeature('a2a'))('an agent with no model is no A2A peer', async () => {
  const { saying, stockClient } = await import('../a2a/stock.ts');
  const peer = await stockClient(bridle.url, bridle.keys.operator);
  await expect(peer.sendMessage(saying('Hello', {}, { returnImmediately: true }))).rejects.toThrow('No agent here');
});

test.each([
  ['/mcp', { host: 'bridle.example:8443', origin: 'https://app.example' }, 200],
  ['/mcp', { host: 'other.example' }, 403],
  ['/mcp', { origin: 'https://other.example' }, 403],
  ['/mcp', { origin: 'null' }, 403],
  ['/mcp/federal', {}, 403],
  ['/mcp/customer', {}, 400],
  ['/mcp?agent=nobody', {}, 400],
  ['/mcp?subjct=ann', {}, 400],
])('%s with %j is answered with %i', async (path, given, status) => {
  const headers = {
    authorization: `Bearer ${bridle.keys.operator}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    ...given,
  };
  const answered = await new Promise((resolve, reject) =>
    request(bridle.url + path, { method: 'POST', headers }, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' })),
  );
  expect(answered).toBe(status);
});

test('a session outlasts a restart, and a call that takes longer than mcp.wait can be waited for', async () => {
  const { sessionId } = await (await open('/mcp?session=kept')).call('list_affordances');
  await bridle.restart({ config: { ...config, mcp: { wait: '20ms', callsPerSession: 3 } } });
  const { call } = await open('/mcp?session=kept');
  const pending = await call('slow', { id: 'long' });
  expect(pending).toMatchObject({ sessionId, isError: false, text: expect.stringMatching(/^Pending/) });
  (await until(() => waiting.get('long')))('At last');
  await until(async () => (await call('wait_for_outcome', idIn(pending))).text.includes('At last'));
});

test('a long session gives way to another at a pause, keeping its rejections, and a full one takes no call', async () => {
  const { call } = await open();
  const settled = async (name: string, args: object) => {
    const result = await call(name, args);
    await until(async () => (await bridle.auditor.sessions.get(result.sessionId)).status !== 'running');
    return result.sessionId;
  };
  const first = await settled('get_order', { id: 'A' });
  await settled('get_order', { id: 'large' });
  await settled('propose_refund', refund('large'));
  const { id, digest } = await bridle.proposal(first);
  expect(await settled('list_affordances', {})).toBe(first);

  skipAhead(LIMITS.clientPauseMs);
  expect(await settled('list_affordances', {})).toBe(first);
  await settled('list_affordances', {});
  expect((await call('list_affordances')).text).toContain('is full');

  await bridle.reviewer.proposals.decide(id, { decision: 'reject', digest, reason: 'No' });
  const next = await settled('list_affordances', {});
  const [{ previousSessionId, contested }] = await bridle.data(next, 'agent.session.requested');
  expect([previousSessionId, Object.values(contested)]).toEqual([first, [id]]);
  await bridle.reaches(first, 'closed');
});
