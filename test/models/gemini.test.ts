import { expect, onTestFinished, test, vi } from 'vitest';
import { ask, exchangeOf, HELLO, mocked } from './setup.ts';
import { signatureOf, sse } from './wire-streams.ts';

/** A stream with one chunk for each part, with Gemini's own line ends. */
function streamed(parts: object[], finishReason = 'STOP') {
  const chunks = [...parts.map((part) => ({ content: { parts: [part] } })), { finishReason }];
  return { raw: sse(chunks.map((candidate) => ({ candidates: [candidate] }))).replaceAll('\n', '\r\n') };
}

test('is sent the settings that are recorded, and never goes to Vertex AI', async () => {
  vi.stubEnv('GOOGLE_GENAI_USE_VERTEXAI', 'true');
  onTestFinished(() => void vi.unstubAllEnvs());
  const sampling = { temperature: 0, topP: 0.5, seed: 7, maxOutputTokens: 99 };
  const { model, provider } = await mocked('gemini', [], { ...sampling, reasoning: 'low' });
  await ask(model);
  expect(model.sampling).toEqual(sampling);
  expect(provider.requests[0]?.body.generationConfig).toEqual({
    ...sampling,
    thinkingConfig: { thinkingLevel: 'LOW' },
  });
  expect(provider.requests[0]?.headers).toMatchObject({ 'x-goog-api-key': 'sk-mock-key' });
});

const [thoughtSignature, another] = [signatureOf(0), signatureOf(1)];
const call = { functionCall: { id: 'c1', name: 'a', args: {} } };
const thought = { text: 'Hmm', thought: true };

test.each([
  [
    'at the end of a text',
    [{ text: 'A' }, { text: 'B' }, { text: '', thoughtSignature }],
    [{ text: 'AB', thoughtSignature }],
  ],
  ['after its call', [call, { text: '', thoughtSignature }], [{ ...call, thoughtSignature }]],
  [
    'on a thought',
    [thought, { ...thought, thoughtSignature }, { text: 'A' }],
    [{ ...thought, thoughtSignature }, { text: 'A' }],
  ],
  [
    'on each of two texts',
    [
      { text: 'A', thoughtSignature },
      { text: 'B', thoughtSignature: another },
    ],
    undefined,
  ],
])('a signature that arrives %s goes back on its part', async (_, parts, sentBack) => {
  const { model, provider } = await mocked('gemini', [streamed(parts)]);
  await ask(model, { messages: [HELLO, ...exchangeOf(model, await ask(model))] });
  expect(provider.requests[1]?.body.contents[1]).toEqual({ role: 'model', parts: sentBack ?? parts });
});

test("another model's calls skip the validator, and their results stand apart from later text", async () => {
  const other = await mocked('anthropic', [{ thinking: true, calls: [{ name: 'a' }, { name: 'b' }] }]);
  const messages = [HELLO, ...exchangeOf(other.model, await ask(other.model)), HELLO];
  messages[3] = { role: 'tool', callId: 'call_0_1', name: 'b', text: 'Not found', isError: true };
  const { model, provider } = await mocked('gemini', []);
  await ask(model, { messages });

  const [, calls, results, text] = provider.requests[0].body.contents;
  expect(calls.parts.map((part) => part.thoughtSignature)).toEqual(['skip_thought_signature_validator', undefined]);
  expect(results.parts.map((part) => part.functionResponse.response)).toEqual([
    { output: 'Result of a' },
    { error: 'Not found' },
  ]);
  expect(text).toEqual({ role: 'user', parts: [{ text: 'Hello' }] });
});

test('the mock refuses a call whose signature was lost', async () => {
  const { model } = await mocked('gemini', [streamed([{ ...call, thoughtSignature: 'changed' }])]);
  const messages = [HELLO, ...exchangeOf(model, await ask(model))];
  await expect(ask(model, { messages })).rejects.toThrow('missing a thought_signature');
});

test('a blocked prompt is a refusal', async () => {
  const blocked = { promptFeedback: { blockReason: 'SAFETY' }, usageMetadata: { promptTokenCount: 8 } };
  const { model } = await mocked('gemini', [{ raw: sse([blocked]) }]);
  expect(await ask(model)).toMatchObject({ parts: [], stop: 'refusal', usage: { inputTokens: 8, outputTokens: 0 } });
});

const quota = (quotaId: string) => ({
  status: 429,
  error: { details: [{ violations: [{ quotaId }] }, { retryDelay: '22.5s' }] },
});

test.each([
  [{ status: 400, error: { details: [{ reason: 'API_KEY_INVALID' }] } }, { code: 'unauthorized' }],
  [{ status: 400, error: { message: 'The input token count (9) exceeds the maximum' } }, { code: 'context_too_long' }],
  [quota('GenerateRequestsPerMinutePerProjectPerModel'), { code: 'rate_limited', retryAfterMs: 22_500 }],
  [quota('GenerateRequestsPerDayPerProjectPerModel'), { code: 'quota_exhausted' }],
  [streamed([], 'MALFORMED_FUNCTION_CALL'), { code: 'stream_cut', unbilled: false }],
  [streamed([], 'MISSING_THOUGHT_SIGNATURE'), { code: 'request_rejected' }],
])('%j is %j', async (answer, failure) => {
  const { model } = await mocked('gemini', [answer]);
  await expect(ask(model)).rejects.toMatchObject(failure);
});
