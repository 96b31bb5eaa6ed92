import { expect, test } from 'vitest';
import { useHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { useProvider } from '../support/scripts.ts';

const provider = await useProvider();
const bridle = await useHarness({ models: { fetch: provider.model('anthropic') }, limits: { requestsPerSecond: 10 } });

test('an actor past its rate is refused at once, and another is not', async () => {
  const key = bridle.keys.operator;
  const answers = await Promise.all(Array.from({ length: 200 }, () => send(bridle, 'GET /v1/me', { key })));

  const refused = answers.find(({ status }) => status !== 200);
  expect(refused).toMatchObject({ status: 429, body: { code: 'rate_limited' } });
  expect(refused?.headers.get('retry-after')).toBe('1');
  expect((await send(bridle, 'GET /v1/me', { key: bridle.keys.reviewer })).status).toBe(200);
});
