import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { loadPricer } from '../../models/cost.ts';
import { modelsFromEnvironment } from '../../models/environment.ts';
import { modelOptions } from '../../models/options.ts';
import { modelSettings } from '../../models/settings.ts';
import { scriptedModel } from '../../testing/scripted-model.ts';
import { describeIssues } from '../../values/json.ts';
import { APIS } from '../support/provider.ts';
import { ask, mocked } from './setup.ts';
import { AWS_CREDENTIALS } from './wire-aws.ts';

const DEFAULTS = { lane: 'queued', privacy: 'partial', timeoutMs: 600_000, retry: { attempts: 5 } };
const USAGE = { inputTokens: 1000, outputTokens: 100, cacheReadTokens: 0, cacheWriteTokens: 0 };

beforeEach(() => {
  for (const name of [
    'ANTHROPIC_API_KEY',
    'OPENAI_API_KEY',
    'GEMINI_API_KEY',
    'AWS_REGION',
    'AWS_DEFAULT_REGION',
    'GOOGLE_CLOUD_PROJECT',
  ]) {
    vi.stubEnv(name, undefined);
  }
});
afterEach(() => vi.unstubAllEnvs());

test.each([
  [undefined, "fetch: expected 'anthropic/<model>'"],
  ['gpt-5', "fetch: expected 'anthropic/<model>'"],
  ['anthropic/x', 'fetch.apiKey: no key for anthropic: set ANTHROPIC_API_KEY'],
  [{ provider: 'openai', model: 'x' }, 'set OPENAI_API_KEY'],
  [{ provider: 'openai', model: 'x', apiKey: 'a\nb' }, 'fetch.apiKey: the key has a line break'],
  [{ provider: 'openai', model: 'x', apiKey: 'k', seed: 1 }, 'fetch.seed: openai takes no seed'],
  ['gemini/x', 'set GEMINI_API_KEY'],
  [{ provider: 'gemini', model: 'x', apiKey: 'k', reasoning: 'max' }, "fetch.reasoning: gemini's highest"],
  [{ provider: 'gemini', model: 'x', apiKey: 'k', region: 'us-east-1' }, 'fetch.region: only bedrock'],
  ['bedrock/x', 'fetch.region: no region for bedrock: set AWS_REGION'],
  [{ provider: 'bedrock', model: 'x', region: 'US East' }, 'fetch.region: expected an AWS region'],
  [{ provider: 'bedrock', model: 'x', credentials: { accessKeyId: 'a' } }, 'fetch.credentials.secretAccessKey'],
  [{ provider: 'bedrock', model: 'x', apiKey: 'k', credentials: AWS_CREDENTIALS }, 'not both'],
  ['vertex/gemini-3.8-flash', 'fetch.project: no project for vertex'],
  [{ provider: 'vertex', model: 'x', project: 'p', region: 'a.b/c' }, 'fetch.region: expected a location'],
  [{ provider: 'openai', model: 'x', apiKey: 'k', token: () => 't' }, 'fetch.token: pass apiKey or token'],
  [{ provider: 'openai', model: 'x', token: 't' }, 'fetch.token: expected a function'],
  [{ provider: 'openai', model: 'x', apiKey: 'k', headers: { a: 'b\nc' } }, 'fetch.headers.a: expected printable'],
  [{ provider: 'cohere', model: 'x' }, 'fetch.provider: must be one of'],
  [{ provider: 'openai-compatible', model: 'x' }, 'fetch.baseUrl: required'],
  [{ provider: 'openai-compatible', model: 'x', baseUrl: 'localhost:80' }, 'fetch.baseUrl: expected an http'],
  [{ provider: 'openai', model: 'x', baseURL: '' }, 'Unrecognized key: "baseURL"'],
  [{ provider: 'openai', model: 'x', price: { input: 1 } }, 'fetch.price.output'],
  [{ provider: 'own', model: 'x', call() {} }, 'fetch.sampling'],
])('%j is refused with "%s"', (fetch, message) => {
  const { error } = z.object({ fetch: modelOptions }).safeParse({ fetch });
  expect(describeIssues(error?.issues ?? [])).toContain(message);
});

test('an object that implements Model is used as it is', async () => {
  const { model } = await mocked('openai', []);
  expect(modelOptions.parse(model)).toMatchObject(DEFAULTS);
  expect(modelOptions.parse(model).model).toBe(model);
});

test("a Model's own privacy and context window are honoured", () => {
  const own = { ...scriptedModel([]), contextWindow: 4000 };
  expect(modelOptions.parse(own)).toMatchObject({ privacy: 'full', contextWindow: 4000 });
  expect(modelOptions.parse(scriptedModel([], { privacy: 'partial' })).privacy).toBe('partial');
  expect(modelOptions.safeParse({ ...own, privacy: 'none' }).error?.issues[0]?.path).toEqual(['privacy']);
});

test.each(APIS)('%s always has an output limit, which a call can only lower', async (api) => {
  const { model, provider } = await mocked(api, [], { contextWindow: 8002 });
  const limit = api === 'openai-compatible' ? 2000 : 16_384;
  for (const maxOutputTokens of [undefined, 77, 1e6]) await ask(model, { maxOutputTokens });
  const [usual, lower, higher] = provider.requests.map(({ body }) => JSON.stringify(body));
  expect(model.sampling.maxOutputTokens).toBe(limit);
  expect(lower).toMatch(/okens":77\b/);
  expect([lower?.replace('":77', `":${limit}`), higher]).toEqual([usual, usual]);
});

test('a price follows the tier of each prompt, and a cache write is never under-counted', async () => {
  const { model } = await mocked('anthropic', [], { model: 'claude-sonnet-4-5' });
  const input = (inputTokens: number) => model.price?.({ ...USAGE, inputTokens, outputTokens: 0 });
  expect([await input(100_000), await input(500_000)]).toEqual([0.3, 3].map((usd) => expect.closeTo(usd)));
  const own = await mocked('anthropic', [], { price: { input: 1000, output: 0 } });
  expect(await own.model.price?.({ ...USAGE, cacheWriteTokens: 1000 })).toBe(1.25);
});

test.each([
  ['anthropic', 'ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL'],
  ['openai', 'OPENAI_API_KEY', 'OPENAI_BASE_URL'],
  ['gemini', 'GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL'],
  ['bedrock', 'AWS_BEARER_TOKEN_BEDROCK', 'ANTHROPIC_BEDROCK_BASE_URL'],
] as const)('%s/<model> takes its key and address from the environment', async (api, key, address) => {
  const { provider } = await mocked(api, []);
  vi.stubEnv('AWS_REGION', 'us-east-1');
  vi.stubEnv(key, 'from-env');
  vi.stubEnv(address, provider.model(api).baseUrl);
  const configured = modelOptions.parse(`${api}/team/model`);
  expect(configured).toMatchObject(DEFAULTS);
  await ask(configured.model);
  expect(provider.requests[0]?.model).toBe('team/model');
  expect(JSON.stringify(provider.requests[0]?.headers)).toContain('from-env');
});

test.each([
  ['bedrock', { max_tokens: 99, thinking: { type: 'adaptive' }, output_config: { effort: 'low' } }],
  ['anthropic', { max_tokens: 99, thinking: { type: 'adaptive' }, output_config: { effort: 'low' } }],
  [
    'openai',
    { max_output_tokens: 99, reasoning: { effort: 'low' }, store: false, include: ['reasoning.encrypted_content'] },
  ],
  ['openai-compatible', { max_tokens: 99, reasoning_effort: 'low', stream_options: { include_usage: true } }],
] as const)('%s is sent the settings that are recorded', async (api, sent) => {
  const { model, provider } = await mocked(api, [], { temperature: 0, maxOutputTokens: 99, reasoning: 'low' });
  await ask(model);
  expect(model.sampling).toEqual({ temperature: 0, topP: null, seed: null, maxOutputTokens: 99 });
  expect(provider.requests[0]?.body).toMatchObject({ temperature: 0, ...sent });
  expect(provider.requests[0]?.body).not.toHaveProperty('top_p');
});

test('a compatible endpoint is priced by its address, not by the name of its model', async () => {
  const cost = async (baseUrl: string, model: string) =>
    (await loadPricer(modelSettings.parse({ provider: 'openai-compatible', baseUrl, model })))(USAGE);
  expect(await cost('https://api.openai.com/v1', 'gpt-4o')).toBeCloseTo(0.0035, 6);
  expect(await cost('http://localhost:11434/v1', 'gpt-4o')).toBeNull();
  expect(await cost('https://api.githubcopilot.com', 'gpt-4o')).toBeNull();
});

describe('modelsFromEnvironment', () => {
  const keys = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o', GEMINI_API_KEY: 'g' };
  const local = { BRIDLE_MODEL_URL: 'http://localhost:11434/v1', BRIDLE_MODEL: 'qwen' };

  test('prefers a local endpoint, then Anthropic, then OpenAI, then Gemini', () => {
    expect(modelsFromEnvironment({ ...keys, ...local })).toEqual({
      fetch: { provider: 'openai-compatible', baseUrl: local.BRIDLE_MODEL_URL, model: 'qwen' },
    });
    expect(modelsFromEnvironment(keys)?.fetch).toMatchObject({ provider: 'anthropic' });
    expect(modelsFromEnvironment({ ...keys, ANTHROPIC_API_KEY: '' })?.fetch).toMatchObject({ provider: 'openai' });
    expect(modelsFromEnvironment({ GEMINI_API_KEY: 'g' })?.fetch).toMatchObject({ provider: 'gemini' });
    expect(modelsFromEnvironment({})).toBeUndefined();
  });

  test('does not fall back to a hosted provider when the local one is half set', () => {
    expect(() => modelsFromEnvironment({ ...keys, ...local, BRIDLE_MODEL: '' })).toThrow('BRIDLE_MODEL must');
  });

  test.each(Object.keys(keys))('the models for %s have list prices', async (name) => {
    const { fetch, reason } = modelsFromEnvironment({ [name]: 'key' }) ?? {};
    for (const options of [fetch, reason]) {
      expect((await loadPricer(modelSettings.parse(options)))(USAGE)).toBeGreaterThan(0);
    }
  });
});
