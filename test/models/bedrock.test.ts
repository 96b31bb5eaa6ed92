import { afterEach, expect, test, vi } from 'vitest';
import { LIMITS } from '../../values/limits.ts';
import { ask, mocked } from './setup.ts';
import { AWS_CREDENTIALS, chunkFrames, exceptionFrame } from './wire-aws.ts';

afterEach(() => vi.unstubAllEnvs());

test('signs for its region with the credentials given, whatever keys the environment holds', async () => {
  for (const name of ['AWS_BEARER_TOKEN_BEDROCK', 'ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'])
    vi.stubEnv(name, 'other-key');
  const arn = 'arn:aws-us-gov:bedrock:us-gov-west-1:123456789012:application-inference-profile/a1';
  const { model, provider } = await mocked('bedrock', [], { model: arn, region: 'us-gov-west-1' });
  await ask(model);
  expect(provider.requests[0]).toMatchObject({
    model: arn,
    headers: { authorization: expect.stringContaining('/us-gov-west-1/bedrock/') },
  });
  expect(JSON.stringify(provider.requests[0]?.headers)).not.toContain('other-key');
});

test('the mock refuses a wrong signature', async () => {
  const { model } = await mocked('bedrock', [], { credentials: { ...AWS_CREDENTIALS, secretAccessKey: 'wrong' } });
  await expect(ask(model)).rejects.toMatchObject({ code: 'unauthorized', unbilled: true });
});

test("uses the credential chain, and keeps the chain's session token out of errors", async () => {
  vi.stubEnv('AWS_BEARER_TOKEN_BEDROCK', undefined);
  vi.stubEnv('AWS_ACCESS_KEY_ID', AWS_CREDENTIALS.accessKeyId);
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', AWS_CREDENTIALS.secretAccessKey);
  vi.stubEnv('AWS_SESSION_TOKEN', 'se55ion/to+ken==');
  const quoting = ({ headers }) => ({
    status: 403,
    error: { message: `It should have been\nx-amz-security-token:${headers['x-amz-security-token']}\nhost` },
  });
  const { model, provider } = await mocked('bedrock', quoting, { credentials: undefined });
  await expect(ask(model)).rejects.toThrow('x-amz-security-token:[key]\nhost');
  expect(provider.requests[0]?.headers['x-amz-security-token']).toBe('se55ion/to+ken==');
});

const exception = (status: number, type: string) => ({ status, headers: { 'x-amzn-errortype': `${type}Exception:` } });
const whole = chunkFrames([{ type: 'message_stop' }]);
const endless = Buffer.alloc(17 * LIMITS.modelReplyChars).fill(2, 0, 1);

test.each([
  ['a failed model', exception(424, 'ModelError'), 'provider_unavailable', false],
  ['a model that timed out', exception(408, 'ModelTimeout'), 'timeout', false],
  ['a model that is not ready', exception(429, 'ModelNotReady'), 'rate_limited', true],
  ['a service quota', exception(400, 'ServiceQuotaExceeded'), 'rate_limited', true],
  ['throttling in the stream', { raw: exceptionFrame('throttlingException', { message: 'Slow' }) }, 'stream_cut', true],
  [
    'a refusal in the stream',
    { raw: exceptionFrame('validationException', { message: 'No' }) },
    'request_rejected',
    true,
  ],
  ['half a frame', { raw: whole.subarray(0, -5) }, 'stream_cut', false],
  ['a wrong checksum', { raw: Buffer.from(whole).fill(0, whole.length - 4) }, 'stream_cut', false],
  ['a frame without end', { raw: endless }, 'reply_too_large', false],
])('%s', async (_, answer, code, unbilled) => {
  const { model } = await mocked('bedrock', [answer]);
  await expect(ask(model)).rejects.toMatchObject({ code, unbilled });
});

test('a regional profile has its own list price', async () => {
  const cost = async (name: string) => (await ask((await mocked('bedrock', [], { model: name })).model)).costUsd;
  const global = await cost('global.anthropic.claude-opus-5-5');
  expect(global).toBeGreaterThan(0);
  expect(await cost('eu.anthropic.claude-opus-5-5')).toBeGreaterThan(Number(global));
});
