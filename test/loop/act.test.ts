import { afterAll, describe, expect, test } from 'vitest';
import { scriptedModel } from '../../testing/index.ts';
import { useHarness } from '../support/harness.ts';
import { startProvider } from '../support/provider.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool, throws } from '../support/stubs.ts';

const WINDOW = 6000;
const tools = [
  stubTool('look', { tier: 'read' }),
  stubTool('refund', { tier: 'irreversible', autoApprove: 'args.cents < 10' }),
];
const pages = Array.from({ length: 14 }, (_, page) =>
  stub({ run: () => `Invoice INV-${page} is for quinces. ${'filler '.repeat(250)}` }),
);
const long = { read: 0, summaries: 0, refuseOver: Number.POSITIVE_INFINITY };
const reader = await startProvider(({ body, entries }) => {
  if (JSON.stringify(body).length > long.refuseOver) return { status: 400, error: { code: 'context_length_exceeded' } };
  if (!body.tools) return { text: `Summary ${++long.summaries}: invoice INV-0 is for quinces [e2].` };
  expect(entries.some(({ text }) => text.includes('Read every page'))).toBe(true);
  const page = pages[long.read++];
  return page ? { calls: [call('look', page.args)], thinking: true } : { text: 'The first is INV-0 [e2].' };
});
afterAll(() => reader.close());
const provider = await useProvider();
const bridle = await useHarness({
  models: { fetch: provider.model('anthropic'), reason: provider.model('openai') },
  agents: {
    default: { tools, learn: false },
    careful: { tools, learn: false, doubleCheck: true },
    small: { tools, primeTokens: 0, models: { fetch: reader.model('openai-compatible', { contextWindow: WINDOW }) } },
    unsure: { tools, primeTokens: 0, learn: false, models: { fetch: reader.model('openai-compatible') } },
    plain: { models: { fetch: scriptedModel(["I don't have access to your calendar."]) } },
  },
});
const look = () => call('look', stub().args);

describe('the router', () => {
  const fail = () => call('look', stub({ run: throws(new Error('No')) }).args);

  test.each([
    ['Where is it?', 'lookup', [look], ['fetch routine', 'fetch routine']],
    ['Why was it late?', 'analysis', [look], ['reason analysis', 'reason analysis']],
    [
      'Please cancel it.',
      'action',
      [fail, fail, look],
      ['fetch routine', 'fetch routine', 'reason calls_failing', 'reason calls_failing'],
    ],
  ])('%s', async (words, intent, steps, routes) => {
    const script = provider.script(...steps.map((step) => step()), 'Thanks.');
    const { id } = await bridle.run(`${words} ${script.input}`);

    expect(await bridle.data(id, 'agent.judged')).toContainEqual(
      expect.objectContaining({ kind: 'request', answer: intent }),
    );
    expect((await bridle.data(id, 'agent.model_responded')).map(({ tier, route }) => `${tier} ${route}`)).toEqual(
      routes,
    );
    expect(script.requests.map(({ api }) => api)).toEqual(
      routes.map((route) => (route.startsWith('fetch') ? 'anthropic' : 'openai')),
    );
  });
});

describe('compaction', () => {
  test('keeps a long turn inside the window, with whole exchanges, and early evidence can still be cited', async () => {
    const { id, reply, usage } = await bridle.run('Read every page', { agent: 'small' });

    expect([reply.verified, reply.evidence[0].excerpt]).toEqual([true, expect.stringContaining('INV-0')]);
    expect(reader.requests.flatMap(({ rejection }) => rejection ?? [])).toEqual([]);
    expect(Math.max(...reader.requests.map(({ body }) => JSON.stringify(body).length))).toBeLessThan(WINDOW * 3);
    expect(long.summaries).toBeGreaterThan(1);
    expect([(await bridle.data(id, 'agent.context_compacted')).length, usage.modelCalls]).toEqual([
      long.summaries,
      reader.requests.length + reader.questions.length,
    ]);
    expect((await bridle.admin.memories.list({ kind: 'fact' })).items).toMatchObject([
      { class: 'ephemeral', text: `Summary ${long.summaries}: invoice INV-0 is for quinces.` },
    ]);
  });

  test("follows a provider's refusal when the window is smaller than configured", async () => {
    Object.assign(long, { read: 0, summaries: 0, refuseOver: 20_000 });
    const { status, reply } = await bridle.run('Read every page', { agent: 'unsure' });
    expect([status, reply?.verified, long.summaries > 0]).toEqual(['idle', true, true]);
  });
});

describe('VERIFY', () => {
  const refund = (cents) => () => propose('refund', { ...stub().args, cents }, cents > 9 ? [] : ['e1']);

  test.each([
    ["I don't have access to the order system.", [], 'punt'],
    ['Sure. Let me check that for you.', [], 'punt'],
    ['<tool_call>{"name": "look"}</tool_call>', [], 'call_as_text'],
    ['The order is being looked at. '.repeat(5), [look], 'flailing'],
    ['I have found the information you requested.', [look], 'punt'],
    ['Here is what I found:', [look], 'no_substance'],
    ['It arrives on [insert date].', [look], 'no_substance'],
    ["I've refunded your order.", [look], 'unperformed_action'],
    ['Your refund has been issued.', [refund(99)], 'unperformed_action'],
    ['We have refunded your order, no need to worry.', [], 'unperformed_action'],
    ['Let me check that for you. One moment please.', [], 'punt'],
    ["I don't know.", [], 'punt'],
    ['I removed the greeting and changed the tone.', [], undefined],
    ['You said: "I paid for it twice".', [], undefined],
    ["Send me the order number. I'll look it up right away.", [], undefined],
    ["I've refunded your order.", [refund(1)], undefined],
    ['Your refund has not been issued.', [refund(99)], undefined],
    ['The order has been refunded [e2].', [look], 'unperformed_action'],
    ['The order has been refunded [e2].', [() => call('look', stub({ run: () => 'refunded' }).args)], undefined],
    ["I'll check again if you send the number.", [look], undefined],
  ])('%s', async (reply, steps, code) => {
    const { id } = await bridle.run(provider.script(...steps.map((step) => step()), reply, 'Sorry.').input);
    expect((await bridle.data(id, 'agent.verification_failed')).flatMap(({ codes }) => codes)).toEqual(
      code ? [code] : [],
    );
  });

  test('an agent with no tools may say that it has no access', async () => {
    expect((await bridle.run('What is on today?', { agent: 'plain' })).reply.verified).toBe(true);
  });

  test('a second completion check lets the model finish what it missed, once', async () => {
    const script = provider.script('That is half of it.', look(), 'All of it [e2].');
    const { reply } = await bridle.run(script.input, { agent: 'careful' });
    expect([reply.text, script.saw('user').at(-1)]).toEqual(['All of it [e2].', expect.stringContaining('once more')]);
  });
});
