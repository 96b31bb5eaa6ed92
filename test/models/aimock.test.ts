import { LLMock } from '@copilotkit/aimock';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { textOf } from '../../core/types/transcript.ts';
import { modelOptions } from '../../models/options.ts';
import { APIS, startProvider } from '../support/provider.ts';
import { ask, exchangeOf, HELLO } from './setup.ts';
import { chunkFrames, payloadsOf } from './wire-aws.ts';

const MODELS = { anthropic: 'claude-opus-5-5', gemini: 'gemini-3.8-flash', bedrock: 'us.anthropic.claude-opus-5-5' };

// Someone else's reading of the wire formats, so that a mistake shared by our adapters and our mock shows.
const mock = new LLMock({ port: 0, chunkSize: 4, strict: true });
const usage = {
  prompt_tokens: 40,
  completion_tokens: 5,
  input_tokens: 40,
  output_tokens: 5,
  promptTokenCount: 40,
  candidatesTokenCount: 5,
};
mock.onToolResult('call_1', { content: 'It has shipped.', usage });
const lookUp = {
  usage,
  reasoning: 'Look it up.',
  toolCalls: [{ id: 'call_1', name: 'get', arguments: '{"id":"A1"}' }],
};
// By default it ends a Gemini call with `FUNCTION_CALL`, which is not one of Gemini's reasons.
mock.on({ userMessage: 'Hello', model: MODELS.gemini }, { ...lookUp, finishReason: 'stop' });
mock.onMessage('Hello', lookUp);
mock.onMessage('Cut', { content: 'A long reply that never ends.' }, { truncateAfterChunks: 4, latency: 5 });

/**
 * aimock's Bedrock frames hold each event bare, where AWS's hold `{ bytes: <base64> }`, so the official SDK reads
 * nothing from them. This passes a request on to aimock, and puts its events in frames of the right form.
 */
const relay = await startProvider(async ({ model, body }) => {
  const response = await fetch(`${mock.url}/model/${model}/invoke-with-response-stream`, {
    method: 'POST',
    body: JSON.stringify(body),
  });
  if (!response.ok) return { status: response.status, raw: await response.text() };
  const chunks: Uint8Array[] = [];
  await response.body?.pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) })).catch(() => {});
  return { raw: chunkFrames(payloadsOf(Buffer.concat(chunks))) };
});

beforeAll(() => mock.start());
afterAll(() => Promise.all([mock.stop(), relay.close()]));

describe.each(APIS)('%s', (provider) => {
  const connect = () => {
    const baseUrl = provider === 'bedrock' ? relay.url : provider.startsWith('openai') ? `${mock.url}/v1` : mock.url;
    return modelOptions.parse(
      relay.model(provider, { model: MODELS[provider] ?? 'gpt-5.6-sol', baseUrl, reasoning: 'low' }),
    ).model;
  };

  test('calls a tool with reasoning, then answers', async () => {
    const model = connect();
    const request = { system: 'Be brief.', tools: [{ name: 'get', description: 'Get', inputSchema: {} }] };
    const first = await ask(model, request);
    // It signs no thinking for these two, and only signed thinking is kept.
    const thinking = provider === 'gemini' || provider === 'bedrock' ? [] : [{ type: 'opaque' }];
    expect(first.parts).toMatchObject([...thinking, { id: 'call_1', name: 'get', arguments: '{"id":"A1"}' }]);

    const second = await ask(model, { ...request, messages: [HELLO, ...exchangeOf(model, first)] });
    expect(textOf(second.parts)).toBe('It has shipped.');
    expect(second).toMatchObject({ stop: 'complete', usage: { inputTokens: 40 } });
  });

  test('reports a rate limit and a cut stream', async () => {
    mock.nextRequestError(429);
    await expect(ask(connect())).rejects.toMatchObject({ code: 'rate_limited' });
    const cut = ask(connect(), { messages: [{ role: 'user', text: 'Cut' }] });
    await expect(cut).rejects.toMatchObject({ code: 'stream_cut' });
  });
});
