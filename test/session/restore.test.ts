// A restore as the database knows it: sessions as they were at the backup, and then the mark that `db revive` leaves.
import { expect, test } from 'vitest';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { never, until } from '../support/waiting.ts';

const provider = await useProvider();
const bridle = await useHarness({
  models: { fetch: provider.model('anthropic') },
  tools: [
    stubTool('pay', { tier: 'irreversible' }),
    stubTool('wire', { tier: 'irreversible', reconciles: true }),
    stubTool('book', { tier: 'irreversible', idempotent: true }),
    stubTool('save', { tier: 'write', reconciles: true }),
  ],
});

const jobs = {
  unknown: stub(),
  paid: stub({ reconcile: () => ({ happened: true, result: 'Wired before' }) }),
  unpaid: stub({ reconcile: () => ({ happened: false }) }),
  keyed: stub(),
  remade: stub({ reconcile: () => ({ happened: false }) }),
  later: stub(),
};
const pending = async (tool: string, { args }: (typeof jobs)['paid']) =>
  (await bridle.run(provider.script(propose(tool, args), 'Done.').input)).id;
const ids = {
  unknown: await pending('pay', jobs.unknown),
  paid: await pending('wire', jobs.paid),
  unpaid: await pending('wire', jobs.unpaid),
  keyed: await pending('book', jobs.keyed),
  idle: (await bridle.run(provider.script('Hello.').input)).id,
};
const underWay = provider.script(() => never, call('save', jobs.remade.args), 'Done.');
const running = await bridle.begin(underWay.input);
await until(() => underWay.requests.length);
await bridle.restart({ whileDown: (store) => store.restores.add() });

test('a proposal that was pending goes to a person once it is approved, and runs only if they retry it', async () => {
  await bridle.approve(ids.unknown);
  const letter = await bridle.deadLetter(ids.unknown);
  expect(letter).toMatchObject({
    reason: 'outcome_unknown',
    detail: expect.stringContaining('restored from a backup'),
  });
  expect(jobs.unknown.runs).toHaveLength(0);
  await bridle.reviewer.deadLetters.resolve(letter.id, { action: 'retry' });
  await bridle.reaches(ids.unknown, 'idle');
  expect(jobs.unknown.runs).toHaveLength(1);
});

test.each([
  ['paid', 'Wired before', 0],
  ['unpaid', 'ok', 1],
  ['keyed', 'ok', 1],
] as const)('`reconcile` or an idempotency key settles it with no person (%s)', async (name, text, runs) => {
  await bridle.approve(ids[name]);
  await bridle.reaches(ids[name], 'idle');
  expect(await bridle.data(ids[name], 'agent.tool_returned')).toMatchObject([{ ok: true, text }]);
  expect(jobs[name].runs).toHaveLength(runs);
});

test('a write that a revived turn makes anew is held, whatever `reconcile` says of its new key', async () => {
  expect(await bridle.deadLetter(running)).toMatchObject({ tool: 'save', reason: 'outcome_unknown' });
  expect(jobs.remade.runs).toHaveLength(0);
});

test('what is asked for after the restore runs as usual', async () => {
  await bridle.say(ids.idle, provider.script(call('save', jobs.later.args), 'Done.').input);
  expect(jobs.later.runs).toHaveLength(1);
});
