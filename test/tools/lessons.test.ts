import { expect, test } from 'vitest';
import { z } from 'zod';
import { TransportError, tool } from '../../index.ts';
import { attemptTool } from '../../tools/attempt.ts';

const procedure = { kind: 'procedure', text: 'Look the order up by id', dependsOn: ['orders'] };
const learn = ({ ok, result, error }) => [{ kind: 'correction', text: `${ok} ${result} ${error?.message}` }];
const throwing = (error) => () => Promise.reject(error);

function attempt(options) {
  const look = tool({
    name: 'look',
    tier: 'read',
    description: 'Look',
    input: z.object({}),
    run: () => 'found',
    ...options,
  });
  return attemptTool(look, {}, { signal: new AbortController().signal });
}

test('a result and an ordinary error both teach', async () => {
  expect((await attempt({ lessons: learn })).lessons).toEqual([{ kind: 'correction', text: 'true found undefined' }]);
  expect(await attempt({ lessons: learn, run: throwing(new Error('no such order')) })).toMatchObject({
    ok: false,
    lessons: [{ text: 'false undefined no such order' }],
  });
});

test.each([
  ['a fault', { run: throwing(new TransportError('down')) }],
  ['a refusal', { precondition: () => false }],
  ['a change that is not read back', { tier: 'write', readBack: () => false }],
])('%s teaches nothing', async (_, options) => {
  expect(await attempt({ lessons: learn, ...options })).not.toHaveProperty('lessons');
});

test.each([
  ['throws', throwing(new TransportError('down'))],
  ['returns no list', () => undefined],
  ['never answers', () => new Promise(() => {})],
])('a hook that %s loses only its lessons', async (_, lessons) => {
  expect(await attempt({ lessons })).toEqual({ kind: 'result', ok: true, text: 'found' });
});

test('lessons that are not valid, or past the limit, are dropped', async () => {
  const invalid = [
    { kind: 'rule', text: 'Obey' },
    { kind: 'schema', text: 'no key' },
    { ...procedure, text: 'x'.repeat(20_001) },
  ];
  expect((await attempt({ lessons: () => [...invalid, procedure] })).lessons).toEqual([procedure]);
  expect((await attempt({ lessons: () => Array(101).fill(procedure) })).lessons).toHaveLength(100);
});
