import { describe, expect, test } from 'vitest';
import { modelOptions } from '../../models/options.ts';
import { chargeForFailure, quoteFor } from '../../models/quote.ts';
import { type Answer, APIS, startProvider } from '../support/provider.ts';
import { ask, mocked } from './setup.ts';
import { sse } from './wire-streams.ts';

const FAILURES: [Answer, string][] = [
  [{ status: 400 }, 'request_rejected'],
  [{ status: 400, error: { message: 'prompt is too long: 210000 tokens' } }, 'context_too_long'],
  [{ status: 400, error: { code: 'context_length_exceeded' } }, 'context_too_long'],
  [{ status: 400, error: { message: 'Your credit balance is too low' } }, 'quota_exhausted'],
  [{ status: 400, error: { message: 'Input is too long for requested model.' } }, 'context_too_long'],
  [{ status: 400, error: { message: 'The prompt is longer than the maximum model length of 9' } }, 'context_too_long'],
  [{ status: 400, error: { message: "This model's maximum prompt length is 131072" } }, 'context_too_long'],
  [{ status: 422, error: { message: '`inputs` tokens + `max_new_tokens` must be <= 4096' } }, 'context_too_long'],
  [{ status: 401 }, 'unauthorized'],
  [{ status: 404 }, 'request_rejected'],
  [{ status: 408 }, 'timeout'],
  [{ status: 504 }, 'timeout'],
  [{ status: 429 }, 'rate_limited'],
  [{ status: 429, error: { code: 'insufficient_quota' } }, 'quota_exhausted'],
  [{ status: 429, error: { details: { error_code: 'enforced_spend_limit_reached' } } }, 'quota_exhausted'],
  [{ status: 502, raw: '<html>Bad gateway</html>' }, 'provider_unavailable'],
  [{ status: 529, headers: { 'x-should-retry': 'true' } }, 'provider_unavailable'],
  [{ status: 400, error: { message: 'You have reached your specified API usage limits.' } }, 'quota_exhausted'],
  [{ error: { type: 'overloaded_error' } }, 'stream_cut'],
  [{ error: { type: 'invalid_request_error', code: 'rate_limit_exceeded' } }, 'stream_cut'],
  [{ error: { code: 'insufficient_quota' } }, 'quota_exhausted'],
  [{ error: { code: 'context_length_exceeded' } }, 'context_too_long'],
];

const TOO_LONG = 'The maximum context length is 4096 tokens';

describe.each(APIS)('%s', (api) => {
  test.each(FAILURES)('%j is %s, after one request', async (answer, code) => {
    const { model, provider } = await mocked(api, [answer]);
    const unbilled = code !== 'timeout';
    await expect(ask(model)).rejects.toMatchObject({ name: 'ModelError', code, retryAfterMs: null, unbilled });
    expect(provider.requests).toHaveLength(1);
  });

  test('reads every form of retry-after', async () => {
    const forms: Record<string, string>[] = [
      { 'retry-after-ms': '250', 'retry-after': '9' },
      { 'retry-after': '1.5' },
      { 'retry-after': 'soon' },
      { 'retry-after': new Date(Date.now() + 60_000).toUTCString() },
    ];
    const { model } = await mocked(api, (_, index) => ({ status: 429, headers: forms[index] }));
    const nextWait = () => ask(model).catch((error) => error.retryAfterMs);
    expect([await nextWait(), await nextWait(), await nextWait()]).toEqual([250, 1500, null]);
    expect(await nextWait()).toSatisfy((ms) => ms > 50_000 && ms <= 60_000);
  });

  test.for([
    { message: TOO_LONG },
    { detail: TOO_LONG },
    { detail: [{ loc: ['body'], msg: TOO_LONG }] },
    { error: TOO_LONG },
    [{ error: { code: 400, message: TOO_LONG } }],
    { error: { message: 'Provider returned error', metadata: { raw: TOO_LONG } } },
  ])('reads the words of %j', async (body) => {
    const { model } = await mocked(api, [{ status: 400, raw: JSON.stringify(body) }]);
    const message = expect.stringMatching(/HTTP 400 [^{]*maximum context length is 4096 tokens$/);
    await expect(ask(model)).rejects.toMatchObject({ code: 'context_too_long', message });
  });

  test('an error after some text is charged for that text, and a cut for the whole reservation', async () => {
    const price = { input: 0, output: 1_000_000 };
    const faults: Answer[] = [{ error: {} }, { cutAfterText: 'reset' }];
    const { model } = await mocked(api, (_, index) => ({ text: 'Hé', ...faults[index] }), { price });
    const quote = await quoteFor({ model, timeoutMs: 1 }, 50);
    const charge = async () => chargeForFailure(model, quote, await ask(model).catch((error) => error));
    expect([await charge(), await charge()]).toEqual([{ usd: 3, tokens: 53 }, undefined]);
  });

  test('keeps the key out of errors', async () => {
    const error = { message: 'Bad key sk-mock-key (sk-mo******-key)' };
    const { model } = await mocked(api, [{ status: 401, error }, { error }]);
    await expect(ask(model)).rejects.toThrow('Bad key [key] ([key])');
    await expect(ask(model)).rejects.toThrow('Bad key [key] ([key])');
  });

  test('says why it could not connect', async () => {
    const provider = await startProvider(() => ({}));
    await provider.close();
    await expect(ask(modelOptions.parse(provider.model(api)).model)).rejects.toMatchObject({
      code: 'provider_unavailable',
      message: expect.stringContaining('ECONNREFUSED'),
      unbilled: true,
    });
  });

  test('a request that arrived and got no answer may have been billed', async () => {
    const { model } = await mocked(api, (_, index) => ({ hangUp: index !== 1 }));
    const failure = { code: 'provider_unavailable', unbilled: false };
    await expect(ask(model)).rejects.toMatchObject(failure);
    await ask(model);
    await expect(ask(model), 'on a reused connection').rejects.toMatchObject(failure);
  });
});

test('a failed OpenAI response is retried unless its prompt was refused', async () => {
  const failed = (code: string) => ({ raw: sse([{ type: 'response.failed', response: { error: { code } } }]) });
  const lasting = ['invalid_prompt', 'misalignment_policy_violation', 'invalid_image', 'image_too_large'];
  const { model } = await mocked('openai', ['server_error', ...lasting].map(failed));
  await expect(ask(model)).rejects.toMatchObject({ code: 'stream_cut' });
  for (const code of lasting) await expect(ask(model), code).rejects.toMatchObject({ code: 'request_rejected' });
});

test.each(['anthropic', 'openai'] as const)('%s may bill any amount for reasoning before an error', async (api) => {
  const { model } = await mocked(api, [{ thinking: true, error: { type: 'overloaded_error' } }]);
  await expect(ask(model)).rejects.toMatchObject({ unbilled: false, mostOutputTokens: null });
});

test("a gateway's 402 after HTTP 200 is a quota, and no outage", async () => {
  const { model } = await mocked('openai-compatible', [{ error: { code: 402, message: 'Insufficient credits' } }]);
  await expect(ask(model)).rejects.toMatchObject({ code: 'quota_exhausted' });
});
