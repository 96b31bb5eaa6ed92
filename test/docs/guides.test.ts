// Runs the examples of these guides as they are written.
import { readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { paginate } from '../../client/index.ts';
import { tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { CHECKOUT } from '../cli/bridle.ts';
import { hasFeature } from '../support/features.ts';
import { ownHarness } from '../support/harness.ts';
import { newHome } from '../support/installation.ts';

const AsyncFunction = (async () => {}).constructor;
const calls = (...names) => ({ calls: names.map(([name, args = {}]) => ({ name, args })) });

async function blocksOf(guide) {
  const page = await readFile(join(CHECKOUT, 'docs/guides', guide), 'utf8');
  return [...page.matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => code);
}

async function configIn(code) {
  const path = join(await newHome(), 'bridle.config.ts');
  const zod = createRequire(import.meta.url).resolve('zod');
  await writeFile(
    path,
    code.replace('bridle-harness', join(CHECKOUT, 'index.ts')).replace("'zod'", JSON.stringify(zod)),
  );
  return (await import(path)).default;
}

const start = (config, steps) =>
  ownHarness({ ...config, models: { fetch: scriptedModel(steps), judge: scriptedModel([]) } });

const run = (code, result, scope) =>
  AsyncFunction(...Object.keys(scope), `${code}; return ${result}`)(...Object.values(scope));

test('acting for a user', async ({ onTestFinished }) => {
  const [config, asking, typed] = await blocksOf('users.md');
  vi.stubGlobal('tokens', { get: () => 'tok-stale' });
  vi.stubGlobal('calendar', {
    events: (token) => (token === 'tok-good' ? Response.json(['Dentist']) : new Response('', { status: 401 })),
  });
  onTestFinished(vi.unstubAllGlobals);
  const bridle = await start(await configIn(config), [
    calls(['list_events'], ['get_position']),
    'You have the dentist [e2].',
    calls(['list_events']),
    '{"busy":true}',
  ]);
  const id = await run(asking, 'id', { client: bridle.operator, token: 'tok-good' });
  expect((await bridle.reaches(id, 'idle')).reply).toMatchObject({
    verified: true,
    evidence: [{ excerpt: '["Dentist"]' }],
  });
  tokens.get = () => 'tok-good';
  expect(await run(typed, 'reply.output', { client: bridle.operator, z })).toEqual({ busy: true });
});

test('single sign-on', async () => {
  const [config] = await blocksOf('sso.md');
  const { operator } = await start(await configIn(config), []);
  expect((await operator.signIn.providers()).items).toEqual([{ name: 'corp', label: 'Example Corp' }]);
});

test('several agents', async () => {
  const [config, asking] = await blocksOf('agents.md');
  const steps = [
    calls(['transfer_to_billing']),
    calls(['ask_risk', { account: 'A-7' }]),
    '{"risk":"low"}',
    'Yes, your risk is low [e3].',
  ];
  const bridle = await start(await configIn(config), steps);
  expect(await run(asking, '[currentAgent, reply.verified]', { client: bridle.operator })).toEqual(['billing', true]);
});

test('forks and imports', async () => {
  const [forking, importing] = await blocksOf('forks.md');
  const add = vi.fn(() => 'Added');
  const note = tool({
    name: 'note',
    description: 'Adds a note',
    tier: 'write',
    input: z.object({}),
    readBack: () => true,
    run: add,
  });
  const bridle = await start({ tools: [note] }, [calls(['note']), 'Done.', calls(['note']), 'Done.', 'I cannot tell.']);
  expect(await run(forking, 'edited.reply.text', { client: bridle.operator })).toBe('Done.');
  expect(add).toHaveBeenCalledTimes(1);
  expect((await run(`const session = ${importing}`, 'session', { client: bridle.operator })).turn.state).toBe(
    'replied',
  );
});

test.runIf(hasFeature('jobs'))('jobs', async () => {
  const [code] = await blocksOf('jobs.md');
  const bridle = await ownHarness({ models: { fetch: scriptedModel(['All is well.', 'All is well.']) } });
  const log = vi.fn();
  const scope = { createClient: () => bridle.operator, paginate, console: { log } };
  expect(await run(code.replace(/^import .*/, ''), 'job.status', scope)).toBe('finished');
  expect(log.mock.calls).toEqual([1, 2].map((row) => [row, 'done', 'All is well.']));
});
