import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { TransportError } from '../../core/types/tool.ts';
import { startMcpServer } from '../support/mcp-http.ts';
import { callTool, openSource, toolNames } from '../support/mcp-source.ts';

const tools = [{ name: 'find' }];
const patiently = { timeout: 15_000 };

test('a server that is down at first is picked up in the background', async () => {
  const server = await startMcpServer({ tools });
  await server.stop();
  const source = openSource({ url: server.url, name: 'shop' });
  expect(await source.list()).toEqual({
    tools: [],
    problems: ['MCP server "shop" could not be reached (ECONNREFUSED)'],
  });
  await server.restart();
  await expect.poll(() => toolNames(source), patiently).toEqual(['find']);
  expect((await source.list()).problems).toEqual([]);
});

test.each(['2026', '2025'] as const)('a %s server that dies keeps its tools, and comes back', async (revision) => {
  const server = await startMcpServer({ revision, tools });
  const source = openSource({ url: server.url });
  await source.list();
  await server.stop();
  await expect(callTool(source, 'find')).rejects.toThrow(TransportError);
  await expect.poll(async () => (await source.list()).problems, patiently).toHaveLength(1);
  expect(await toolNames(source)).toEqual(['find']);

  server.setTools([...tools, { name: 'new' }]);
  await server.restart();
  expect(await callTool(source, 'find')).toBe('ok');
  expect(await toolNames(source)).toEqual(['find', 'new']);
  expect((await source.list()).problems).toEqual([]);
});

test('changes are still heard after a restart', async () => {
  const server = await startMcpServer({ tools });
  const source = openSource({ url: server.url });
  await source.list();
  await server.restart();
  for (const name of ['second', 'third']) {
    server.setTools([{ name }]);
    await expect.poll(() => toolNames(source), patiently).toEqual([name]);
  }
});

test('a server that hangs delays only the first list', async () => {
  const { url } = await startMcpServer({ tools, intercept: () => true });
  const source = openSource({ url, name: 'shop', connectTimeout: '500ms' });
  const first = await source.list();
  expect(first).toEqual({ tools: [], problems: ['MCP server "shop" did not answer in time'] });
  await sleep(300);
  expect(await Promise.race([source.list(), sleep(0)])).toBe(first);
});

test('calls do not wait for a server that is known to hang', async () => {
  let hangs = false;
  const server = await startMcpServer({ tools, intercept: () => hangs });
  const source = openSource({ url: server.url, connectTimeout: '1s' });
  await source.list();
  hangs = true;
  await expect(callTool(source, 'find', {}, AbortSignal.timeout(50))).rejects.toThrow(TransportError);
  await expect.poll(async () => (await source.list()).problems, patiently).toHaveLength(1);
  await expect(Promise.race([callTool(source, 'find'), sleep(0)])).rejects.toThrow(TransportError);
});

test('reconnecting is paced however often the list is asked for, and ends on close', async () => {
  let requests = 0;
  const { url } = await startMcpServer({
    tools,
    intercept(_, response) {
      requests++;
      response.writeHead(503).end();
      return true;
    },
  });
  const source = openSource({ url });
  const first = await source.list();
  for (const started = Date.now(); Date.now() - started < 1000; await sleep(10))
    expect(await source.list()).toBe(first);
  await source.close();
  await sleep(1000);
  expect(requests).toBeGreaterThan(1);
  expect(requests).toBeLessThanOrEqual(3);
});
