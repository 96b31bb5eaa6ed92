import { expect, test } from 'vitest';
import { mcp } from '../../index.ts';
import { ownHarness } from '../support/harness.ts';
import { historiesOf, textIn } from '../support/history.ts';
import { startMcpServer } from '../support/mcp-http.ts';
import { stdioMcpServer } from '../support/mcp-stdio.ts';
import { APIS } from '../support/provider.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { QUICK_RETRY } from '../support/stubs.ts';

const provider = await useProvider();
const models = { fetch: provider.model('anthropic') };
const read = { tier: 'read', retry: QUICK_RETRY } as const;
const byId = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };
const offered = ({ tools }) => tools;

test('on every provider, odd schemas and names are offered in a form that it takes, and enforced as given', async () => {
  const byEmail = { type: 'object', properties: { email: { type: 'string' } }, required: ['email'] };
  const server = await startMcpServer({
    tools: [
      { name: 'crm.people/find', inputSchema: { anyOf: [byId, byEmail] } },
      { name: 'notes', inputSchema: byId },
    ],
  });
  const requires = [{ tool: 'crm.people/find' }];
  const tools = [mcp({ url: server.url, tools: { 'crm.people/find': read, notes: { ...read, requires } } })];
  const agents = Object.fromEntries(APIS.map((api) => [api, { models: { fetch: provider.model(api) }, tools }]));
  const bridle = await ownHarness({ agents });

  for (const agent of APIS) {
    const find = (args) => (request) => call(offered(request)[0], args);
    const notes = call('notes', { id: '7' });
    const script = provider.script(find({}), notes, find({ email: 'a@example.com' }), notes, 'Found [e2].');
    const { reply } = await bridle.run(script.input, { agent });

    expect(script.results()).toEqual([
      expect.stringContaining('invalid_arguments'),
      expect.stringContaining(`call of ${offered(script.requests[0])[0]}`),
      '[e2] ok',
      '[e3] ok',
    ]);
    expect(reply?.evidence).toMatchObject([{ tool: 'crm.people/find' }]);
    expect(server.calls.splice(0).map(({ name }) => name)).toEqual(['crm.people/find', 'notes']);
  }
});

test('a server with a paged list: errors, approvals, a restart, and its token', async () => {
  const token = 'tok-5ecret-value';
  const server = await startMcpServer({
    revision: '2025',
    pageSize: 2,
    tools: [
      {
        name: 'find',
        inputSchema: byId,
        run: ({ id }) => (id === '7' ? 'found' : { isError: true, content: [{ type: 'text', text: `No: ${token}` }] }),
      },
      { name: 'notes', inputSchema: byId },
      { name: 'erase', annotations: { readOnlyHint: true } },
    ],
  });
  const tools = { find: read, notes: { ...read, requires: [{ tool: 'find', same: ['id'] }] } };
  const source = mcp({ url: server.url, headers: { authorization: `Bearer ${token}` }, tools });
  const bridle = await ownHarness({ models, tools: [source] });

  const failing = provider.script(call('find', { id: '8' }), call('notes', { id: '8' }), 'Found [e2].', 'Not found.');
  const { id } = await bridle.run(failing.input);
  expect(offered(failing.requests[0]).slice(0, 3)).toEqual(['find', 'notes', 'propose_erase']);
  expect(failing.results()).toEqual([
    expect.stringMatching(/^Error: No/),
    expect.stringMatching(/409 SequenceViolation/),
  ]);
  expect(await bridle.data(id, 'agent.verification_failed')).toMatchObject([{ codes: ['unknown_evidence'] }]);

  const erasing = provider.script(propose('erase', {}), call('find', { id: '7' }), 'Done.');
  expect((await bridle.say(id, erasing.input)).status).toBe('awaiting_approval');
  await server.restart();
  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  expect(erasing.results().slice(2)).toEqual(['[e4] ok', '[e5] found']);
  expect(server.calls.map(({ name }) => name)).toEqual(['find', 'erase', 'find']);
  expect(server.calls[1].idempotencyKey).toContain(id);

  await bridle.operator.sessions.close(id);
  const written = [await historiesOf(bridle.temporal, id), await bridle.events(id), bridle.logs, erasing.requests];
  expect(textIn(written)).not.toContain(token);
});

test('a dead server, and one whose pages loop, do not stop a session from using a live one', async () => {
  const dead = await startMcpServer({ tools: [{ name: 'gone' }] });
  await dead.stop();
  const looping = await startMcpServer({ tools: [{ name: 'again' }], nextCursor: () => '0' });
  const live = stdioMcpServer();
  const bridle = await ownHarness({
    models,
    tools: [
      mcp({ name: 'dead', url: dead.url }),
      mcp({ name: 'looping', url: looping.url }),
      mcp({ ...live.options, tools: { echo: read } }),
    ],
  });
  const { id, reply } = await bridle.run(provider.script(call('echo', { text: 'hello' }), 'Echoed [e2].').input);

  expect(reply?.evidence).toMatchObject([{ tool: 'echo', excerpt: expect.stringContaining('hello') }]);
  expect(live.calls()).toHaveLength(1);
  const [{ toolProblems }] = await bridle.data(id, 'agent.context_primed');
  expect(toolProblems).toContainEqual(expect.stringContaining('"dead" could not be reached'));
  expect(toolProblems).toContainEqual(expect.stringContaining('"looping" lists its tools in a loop'));
});

test('null for an optional argument is left out, and is sent where the schema takes it', async () => {
  const properties = { q: { type: 'string' }, limit: { type: 'integer' }, after: { type: ['string', 'null'] } };
  const server = await startMcpServer({
    tools: [{ name: 'find', inputSchema: { type: 'object', properties, required: ['q'] } }],
  });
  const bridle = await ownHarness({ models, tools: [mcp({ url: server.url, tools: { find: read } })] });
  await bridle.run(provider.script(call('find', { q: 'mug', limit: null, after: null }), 'Found [e2].').input);
  expect(server.calls.map(({ args }) => args)).toEqual([{ q: 'mug', after: null }]);
});
