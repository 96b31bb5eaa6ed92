// Many tools beside the rest of Bridle.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { handoffTool } from '../../index.ts';
import * as testing from '../../testing/index.ts';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { call, useProvider } from '../support/scripts.ts';
import { describedIn, find, TOOLS, use } from './catalog.ts';

const TOPICS = [/forecast|väder/, /telephone/, /idget/];
const embedded: string[] = [];
let isDown = false;
const embedder = createServer(async (request, response) => {
  const { input } = (await json(request)) as { input: string[] };
  embedded.push(...input);
  const data = input.map((text, index) => ({ index, embedding: TOPICS.map((topic) => Number(topic.test(text))) }));
  response.writeHead(isDown ? 503 : 200).end(JSON.stringify({ data }));
});
await once(embedder.listen(0, '127.0.0.1'), 'listening');
afterAll(() => void embedder.close());
const baseUrl = `http://127.0.0.1:${(embedder.address() as AddressInfo).port}`;

const provider = await useProvider();
const agent = { tools: TOOLS, learn: false };
const bridle = await useHarness({
  models: { fetch: provider.model('openai-compatible') },
  memory: { embeddings: { baseUrl, model: 'small', timeout: '30s' } },
  ...(hasFeature('mcp-endpoint') && { mcp: {} }),
  agents: {
    default: agent,
    desk: { ...agent, tools: [...TOOLS, handoffTool('default', { description: 'Anything else' })] },
    ...(hasFeature('scripts') && { scripted: { ...agent, scripts: true } }),
    ...(hasFeature('guests') && { guest: { ...agent, guest: { adapter: testing.fakeGuest() } } }),
  },
});
const weather = call('get_weather', { city: 'Oslo' });
const dialling = () => provider.script(find('telephone'), use('dial', { digits: 5 }), 'Fine.');

test('embeddings find a tool that shares no word with the message, and are sent masked texts once', async () => {
  for (const _ of [1, 2]) {
    const script = provider.script(weather, 'Fine.');
    await bridle.run(`${script.input} väder, grace@navy.test`);
    expect(script.requests[0]?.tools.slice(-2)).toEqual(['use_tool', 'get_weather']);
  }
  expect(embedded.filter((text) => text.includes('forecast'))).toHaveLength(1);
  expect(embedded.join()).not.toMatch(/grace@|lovelace/);
});

test('what was sent can be shown again, and a replay with a live model is identical', async () => {
  const steps = [find('telephone'), use('dial', { digits: 5 }), 'Fine.'];
  const script = provider.script(...steps, ...steps);
  const { id } = await bridle.run(script.input);
  const { seq = 0 } =
    (await bridle.events(id)).findLast(({ type, data }) => type === 'agent.model_requested' && data.tier === 'fetch') ??
    {};
  const sent = await bridle.auditor.sessions.modelRequest(id, seq);
  expect(sent.exact).toBe(true);
  expect(sent.tools.map(({ name }) => name)).toEqual(script.requests[2]?.tools);
  expect(sent.messages.flatMap((each) => (each.role === 'user' ? each.text : []))).toEqual(script.saw('user'));
  for (const mode of ['model_replay', 'tool_replay'] as const)
    expect(await bridle.admin.sessions.replay(id, mode)).toMatchObject({ verdict: 'identical' });
});

test('a hand-off is always offered, and the next agent gets its own choice', async () => {
  const script = provider.script(call('transfer_to_default'), weather, 'Fine.');
  await bridle.run(`${script.input} forecast`, { agent: 'desk' });
  expect(script.requests[0]?.tools).toContain('transfer_to_default');
  expect(script.requests[1]?.tools).toEqual(['find_tools', 'read_result', 'calculate', 'use_tool', 'get_weather']);
});

test.runIf(hasFeature('forks'))('a fork keeps the descriptions, and they are still masked', async () => {
  const { id } = await bridle.run(dialling().input);
  const script = provider.script(use('dial', { digits: 6 }), 'Fine.');
  await bridle.operator.sessions.fork(id, { input: script.input, wait: true });
  expect(describedIn(script.requests[0])).toEqual(['dial']);
  expect(script.requests[0]?.text).not.toContain('lovelace');
  expect(script.results().at(-1)).toMatch(/ ok$/);
});

test.runIf(hasFeature('scripts'))('scripts are always offered, and can call a tool that is not', async () => {
  const script = provider.script(call('run_script', { code: 'return await widget_8({});' }), 'Fine.');
  await bridle.run(script.input, { agent: 'scripted' });
  expect(script.requests[0]?.tools).toContain('run_script');
  expect(script.requests[0]?.tools).not.toContain('widget_8');
  expect(script.results()).toEqual([expect.stringMatching(/^\[e\d\] .*ok/)]);
});

test.runIf(hasFeature('scripts'))('a script that calls use_tool is told how to call the tool', async () => {
  const script = provider.script(call('run_script', { code: "await use_tool({ name: 'widget_8' })" }), 'Fine.');
  const { id } = await bridle.run(script.input, { agent: 'scripted' });
  expect((await bridle.data(id, 'agent.script_ended'))[0]?.note).toContain('calls each tool by its name');
});

test.runIf(hasFeature('guests'))('a guest is given every tool, and no search', async () => {
  const script = provider.script(weather, 'Fine.');
  await bridle.run(script.input, { agent: 'guest' });
  expect(script.requests[0]?.tools.length).toBeGreaterThan(300);
  expect(script.requests[0]?.tools).not.toContain('find_tools');
});

test.runIf(hasFeature('mcp-endpoint'))('so is an MCP client', async () => {
  const { connect } = await import('../mcp-endpoint/client.ts');
  const mcp = await connect(`${bridle.url}/mcp`, bridle.keys.operator);
  const names = await mcp.names();
  expect(names.filter((name) => /widget|_tool/.test(name))).toHaveLength(296);
  expect((await mcp.call('dial', { digits: 5 })).text).toMatch(/ok$/);
  await mcp.client.close();
});

test('words still find a tool while the embedding model is down', async () => {
  isDown = true;
  const script = dialling();
  await bridle.run(script.input);
  expect(describedIn(script.requests[1])).toEqual(['dial']);
});
