import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { modelOptions } from '../../models/options.ts';
import { ask, exchangeOf, HELLO, mocked } from './setup.ts';
import { sse } from './wire-streams.ts';

afterEach(() => vi.unstubAllEnvs());

const streamed = (deltas: object[]) => ({
  raw: sse([...deltas.map((delta) => ({ choices: [{ delta }] })), { choices: [{ finish_reason: 'stop' }] }]),
});
const piece = (written: unknown, members: object = {}) => ({ function: { arguments: written }, ...members });
const named = (written: unknown, members: object = {}) => ({
  function: { name: 'get', arguments: written },
  ...members,
});

test.each([
  [
    'no indexes',
    [named('{"n"', { id: 'a' }), named('{"n"', { id: 'b' }), piece(':1}', { id: 'a' }), piece(':2}', { id: 'b' })],
  ],
  ['no ids', [named('{"n"', { index: 0 }), named('{"n":2}', { index: 1 }), piece(':1}', { index: 0 })]],
  ['neither', [named(''), piece('{"n":1}'), named(''), piece('{"n"'), piece(':2}')]],
  ['one index for all', [named('{"n":1}', { index: 0, id: '' }), named('{"n":2}', { index: 0, id: '' })]],
  ['one id for all', [named('{"n":1}', { id: 'a' }), named('{"n":2}', { id: 'a' })]],
  [
    'a repeated name',
    [named('{"n"', { index: 0 }), named(':1}', { index: 0 }), named('', { index: 0 }), named('{"n":2}', { index: 1 })],
  ],
  ['objects for arguments', [named({ n: 1 }), named({ n: 2 })]],
])('tells two calls apart in deltas with %s', async (_, calls) => {
  const { model } = await mocked('openai-compatible', [streamed(calls.map((call) => ({ tool_calls: [call] })))]);
  expect(await ask(model)).toMatchObject({
    parts: [1, 2].map((n) => ({ name: 'get', arguments: `{"n":${n}}` })),
    usage: null,
    costUsd: null,
  });
});

test('accepts one plain completion in answer to a streaming request', async () => {
  const message = { content: 'Hi', tool_calls: [named('{'), named('{}')] };
  const raw = JSON.stringify({
    model: 'v2',
    choices: [{ message }],
    usage: { prompt_tokens: 7, completion_tokens: 2 },
  });
  const { model } = await mocked('openai-compatible', [{ raw, headers: { 'content-type': 'application/json' } }]);
  const onText = vi.fn();
  expect(await ask(model, {}, { onText })).toMatchObject({
    parts: [{ text: 'Hi' }, { arguments: '{' }, { arguments: '{}' }],
    stop: 'complete',
    version: 'v2',
    usage: { inputTokens: 7, outputTokens: 2 },
  });
  expect(onText.mock.calls).toEqual([['Hi']]);
});

test('returns reasoning_content to the endpoint, and never shows it as text', async () => {
  const deltas = [{ reasoning_content: 'Hm' }, { reasoning_content: 'm.' }, { content: 'Yes' }];
  const { model, provider } = await mocked('openai-compatible', [streamed(deltas)]);
  await ask(model, { messages: [HELLO, ...exchangeOf(model, await ask(model)), HELLO] });
  expect(provider.requests[1]?.body.messages?.[1]).toEqual({
    role: 'assistant',
    content: 'Yes',
    reasoning_content: 'Hmm.',
  });
});

test.each([undefined, 'own-key'])("sends nothing from OpenAI's environment variables (key: %s)", async (apiKey) => {
  for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'private');
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-gateway-key: private');
  const { model, provider } = await mocked('openai-compatible', [], { apiKey });
  await ask(model);
  expect(JSON.stringify(provider.requests[0]?.headers)).not.toContain('private');
  expect(provider.requests[0]?.headers.authorization).toBe(apiKey && `Bearer ${apiKey}`);
});

test("leaves out bounds that are too large for llama.cpp's grammars", async () => {
  const { model, provider } = await mocked('openai-compatible', []);
  const list = (items: object) => ({
    type: 'object',
    properties: { maxLength: { type: 'array', maxItems: 50, items } },
  });
  await ask(model, {
    tools: [{ name: 'get', description: 'Get', inputSchema: list({ minLength: 1, maxLength: 2000 }) }],
  });
  expect(provider.requests[0].body.tools[0].function.parameters).toEqual(list({ minLength: 1 }));
});

test.each([
  ['llama.cpp', 2],
  ['another', 1],
])('two calls to a server named %s take %i connections', async (name, connections) => {
  const sockets = new Set();
  const server = createServer((request, response) => {
    sockets.add(request.socket);
    request.resume().on('end', () => response.writeHead(200, { server: name }).end(streamed([{ content: 'Hi' }]).raw));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  const { model } = modelOptions.parse({ provider: 'openai-compatible', baseUrl, model: 'small' });
  await ask(model);
  await ask(model);
  expect(sockets.size).toBe(connections);
});
