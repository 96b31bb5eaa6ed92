import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { TransportError } from '../../core/types/tool.ts';
import { callTool, openSource, runTool, toolNamed, toolNames } from '../support/mcp-source.ts';
import { stdioMcpServer } from '../support/mcp-stdio.ts';

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.each(['2026', '2025'] as const)('a %s server on stdio', (revision) => {
  test('answers calls, announces changes, and ends on close', async () => {
    const server = stdioMcpServer(revision);
    const source = openSource(server.options);
    const echo = await toolNamed(source, 'echo');
    expect(await runTool(echo, { text: 'hello' })).toBe('hello');
    expect(server.calls()).toEqual([{ called: 'echo', args: { text: 'hello' }, idempotencyKey: 'key-1' }]);
    await callTool(source, 'add_tool');
    await expect.poll(() => toolNames(source), { timeout: 10_000 }).toContain('added');

    await source.close();
    await expect(runTool(echo, { text: 'late' })).rejects.toThrow(TransportError);
    expect(server.pids().filter(isRunning)).toEqual([]);
    await source.list();
    expect(await runTool(echo, { text: 'again' })).toBe('again');
  });

  test('is started again after it exits in a call, which is not repeated', async () => {
    const server = stdioMcpServer(revision);
    const source = openSource(server.options);
    const before = await source.list();
    await expect(callTool(source, 'exit')).rejects.toThrow(TransportError);
    expect(await callTool(source, 'echo', { text: 'back' })).toBe('back');
    expect(server.calls().map(({ called }) => called)).toEqual(['exit', 'echo']);
    expect(await source.list()).toBe(before);
  });
});

test("the child gets cwd and env, and none of the worker's secrets", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('MODEL_API_KEY', 'worker-secret');
  const source = openSource({ ...stdioMcpServer().options, env: { GIVEN: 'yes' }, cwd: tmpdir() });
  const about = await callTool(source, 'about');
  expect(about).toMatchObject({ cwd: realpathSync(tmpdir()), env: { GIVEN: 'yes', PATH: process.env.PATH } });
  expect(about).not.toHaveProperty('env.MODEL_API_KEY');
});

test.each([
  ['hang', 'did not answer in time', '1s'],
  ['crash', 'closed the connection without answering', '30s'],
] as const)('a child that is set to %s is a problem, and leaves no process', async (mode, problem, connectTimeout) => {
  const server = stdioMcpServer(mode);
  const source = openSource({ ...server.options, name: 'shop', connectTimeout });
  expect(await source.list()).toEqual({ tools: [], problems: [`MCP server "shop" ${problem}`] });
  await source.close();
  expect(server.pids().filter(isRunning)).toEqual([]);
});

test('closing in mid-handshake ends the child and the wait', async () => {
  const server = stdioMcpServer('hang');
  const source = openSource(server.options);
  const listing = source.list();
  await expect.poll(server.pids, { timeout: 10_000 }).toHaveLength(1);
  await source.close();
  expect(server.pids().filter(isRunning)).toEqual([]);
  expect((await listing).tools).toEqual([]);
});
