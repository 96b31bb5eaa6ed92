import { LLMock } from '@copilotkit/aimock';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { textOf } from '../../core/transcript.ts';
import { modelOptions } from '../../models/options.ts';
import { APIS } from '../support/provider.ts';
import { ask, exchangeOf, HELLO } from './setup.ts';

// Someone else's reading of the wire formats, so that a mistake shared by our adapters and our mock shows.
const mock = new LLMock({ port: 0, chunkSize: 4, strict: true });
mock.onToolResult('call_1', { content: 'It has shipped.' });
mock.onMessage('Hello', {
  reasoning: 'Look it up.',
  toolCalls: [{ id: 'call_1', name: 'get', arguments: '{"id":"A1"}' }],
});
mock.onMessage('Cut', { content: 'A long reply that never ends.' }, { truncateAfterChunks: 4, latency: 5 });

beforeAll(() => mock.start());
afterAll(() => mock.stop());

describe.each(APIS)('%s', (provider) => {
  const connect = () => {
    const [model, baseUrl] =
      provider === 'anthropic' ? ['claude-opus-5-5', mock.url] : ['gpt-5.6-sol', `${mock.url}/v1`];
    return modelOptions.parse({ provider, model, baseUrl, apiKey: 'sk-mock-key', reasoning: 'low' }).model;
  };

  test('calls a tool with reasoning, then answers', async () => {
    const model = connect();
    const request = { system: 'Be brief.', tools: [{ name: 'get', description: 'Get', inputSchema: {} }] };
    const first = await ask(model, request);
    expect(first.parts).toMatchObject([{ type: 'opaque' }, { id: 'call_1', name: 'get', arguments: '{"id":"A1"}' }]);

    const second = await ask(model, { ...request, messages: [HELLO, ...exchangeOf(model, first)] });
    expect(textOf(second.parts)).toBe('It has shipped.');
    expect(second).toMatchObject({ stop: 'complete', usage: { inputTokens: expect.any(Number) } });
  });

  test('reports a rate limit and a cut stream', async () => {
    mock.nextRequestError(429);
    await expect(ask(connect())).rejects.toMatchObject({ code: 'rate_limited' });
    const cut = ask(connect(), { messages: [{ role: 'user', text: 'Cut' }] });
    await expect(cut).rejects.toMatchObject({ code: 'stream_cut' });
  });
});
