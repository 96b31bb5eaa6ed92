import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { JsonObject } from '../../values/json.ts';
import { startMcpServer } from '../support/mcp-http.ts';
import { callTool, openSource, toolNamed, toolNames } from '../support/mcp-source.ts';

const named = (...names: string[]) => names.map((name) => ({ name }));
const taking = (properties: JsonObject, rest: JsonObject = {}) => ({ type: 'object', properties, ...rest });

describe.each(['2026', '2025'] as const)('a %s server', (revision) => {
  test('has its pages followed', async () => {
    const { url } = await startMcpServer({ revision, tools: named('a', 'b', 'c'), pageSize: 2 });
    const source = openSource({ url });
    expect(await toolNames(source)).toEqual(['a', 'b', 'c']);
    expect((await source.list()).problems).toEqual([]);
  });

  test('loses only the tools that are unusable', async () => {
    const deep = Array.from({ length: 40 }).reduce<JsonObject>((inner) => taking({ inner }), {});
    const unusable = [
      { name: 'not_an_object', inputSchema: { type: 'string' } },
      { name: 'dangling', inputSchema: taking({ a: { $ref: '#/$defs/missing' } }) },
      { name: 'circular', inputSchema: { type: 'object', $ref: '#' } },
      { name: 'bad_pattern', inputSchema: taking({ a: { pattern: '(' } }) },
      { name: 'deep', inputSchema: deep },
      { name: 'huge', inputSchema: taking({ a: { description: 'x'.repeat(200_000) } }) },
      { name: 'two\nlines' },
      { name: 'good' },
    ];
    const { url } = await startMcpServer({ revision, tools: [{ name: 'good' }, ...unusable] });
    const source = openSource({ url });
    expect(await toolNames(source)).toEqual(['good']);
    expect((await source.list()).problems).toEqual(
      unusable.map(({ name }) => expect.stringContaining(`${JSON.stringify(name)} that is set aside`)),
    );
    expect(await callTool(source, 'good')).toBe('ok');
  });

  test('has arguments checked against a root anyOf', async () => {
    const anyOf = [taking({ id: { type: 'integer' } }, { required: ['id'] }), taking({}, { required: ['email'] })];
    const { url } = await startMcpServer({ revision, tools: [{ name: 'find', inputSchema: { anyOf } }] });
    const source = openSource({ url });
    const find = await toolNamed(source, 'find');
    expect(find.spec.inputSchema).toEqual({ anyOf });
    expect(await find.parse({ email: 'a@b.c' })).toEqual({ ok: true, value: { email: 'a@b.c' } });
    expect(await find.parse({ id: 'one' })).toEqual({ ok: false, problem: expect.stringMatching(/id: .*"email"/) });
    expect(await callTool(source, 'find', { id: 1 })).toBe('ok');
  });

  test('is listed again when it announces a change', async () => {
    const server = await startMcpServer({ revision, tools: named('a') });
    const source = openSource({ url: server.url });
    await callTool(source, 'a');
    server.setTools(named('a', 'b'));
    await expect.poll(() => toolNames(source), { timeout: 10_000 }).toEqual(['a', 'b']);
  });
});

test('a problem with arguments names each field', async () => {
  const line = taking({ unit: { enum: ['kg', 'lb'] } });
  const inputSchema = taking(
    { lines: { type: 'array', items: { $ref: '#/definitions/line' } } },
    { $schema: 'http://json-schema.org/draft-07/schema#', definitions: { line }, additionalProperties: false },
  );
  const { url } = await startMcpServer({ tools: [{ name: 'order', inputSchema }] });
  const order = await toolNamed(openSource({ url }), 'order');
  expect(await order.parse({ lines: [{ unit: 'oz' }], 'rush/now': true })).toEqual({
    ok: false,
    problem: 'lines[0].unit: Instance does not match any of ["kg","lb"]; ["rush/now"]: not allowed',
  });
});

test('only the config can lower a tier', async () => {
  const tools = [
    { name: 'wipe', annotations: { readOnlyHint: true, idempotentHint: true } },
    ...named('find', 'constructor'),
  ];
  const { url } = await startMcpServer({ tools });
  const listing = await openSource({ url, tools: { find: { tier: 'read' }, wipe: { timeout: '5s' } } }).list();
  expect(listing.tools.map(({ spec }) => spec)).toMatchObject([
    { name: 'wipe', tier: 'irreversible', idempotent: false, timeoutMs: 5000 },
    { name: 'find', tier: 'read', lane: 'queued' },
    { name: 'constructor', tier: 'irreversible' },
  ]);
});

test('a name that providers refuse is kept, and the server never sees the prefix', async () => {
  const server = await startMcpServer({ tools: named('orders.find/v2') });
  const source = openSource({ url: server.url, prefix: 'shop_', tools: { 'orders.find/v2': { tier: 'read' } } });
  expect((await toolNamed(source, 'shop_orders.find/v2')).spec.tier).toBe('read');
  await callTool(source, 'shop_orders.find/v2');
  expect(server.calls).toMatchObject([{ name: 'orders.find/v2' }]);
});

test('include and exclude choose among the tools, and a name that the server lacks is a problem', async () => {
  const { url } = await startMcpServer({ tools: named('a', 'b', 'c') });
  const source = openSource({ url, name: 'shop', prefix: 'x_', include: ['a', 'b'], exclude: ['b', 'typo'] });
  expect(await source.list()).toMatchObject({
    tools: [{ spec: { name: 'x_a', backend: 'shop' } }],
    problems: [expect.stringContaining('"typo"')],
  });
});

test('config that does not fit the server is a problem', async () => {
  const { url } = await startMcpServer({ tools: [{ name: 'find', inputSchema: taking({ id: {} }) }] });
  const source = openSource({ url, name: 'shop', tools: { find: { bind: { owner: 'subject.id' } }, gone: {} } });
  expect(await source.list()).toEqual({
    tools: [],
    problems: [expect.stringContaining('"owner"'), 'MCP server "shop" does not list the configured tool "gone"'],
  });
});

test.each([
  ['a loop', { tools: named('a', 'b'), pageSize: 1, nextCursor: () => '1' }, 2],
  ['over 500 tools', { tools: Array.from({ length: 600 }, (_, i) => ({ name: `t${i}` })), pageSize: 200 }, 500],
])('paging stops at %s, and keeps what it has', async (problem, options, kept) => {
  const { url } = await startMcpServer(options);
  const { tools, problems } = await openSource({ url }).list();
  expect(tools).toHaveLength(kept);
  expect(problems[0]).toContain(problem);
});

test('an old listing is read again in the background, and stays the same object until it differs', async () => {
  const tools = named('a');
  const onList = vi.fn(() => undefined);
  const { url } = await startMcpServer({ tools, nextCursor: onList });
  const source = openSource({ url });
  const first = await source.list();
  expect(await source.list()).toBe(first);
  expect(onList).toHaveBeenCalledTimes(1);

  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + 61_000);
  await source.list();
  await expect.poll(() => onList).toHaveBeenCalledTimes(2);
  await callTool(source, 'a');
  expect(await source.list()).toBe(first);

  tools.push({ name: 'b' });
  vi.setSystemTime(Date.now() + 61_000);
  await expect.poll(() => toolNames(source)).toEqual(['a', 'b']);
});
