// The names under .test are never looked up: only the proxy is told them.
import type { Duplex } from 'node:stream';
import { getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { textOf } from '../../core/types/transcript.ts';
import { modelOptions } from '../../models/options.ts';
import { proxyFor } from '../../models/proxy.ts';
import { synthesisOptions } from '../../models/synthesis.ts';
import { fetchMarking } from '../../tools/mcp/numbers.ts';
import { probeTemporal } from '../../workers/checks/probes.ts';
import { proxyFetch } from '../../workers/proxy.ts';
import { ask, saying, serve } from './setup.ts';

afterEach(() => vi.unstubAllEnvs());

const CREDENTIALS = `Basic ${btoa('user:p@ss')}`;

/** It answers plain requests itself. It records a request for a tunnel, and refuses it or leaves it waiting. */
async function startProxy({ hangs = false } = {}) {
  const { server, url, seen } = await serve((_, response) => response.end(saying('openai-compatible', 'Hi')));
  const tunnels: unknown[] = [];
  server.on('connect', (request, socket: Duplex) => {
    tunnels.push([request.url, request.headers['proxy-authorization']]);
    onTestFinished(() => void socket.destroy());
    socket.on('error', () => {});
    if (!hangs) socket.end('HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n');
  });
  for (const name of ['https_proxy', 'http_proxy']) vi.stubEnv(name, url.replace('//', '//user:p%40ss@'));
  vi.stubEnv('no_proxy', 'db.test,.inner.test');
  return { seen, tunnels };
}

const modelAt = (baseUrl: string, extra = {}) =>
  modelOptions.parse({ provider: 'openai-compatible', model: 'm', baseUrl, ...extra }).model;

test('loopback and the hosts in NO_PROXY are reached directly', async () => {
  await startProxy();
  const hosts = ['localhost:1', '127.0.0.1', '[::1]', 'db.test', 'a.inner.test', 'outer.test'];
  expect(hosts.filter((host) => proxyFor(new URL(`https://${host}`)))).toEqual(['outer.test']);
});

test('models go through the proxy, in a tunnel if they have TLS', async () => {
  const { seen, tunnels } = await startProxy();
  expect(textOf((await ask(modelAt('http://model.test/v1'))).parts)).toBe('Hi');
  expect(seen).toMatchObject([
    { url: 'http://model.test/v1/chat/completions', headers: { 'proxy-authorization': CREDENTIALS } },
  ]);

  const refused = { code: 'unauthorized', unbilled: true, message: expect.stringContaining('407') };
  await expect(ask(modelAt('https://model.test/v1'))).rejects.toMatchObject(refused);
  await expect(ask(modelAt('https://model.test/v1'))).rejects.toThrow('The proxy answered HTTP 407');
  const speech = synthesisOptions.parse({ baseUrl: 'https://voice.test/v1', model: 'realtime', voice: 'v' });
  await expect(speech.synthesize('Hi', () => {}, new AbortController().signal)).rejects.toMatchObject(refused);
  expect(tunnels).toEqual(['model.test:443', 'model.test:443', 'voice.test:443'].map((host) => [host, CREDENTIALS]));
});

test('a proxy that never opens the tunnel is a timeout that costs nothing', async () => {
  await startProxy({ hangs: true });
  const model = modelAt('https://model.test/v1', { silenceTimeout: 50 });
  await expect(ask(model)).rejects.toMatchObject({ code: 'timeout', unbilled: true });
});

test('fetch, and so MCP and webhooks, goes through the proxy', async () => {
  const { seen, tunnels } = await startProxy();
  const before = getGlobalDispatcher();
  onTestFinished(() => setGlobalDispatcher(before));
  await proxyFetch();
  const direct = await serve((_, response) => response.end('direct'));

  expect((await fetch('http://hooks.test/in', { method: 'POST', body: 'event' })).status).toBe(200);
  await expect(fetchMarking('https://mcp.test/mcp')).rejects.toThrow();
  expect(await (await fetch(direct.url)).text()).toBe('direct');
  expect(seen).toMatchObject([{ url: 'http://hooks.test/in', body: 'event' }]);
  expect(tunnels).toEqual([['mcp.test:443', CREDENTIALS]]);
});

test('Temporal is asked for through the proxy', async () => {
  const { tunnels } = await startProxy();
  await expect(probeTemporal({ address: 'temporal.test:7233', namespace: 'default', ui: null })).rejects.toThrow(
    'Cannot reach',
  );
  expect(tunnels).toContainEqual(['temporal.test:7233', CREDENTIALS]);
});
