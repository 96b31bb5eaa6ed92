import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { tool } from '../../tools/tool.ts';
import { resolveConfig } from '../../workers/features.ts';

const models = { fetch: { provider: 'openai-compatible', baseUrl: 'http://127.0.0.1:1/v1', model: 'small' } };
const basics = { tier: 'read', description: 'A tool', input: z.object({ id: z.string() }), run: () => 'ok' };
const named = (name: string, options = {}) => tool({ name, ...basics, ...options });
const needing = (name: string, other: string, same: string[] = []) =>
  named(name, { requires: [{ tool: other, same }] });
const invalid = (message: RegExp) =>
  expect.objectContaining({ code: 'invalid_config', message: expect.stringMatching(message) });

describe('a config is refused, with the field named, for', () => {
  test.each([
    ['no model', { models: undefined }, /No model is configured.*models\.fetch/],
    ['tools, instructions and no model', { models: undefined, instructions: 'Hi', tools: [] }, /No model is/],
    ['a guest with no model', { models: false, guest: { adapter: { runtime: 'a', restore() {} } } }, /guest: .*model/],
    ['a guest that is no adapter', { guest: { adapter: 'openclaw' } }, /guest\.adapter: expected a guest adapter/],
    ['a host with a port', { mcp: { hosts: ['a.example:443'] } }, /mcp\.hosts\[0\]: .*no port/],
    ['an unknown option', { instruction: 'Hello' }, /"instruction"/],
    ['an unknown option of an agent', { agents: { a: { tool: [] } } }, /agents\.a: .*"tool"/],
    ['an agent with a bad name', { agents: { 'a b': {} } }, /agents\["a b"\]: .*letters, digits/],
    ['a model with no provider', { models: { fetch: 'small' } }, /models\.fetch: expected 'anthropic/],
    ['a bad duration', { idleTimeout: 'soon' }, /idleTimeout: .*'30s'/],
    ['a bad limit', { limits: { stepsPerRun: 0 } }, /limits\.stepsPerRun: /],
    ['an output that is not a schema', { output: { mood: 'string' } }, /output: expected a zod/],
    ['a tool that is only an object', { tools: [{ name: 'a' }] }, /tools\[0\]: expected tool/],
    ['two tools of one name', { tools: [named('a'), named('a')] }, /tools: two tools are named "a"/],
    ['two tools of one alias', { tools: [named('propose_a'), named('a', { tier: 'egress' })] }, /"propose_a"/],
    ['a cycle', { tools: [needing('a', 'b'), needing('b', 'c'), needing('c', 'b')] }, /cycle: b → c → b/],
    ['a tool that requires itself', { tools: [needing('a', 'a')] }, /cycle: a → a/],
    ['a requirement of no tool', { agents: { x: { tools: [needing('a', 'b')] } } }, /agents\.x\.tools: a requires "b"/],
    [
      'a requirement of no argument',
      { tools: [needing('a', 'b', ['id']), named('b', { input: z.object({}) })] },
      /the same "id" as b, which has no such argument/,
    ],
    ['two default agents', { instructions: 'Hello', agents: { default: {} } }, /agents\.default: /],
  ])('%s', (_, config, message) => {
    expect(() => resolveConfig({ models, ...config }, {})).toThrow(invalid(message));
  });
});

describe('a tool is refused, with its name and the option, for', () => {
  test.each([
    ['an unknown option', { idempotant: true }, /"idempotant"/],
    ['an unknown tier', { tier: 'delete' }, /tier: /],
    ['CEL that does not parse', { tier: 'egress', autoApprove: 'args.cents <=' }, /autoApprove: /],
    ['CEL with an unknown variable', { tier: 'egress', autoApprove: 'arg.cents < 5' }, /autoApprove: .*arg/],
    ['CEL that is not a condition', { tier: 'egress', autoApprove: '1 + 1' }, /autoApprove: gives int/],
    ['a rule on a read', { autoApprove: 'true' }, /autoApprove: only egress/],
    ['a write with no readBack', { tier: 'write' }, /readBack: /],
    ['an effect in the local lane', { tier: 'egress', lane: 'local' }, /lane: /],
    ['a binding to nothing', { bind: { id: 'customer.id' } }, /bind\.id: /],
    ['a binding of no argument', { bind: { other: 'subject.id' } }, /"other"/],
    ['a timeout of a week', { timeout: '7d' }, /timeout: /],
    ['input that is not an object', { input: z.string() }, /input: expected an object/],
    [
      'input that JSON cannot hold',
      { input: z.object({ at: z.date() }) },
      /input: a model can only write JSON.*z.coerce.date/,
    ],
    ['no code', { run: undefined }, /run: expected a function/],
  ])('%s', (_, options, message) => {
    expect(() => named('a', options)).toThrow(invalid(new RegExp(`^Tool "a": .*${message.source}`)));
  });
});

test('named agents inherit the models and nothing else, and reason defaults to fetch', () => {
  const { agents } = resolveConfig({ models, instructions: 'Top', tools: [named('a')], agents: { other: {} } }, {});

  expect([...agents.keys()]).toEqual(['default', 'other']);
  expect(agents.get('other')).toMatchObject({
    instructions: '',
    tools: [],
    models: { fetch: [{ model: { model: 'small' } }], reason: [{ model: { model: 'small' } }] },
  });
});

const DATE = { type: 'string', format: 'date-time' };
const NOON = '2027-03-01T12:00:00.000Z';
test.each([
  ['a coerced date', z.coerce.date(), DATE, NOON, new Date(NOON)],
  [
    'a date with a default',
    z.coerce.date().default(new Date(NOON)),
    { ...DATE, default: NOON },
    undefined,
    new Date(NOON),
  ],
  ['a preprocessed date', z.preprocess((text) => new Date(text), z.date()), DATE, NOON, new Date(NOON)],
  ['a list of dates', z.array(z.coerce.date()), { items: DATE }, ['2027-03-01'], [new Date('2027-03-01')]],
  ['a coerced bigint', z.coerce.bigint().default(1n), { type: 'string' }, '9007199254740993', 9007199254740993n],
])('%s is offered as a string', async (_, at, offered, given, value) => {
  const { spec, parse } = named('book', { input: z.object({ at }) });
  expect(spec.inputSchema.properties.at).toMatchObject(offered);
  expect(await parse({ at: given })).toEqual({ ok: true, value: { at: value } });
});
