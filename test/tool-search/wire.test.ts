import { expect, test } from 'vitest';
import { useHarness } from '../support/harness.ts';
import { APIS, type ProviderRequest } from '../support/provider.ts';
import { call, useProvider } from '../support/scripts.ts';
import { describedIn, find, TOOLS, use } from './catalog.ts';

const provider = await useProvider();
const agentOn = (api: (typeof APIS)[number]) => ({
  tools: TOOLS,
  learn: false,
  models: { fetch: provider.model(api) },
});
const bridle = await useHarness({ agents: Object.fromEntries(APIS.map((api) => [api, agentOn(api)])) });

/** The body up to the end of its last message. Bedrock's marker for the cache moves on with each request. */
const prefixOf = ({ text }: ProviderRequest) =>
  text.replace(/,"cache_control":\{"type":"ephemeral"\}(?=[\]}]+$)/, '').replace(/[\]}]+$/, '');

test.each(APIS)(
  'on %s each request starts with the bytes of the one before, as tools are found and used',
  async (agent) => {
    const first = provider.script(
      { calls: [call('get_weather', { city: 'Oslo' })], thinking: true },
      { calls: [find('ring a telephone')], thinking: true },
      { calls: [use('dial', { digits: 5 })], thinking: true },
      'Fine.',
    );
    const second = provider.script({ calls: [use('get_order', { orderId: 'A' })], thinking: true }, 'Fine.');
    const { id } = await bridle.run(`${first.input} forecast`, { agent });
    await bridle.say(id, `${second.input} forecast and purchase`);

    const requests = [...first.requests, ...second.requests];
    expect(requests.map(describedIn)).toEqual([
      [],
      [],
      ['dial'],
      ['dial'],
      ['dial', 'get_order'],
      ['dial', 'get_order'],
    ]);
    expect(requests[0]?.tools).toEqual(['find_tools', 'read_result', 'calculate', 'use_tool', 'get_weather']);
    for (const [index, request] of requests.slice(1).entries()) {
      const before = prefixOf(requests[index] as ProviderRequest);
      expect(request.text.slice(0, before.length)).toBe(before);
    }
    // No request has a call, or a result, of a tool that it does not declare.
    expect(requests.at(-1)?.text).not.toMatch(/"name":"(dial|get_order)"(?!,"arguments":\{)/);
    const called = await bridle.data(id, 'agent.tool_called');
    expect(called.map(({ tool }) => tool)).toEqual(['get_weather', 'find_tools', 'dial', 'get_order']);
  },
);
