import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { textOf } from '../../core/types/transcript.ts';
import { type ModelOptions, modelOptions } from '../../models/options.ts';
import { modelSettings } from '../../models/settings.ts';
import { APIS } from '../support/provider.ts';
import { ask, mocked, saying, serve } from './setup.ts';

afterEach(() => vi.unstubAllEnvs());

const modelOf = (options: ModelOptions) => modelOptions.parse(options).model;

test.each(APIS)('%s sends its headers, and a fresh token each time, and quotes neither in an error', async (api) => {
  let issued = 0;
  const { model, provider } = await mocked(
    api,
    [{ text: 'Hi' }, { status: 401, error: { message: 'token-2 gate-key' } }],
    {
      apiKey: undefined,
      credentials: undefined,
      token: async () => `token-${++issued}`,
      headers: { 'X-Team': 'support', 'Gateway-Auth': 'Bearer gate-key' },
    },
  );
  await ask(model);
  await expect(ask(model)).rejects.toThrow('HTTP 401 [key] [key]');
  expect(provider.requests.map(({ headers }) => [headers.authorization, headers['x-team']])).toEqual([
    ['Bearer token-1', 'support'],
    ['Bearer token-2', 'support'],
  ]);
});

test('a short value under a name like a secret does not garble an error', async () => {
  const { model } = await mocked('openai', [{ status: 401 }], { headers: { 'x-auth-version': '1' } });
  await expect(ask(model)).rejects.toThrow('HTTP 401');
});

test('a token that cannot be had is a passing fault, and nothing is sent', async () => {
  const token = () => Promise.reject(new Error('Sign in again'));
  const { model, provider } = await mocked('openai', [], { apiKey: undefined, token });
  const message = expect.stringContaining('No token: Sign in again');
  await expect(ask(model)).rejects.toMatchObject({ code: 'provider_unavailable', unbilled: true, message });
  expect(provider.requests).toEqual([]);
});

test("OpenAI's organisation, project and custom headers come from the environment", async () => {
  vi.stubEnv('OPENAI_ORG_ID', 'org');
  vi.stubEnv('OPENAI_PROJECT_ID', 'proj');
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-One: a:b\nX-Two: c');
  const { model, provider } = await mocked('openai', [], { headers: { 'x-two': 'own' } });
  await ask(model);
  const expected = { 'openai-organization': 'org', 'openai-project': 'proj', 'x-one': 'a:b', 'x-two': 'own' };
  expect(provider.requests[0]?.headers).toMatchObject(expected);
});

test('ANTHROPIC_AUTH_TOKEN is enough without a key', async () => {
  vi.stubEnv('ANTHROPIC_API_KEY', undefined);
  vi.stubEnv('ANTHROPIC_AUTH_TOKEN', 'gate');
  const { model, provider } = await mocked('anthropic', [], { apiKey: undefined });
  await ask(model);
  expect(provider.requests[0]?.headers.authorization).toBe('Bearer gate');
});

test("Azure's key header is not joined by OpenAI's key from the environment", async () => {
  vi.stubEnv('OPENAI_API_KEY', 'for-openai');
  const { url, seen } = await serve((_, response) => response.end(saying('openai', 'Hi')));
  await ask(modelOf({ provider: 'openai', model: 'prod', baseUrl: url, headers: { 'Api-Key': 'k' } }));
  expect(seen[0]?.headers).not.toHaveProperty('authorization');
});

test.each([
  ['/openai/deployments/prod?api-version=2024-10-21', undefined],
  ['/openai/deployments/prod/', { 'api-version': '2024-10-21' }],
])('an Azure deployment at %s keeps its version in the query', async (path, query) => {
  const { url, seen } = await serve((_, response) => response.end(saying('openai-compatible', 'Hi')));
  await ask(
    modelOf({ provider: 'openai-compatible', model: 'prod', baseUrl: url + path, query, headers: { 'api-key': 'k' } }),
  );
  expect(seen).toMatchObject([
    { url: '/openai/deployments/prod/chat/completions?api-version=2024-10-21', headers: { 'api-key': 'k' } },
  ]);
  expect(seen[0]?.headers).not.toHaveProperty('authorization');
});

test.each([
  [
    'gemini',
    'gemini-3.8-flash',
    'google/models/gemini-3.8-flash:streamGenerateContent?alt=sse',
    { generationConfig: { thinkingConfig: { thinkingLevel: 'MINIMAL' } } },
  ],
  [
    'anthropic',
    'claude-haiku-4-5@20251001',
    'anthropic/models/claude-haiku-4-5@20251001:streamRawPredict',
    { anthropic_version: 'vertex-2023-10-16', stream: true, output_config: { effort: 'low' } },
  ],
] as const)('Vertex speaks %s for %s, at a list price', async (api, model, path, sent) => {
  const { url, seen } = await serve((_, response) => response.end(saying(api, 'Hi')));
  const place = { project: 'shop-1', region: 'europe-west1', baseUrl: url };
  const reply = await ask(modelOf({ provider: 'vertex', model, ...place, token: () => 't', reasoning: 'minimal' }));
  expect(textOf(reply.parts)).toBe('Hi');
  expect(reply.costUsd).toBeGreaterThan(0);
  expect(seen).toMatchObject([
    { url: `/v1/projects/shop-1/locations/europe-west1/publishers/${path}`, headers: { authorization: 'Bearer t' } },
  ]);
  const body = JSON.parse(seen[0]?.body ?? '');
  expect(body).toMatchObject(sent);
  expect(body).not.toHaveProperty('model');
});

test.each([
  ['global', 'aiplatform'],
  ['eu', 'aiplatform.eu.rep'],
  ['us-east5', 'us-east5-aiplatform'],
])('Vertex in %s is at %s', (region, host) => {
  const { baseUrl } = modelSettings.parse({ provider: 'vertex', model: 'm', project: 'p', region });
  expect(baseUrl).toBe(`https://${host}.googleapis.com`);
});

test("Vertex gets a token from Google's default credentials, and keeps it", async () => {
  const { url, seen } = await serve((request, response) => {
    if (request.url !== '/token') return response.end(saying('gemini', 'Hi'));
    return response.setHeader('content-type', 'application/json').end('{"access_token":"issued","expires_in":3600}');
  });
  const folder = await mkdtemp(join(tmpdir(), 'bridle-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const [file, credentials] = [join(folder, 'subject'), join(folder, 'credentials.json')];
  const federated = { type: 'external_account', audience: 'a', subject_token_type: 'jwt', token_url: `${url}/token` };
  await writeFile(file, 'subject');
  await writeFile(credentials, JSON.stringify({ ...federated, credential_source: { file } }));
  vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', credentials);
  // No test may let the library ask a metadata address.
  vi.stubEnv('METADATA_SERVER_DETECTION', 'none');

  const model = modelOf({
    provider: 'vertex',
    model: 'gemini-3.8-flash',
    project: 'p',
    region: 'global',
    baseUrl: url,
  });
  await ask(model);
  await ask(model);
  expect(seen.map(({ headers }) => headers.authorization)).toEqual([undefined, 'Bearer issued', 'Bearer issued']);
});

test.each([
  [308, { location: '/v2/chat/completions?key=k' }, 'A redirect to /v2/chat/completions is not followed'],
  [200, { 'content-type': 'text/html' }, 'A web page came in place of a reply'],
])('HTTP %i with %j says what is wrong with the address', async (status, headers, message) => {
  const { url } = await serve((_, response) => response.writeHead(status, headers).end('<html></html>'));
  await expect(ask(modelOf({ provider: 'openai-compatible', model: 'm', baseUrl: url }))).rejects.toThrow(message);
});

test("a gateway's keep-alive comments are not silence", async () => {
  const { url } = await serve(async (_, response) => {
    for (let beat = 0; beat < 25; beat++) await sleep(20, response.write(': PROCESSING\n\n'));
    response.end(saying('openai-compatible', 'Hi'));
  });
  const model = modelOf({ provider: 'openai-compatible', model: 'm', baseUrl: url, silenceTimeout: 400 });
  expect(textOf((await ask(model)).parts)).toBe('Hi');
});

test.each([
  [{ provider: 'anthropic' }, 120_000, false],
  [{ provider: 'openai' }, 300_000, false],
  [{ provider: 'openai', timeout: '1h' }, 1_800_000, false],
  [{ provider: 'openai-compatible', baseUrl: 'http://localhost/v1' }, 300_000, true],
])('%j may be silent for %i ms', (options, silenceTimeout, mayStartSilent) => {
  vi.stubEnv('ANTHROPIC_BASE_URL', undefined);
  expect(modelSettings.parse({ model: 'm', apiKey: 'k', ...options })).toMatchObject({
    silenceTimeout,
    mayStartSilent,
  });
});
