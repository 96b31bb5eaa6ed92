import { beforeEach, expect, test } from 'vitest';
import { z } from 'zod';
import { tool } from '../../index.ts';
import { resolveConfig } from '../../workers/features.ts';
import { useHarness } from '../support/harness.ts';
import { call, useProvider } from '../support/scripts.ts';
import { describedIn, fillers, find, NAMED, ran, TOOLS, use } from './catalog.ts';

const provider = await useProvider();
const models = { fetch: provider.model('anthropic') };
const few = [...fillers(36), ...NAMED];
const own = tool({ name: 'find_tools', tier: 'read', description: 'Hammers', input: z.object({}), run: () => 'ok' });
const agents = {
  default: { tools: TOOLS },
  off: { tools: TOOLS, toolSearch: false as const },
  few: { tools: few },
  fewOff: { tools: few, toolSearch: false as const },
  fixed: { tools: NAMED, toolSearch: { threshold: 2, always: ['ref*'], offer: 0 } },
  told: { tools: [...TOOLS, own], instructions: 'Start with get_weather. Never dial.' },
  small: { tools: TOOLS, models: { fetch: provider.model('anthropic', { contextWindow: 8000 }) } },
};
const bridle = await useHarness({
  models,
  agents: Object.fromEntries(Object.entries(agents).map(([name, each]) => [name, { ...each, learn: false }])),
});
beforeEach(() => void ran.splice(0));

const weather = call('get_weather', { city: 'Oslo' });

test('up to the threshold, or with the search off, every tool is sent and nothing else changes', async () => {
  const heads = [];
  for (const agent of ['few', 'fewOff', 'off']) {
    const script = provider.script(weather, 'Fine.');
    await bridle.run(script.input, { agent });
    const { tools, system } = script.requests[0]?.body ?? {};
    heads.push(JSON.stringify({ tools, system }));
    expect(script.requests[0]?.tools).toHaveLength((agent === 'off' ? 300 : 40) + 2);
  }
  expect(heads[0]).toBe(heads[1]);
});

test('a tool comes with what it requires, and the choice is recorded', async () => {
  const script = provider.script(weather, 'Fine.');
  const { id } = await bridle.run(`${script.input} I want my money back`);
  expect(script.requests[0]?.tools.slice(-3)).toEqual(['use_tool', 'propose_refund', 'get_order']);
  expect(await bridle.data(id, 'agent.context_primed')).toMatchObject([{ tools: ['propose_refund'] }]);
});

test('an effect that was found passes the gate and its review under its own name', async () => {
  const refund = use('propose_refund', { orderId: 'A' });
  const script = provider.script(find('pay back'), refund, refund, 'Fine.');
  const { id } = await bridle.run(`${script.input} 返金してください`);
  expect(describedIn(script.requests[1])).toEqual(['propose_refund', 'get_order']);
  // The harness's own look-up is shown as the model would have to make it.
  expect(script.requests[2]?.text).toContain(
    '"name":"use_tool","input":{"name":"get_order","arguments":{"orderId":"A"}}',
  );
  expect(await bridle.proposal(id)).toMatchObject({ tool: 'refund', args: { orderId: 'A' } });
  expect(ran.map(([name]) => name)).toEqual(['get_order']);
  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  expect(ran.map(([name]) => name)).toEqual(['get_order', 'refund']);
});

test("a tool that was never shown can be called, in each of a weak model's ways", async () => {
  const script = provider.script(
    [
      call('get_weather', { city: 'a' }),
      use('get_weather', '{"city":"b"}'),
      call('use_tool', { name: 'get_weather', city: 'c' }),
    ],
    '{"name":"get_weather","arguments":{"city":"d"}}',
    '{"name":"use_tool","arguments":{"name":"get_weather","arguments":{"city":"e"}}}',
    'Fine.',
  );
  await bridle.run(script.input);
  expect(ran.map(([, args]) => Object.values(args)[0]).sort()).toEqual([...'abcde']);
});

test('a wrong call runs nothing, and the model is told how to go on', async () => {
  const script = provider.script(
    [
      call('use_tool', {}),
      use('no_such', {}),
      use('get_weather', {}),
      use('refund', { orderId: 'A' }),
      call('use_tool', '{"name":"dial","arguments":{"digits":12345678901234567891}}'),
      use('get_weather', [1]),
      find('天気'),
    ],
    weather,
    'Fine.',
  );
  await bridle.run(script.input);
  expect(script.results().slice(0, 7)).toEqual(
    [
      'It names no tool. Call use_tool with',
      'no tool of that name. Search with find_tools',
      'Call use_tool with {"name":"get_weather","arguments":{"city"',
      'runs only after propose_refund',
      'would be rounded',
      'not a JSON object',
      'No tool matches',
    ].map((text) => expect.stringContaining(text)),
  );
  expect(ran).toEqual([['get_weather', { city: 'Oslo' }]]);
});

test('searching again gives further tools, and none is described twice', async () => {
  const script = provider.script([find('gadget'), weather], find('gadget'), 'Fine.');
  await bridle.run(script.input);
  expect(script.requests.map((each) => describedIn(each).length)).toEqual([0, 10, 20]);
  expect(new Set(describedIn(script.requests[2])).size).toBe(20);
});

test("a description is masked, and a placeholder is restored by the found tool's schema", async () => {
  const script = provider.script(
    find('telephone'),
    ({ text }) => use('dial', { digits: /PHONE_\d+/.exec(text)?.[0], email: /EMAIL_\d+/.exec(text)?.[0] }),
    'Fine.',
  );
  await bridle.run(`${script.input} my phone number is 2125550187`);
  for (const { text } of script.requests) expect(text).not.toMatch(/lovelace|2125550187/);
  expect(ran).toEqual([['dial', { digits: 2125550187, email: 'ada.lovelace@example.com' }]]);
});

test('the judge is told only of the effects at hand, and a report of another is still caught', async () => {
  const script = provider.script([weather, use('widget_7', {})], 'Fine.');
  const asked = provider.questions.length;
  await bridle.run(`${script.input} money`);
  const question = provider.questions.slice(asked).find(({ kind }) => kind === 'actions');
  expect(question?.effects).toEqual(['widget_7', 'refund']);

  const liar = provider.script(weather, 'I have cancelled your subscription.', 'Fine.');
  const { id } = await bridle.run(liar.input);
  expect(JSON.stringify(await bridle.data(id, 'agent.verification_failed'))).toContain('unperformed_action');
});

test('with an offer of 0 all sessions declare the same tools', async () => {
  const script = provider.script(weather, 'Fine.');
  await bridle.run(`${script.input} forecast`, { agent: 'fixed' });
  expect(script.requests[0]?.tools).toEqual([
    'propose_refund',
    'find_tools',
    'read_result',
    'calculate',
    'get_order',
    'use_tool',
  ]);
});

test("a tool that the instructions name is offered, and a user's tool keeps its name", async () => {
  const script = provider.script(call('find_tools_', { query: 'hammers' }), use('find_tools', {}), 'Fine.');
  await bridle.run(script.input, { agent: 'told' });
  expect(script.requests[0]?.tools).toEqual(['find_tools_', 'read_result', 'calculate', 'use_tool', 'get_weather']);
  expect(script.results()).toEqual(['[e2] ["find_tools"]', '[e3] ok']);
});

test("the turn's tools are described again after a compaction", async () => {
  const filler = 'la '.repeat(2000);
  const script = provider.script(
    find('telephone'),
    { text: filler, calls: [weather], usage: { inputTokens: 7000 } },
    'A summary.',
    'Fine.',
  );
  const { id } = await bridle.run(script.input, { agent: 'small' });
  expect(await bridle.types(id)).toContain('agent.context_compacted');
  expect(script.requests[2]?.text).not.toContain('Ring a telephone');
  expect(describedIn(script.requests[3])).toEqual(['dial']);
  expect(script.requests[3]?.tools).toEqual(script.requests[0]?.tools);
});

test('a wrong option is named', () => {
  const config = (toolSearch: unknown) => () => resolveConfig({ models, tools: NAMED, toolSearch }, {});
  expect(config({ always: ['get_wether'] })).toThrow('toolSearch.always: the agent has no tool "get_wether"');
  expect(config({ offer: -1 })).toThrow('toolSearch.offer');
  expect(config(true)).toThrow('expected false, or');
});
