import { once } from 'node:events';
import { type CallToolResult, inputRequired, ProtocolError } from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { TransportError } from '../../core/types/tool.ts';
import { type McpServerOptions, type McpTool, startMcpServer } from '../support/mcp-http.ts';
import { callTool, openSource } from '../support/mcp-source.ts';

async function serving(run: McpTool['run'], options: Partial<McpServerOptions> = {}) {
  const server = await startMcpServer({ tools: [{ name: 'act', run }], ...options });
  const source = openSource({ url: server.url, tools: { act: { timeout: '5m' } } });
  await source.list();
  return { server, source, act: (signal?: AbortSignal) => callTool(source, 'act', { n: 1 }, signal) };
}

const throwing = (error: Error) => () => Promise.reject(error);

describe.each(['2026', '2025'] as const)('a call to a %s server', (revision) => {
  test('carries its arguments and idempotency key, and gives structured content', async () => {
    const result: CallToolResult = {
      content: [{ type: 'text', text: '{ "tools": [2] }' }],
      structuredContent: { tools: [2] },
    };
    const { server, act } = await serving(() => result, { revision });
    expect(await act()).toEqual({ tools: [2] });
    expect(server.calls).toMatchObject([{ args: { n: 1 }, idempotencyKey: 'key-1' }]);
  });

  test.each<[string, McpTool['run']]>([
    ['isError', () => ({ isError: true, content: [{ type: 'text', text: 'No such order' }], structuredContent: {} })],
    ['a JSON-RPC error', throwing(new Error('No such order'))],
  ])("throws the server's text for %s", async (_, run) => {
    const { act } = await serving(run, { revision });
    await expect(act()).rejects.toMatchObject({ name: 'Error', message: 'No such order' });
  });

  test('is cancelled on the server when its signal aborts', async () => {
    const stop = new AbortController();
    const cancelled = vi.fn(() => 'cancelled');
    const { act } = await serving(
      (_, signal) => {
        stop.abort();
        return once(signal, 'abort').then(cancelled);
      },
      { revision },
    );
    await expect(act(stop.signal)).rejects.toThrow(TransportError);
    await expect.poll(() => cancelled).toHaveBeenCalled();
  });

  test('runs once after a restart, alongside others', async () => {
    const { server, act } = await serving(undefined, { revision });
    await server.restart();
    expect(await Promise.all([act(), act(), act()])).toEqual(['ok', 'ok', 'ok']);
    expect(server.calls).toHaveLength(3);
  });

  test('fails at once, and is not sent again, when the server restarts before answering', async () => {
    const { server, act } = await serving(() => new Promise(() => {}), { revision });
    const outcome = act().catch((error) => error);
    await expect.poll(() => server.calls).toHaveLength(1);
    await server.restart();
    expect(await outcome).toBeInstanceOf(TransportError);
    expect(server.calls).toHaveLength(1);
  });
});

test.each<[string[], unknown, unknown]>([
  [['Returns take nine days.'], { file: 'policy.txt' }, { text: 'Returns take nine days.', file: 'policy.txt' }],
  [['Found one.', '{"text":"Hi"}'], { text: 'Hi' }, { _text: 'Found one.', text: 'Hi' }],
  [['Two orders.'], [1, 2], { text: 'Two orders.', result: [1, 2] }],
  [['Hi', ''], { content: 'Hi' }, { content: 'Hi' }],
  [['{"b": 2, "a": 1}', '7'], { result: [{ a: 1, b: 2 }, 7] }, { result: [{ a: 1, b: 2 }, 7] }],
])('the text %j beside %j is kept, unless it repeats it', async (texts, structuredContent, expected) => {
  const { act } = await serving(() => ({ content: texts.map((text) => ({ type: 'text', text })), structuredContent }));
  expect(await act()).toEqual(expected);
});

test('binary content becomes a note', async () => {
  const content: CallToolResult['content'] = [
    { type: 'text', text: 'Chart:' },
    { type: 'image', mimeType: 'image/png', data: 'AAAA' },
    { type: 'resource', resource: { uri: 'doc:1', text: 'Notes' } },
    { type: 'resource', resource: { uri: 'doc:2', blob: 'AAAAAA==' } },
    { type: 'resource_link', uri: 'doc:3', name: 'Report' },
  ];
  const { act } = await serving(() => ({ content }));
  expect(await act()).toBe(
    'Chart:\n[image/png, 3 bytes, not shown]\nNotes\n[binary data, 4 bytes, not shown]\n[link to Report: doc:3]',
  );
});

test("a call may outlast the SDK's default of a minute", async () => {
  const { act } = await serving(() => {
    vi.advanceTimersByTime(61_000);
    return 'done';
  });
  onTestFinished(() => void vi.useRealTimers());
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  expect(await act()).toBe('done');
});

test.each<[string, McpTool['run']]>([
  ['a header mismatch', throwing(new ProtocolError(-32020, 'Header mismatch'))],
  ['a request for input', () => inputRequired({ requestState: 'again' }) as unknown as CallToolResult],
])('the SDK does not send a call again after %s', async (_, run) => {
  const { server, act } = await serving(run);
  await expect(act()).rejects.toMatchObject({ name: 'Error' });
  expect(server.calls).toHaveLength(1);
});

test.each([
  [403, 'Error'],
  [404, 'Error'],
  [429, 'TransportError'],
  [502, 'TransportError'],
])('HTTP %i throws %s, after one request', async (status, name) => {
  let requests = 0;
  const { act } = await serving(undefined, {
    intercept(request, response) {
      if (request.headers['mcp-method'] !== 'tools/call') return false;
      requests++;
      response.writeHead(status).end();
      return true;
    },
  });
  await expect(act()).rejects.toMatchObject({ name, message: expect.stringContaining(`HTTP ${status}`) });
  expect(requests).toBe(1);
});

test.each([
  ['No valid session ID provided', 'ok'],
  ['Bad request', 'refused'],
])('HTTP 400 "%s" in a session ends as %s', async (body, outcome) => {
  let refuseNext = false;
  const { act } = await serving(undefined, {
    revision: '2025',
    intercept(request, response) {
      if (!refuseNext || request.method !== 'POST') return false;
      refuseNext = false;
      response.writeHead(400).end(body);
      return true;
    },
  });
  refuseNext = true;
  expect(await act().catch(() => 'refused')).toBe(outcome);
});
