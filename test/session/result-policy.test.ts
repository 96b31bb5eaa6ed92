import { expect, test } from 'vitest';
import { z } from 'zod';
import { tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { useHarness } from '../support/harness.ts';

const orders = {
  mine: { owner: 'ann' },
  theirs: { owner: 'bob', note: 'SECRET' },
  odd: { owner: 'ann', key: 'SECRET' },
};
const getOrder = {
  name: 'get_order',
  description: 'Look up an order',
  tier: 'read',
  input: z.object({ id: z.string() }),
  resultPolicy: [
    { rule: 'result.owner == subject.id', reason: 'It is not theirs.' },
    { rule: '!has(result.key) || result[result.key]', reason: 'It is odd.' },
  ],
  run: ({ id }) => orders[id],
};

const model = scriptedModel(({ input, results }) =>
  results.length > 0
    ? 'Anything else?'
    : { calls: input.split(' ').map((id) => ({ name: 'get_order', args: { id } })) },
);
const bridle = await useHarness({
  models: { fetch: model },
  tools: [tool(getOrder)],
  limits: { callsPerReply: 3 },
});

test('a result that breaks its policy is neither shown nor stored, and calls past the limit are not made', async () => {
  const { id } = await bridle.run('mine theirs odd mine', { audience: 'customer', subject: { id: 'ann' } });
  expect(model.requests.at(-1).results.map(({ text }) => text)).toEqual([
    '{"owner":"ann"}',
    'Error: Its result is withheld. It is not theirs.',
    'Error: Its result is withheld. It is odd. (It could not be checked.)',
    'Refused (too_many_calls): One reply may make at most 3 calls.',
  ]);
  const { sessions } = bridle.auditor;
  expect(JSON.stringify(await sessions.events(id))).not.toContain('SECRET');
  expect((await sessions.replay(id)).verdict).toBe('identical');
});

test('only a read has a result policy, and only that sees a result', () => {
  expect(() => tool({ ...getOrder, tier: 'irreversible' })).toThrow(/resultPolicy: only a read/);
  expect(() => tool({ ...getOrder, policy: getOrder.resultPolicy })).toThrow(/policy.*result/);
});
