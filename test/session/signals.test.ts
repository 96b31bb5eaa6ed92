import { expect, test } from 'vitest';
import { NOTICE_SIGNAL } from '../../core/step.ts';
import { useHarness } from '../support/harness.ts';
import { historiesOf } from '../support/history.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { latch, until } from '../support/waiting.ts';

const provider = await useProvider();
const bridle = await useHarness({
  models: { fetch: provider.model('anthropic') },
  tools: [stubTool('pay', { tier: 'irreversible' }), stubTool('save', { tier: 'write' })],
});
const workflow = (id: string) => bridle.temporal.workflow.getHandle(id);
const warnings = (id: string) => bridle.logs.filter(({ fields }) => fields.session === id);

test('forged and unknown signals are logged, and change nothing', async () => {
  const { id: otherId } = await bridle.run(provider.script(propose('pay', stub().args), 'Paid.').input);
  const { signature } = (await bridle.approve(otherId)).decision;
  const job = stub();
  const { id, seq } = await bridle.run(provider.script(propose('pay', job.args), 'Paid.').input);

  const type = 'openclaw.action_approved';
  const forged = [{ seq, type }, { seq, type, signature }, { seq: seq + 1, type: 'agent.session.closed' }, 'yes', null];
  await workflow(id).signal('approve', { decision: 'approve' });
  for (const notice of forged) await workflow(id).signal(NOTICE_SIGNAL, notice);
  await until(() => warnings(id).reduce((sum, { fields }) => sum + (fields.ignored ?? 0), 0) === forged.length);
  await until(() => warnings(id).some(({ message }) => message === 'Ignored a signal that is not a notice'));

  expect(await bridle.auditor.sessions.get(id)).toMatchObject({ status: 'awaiting_approval', seq });
  expect(job.runs).toEqual([]);
  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  expect(job.runs).toHaveLength(1);
});

test('a genuine notice that is repeated runs nothing again', async () => {
  const job = stub();
  const { id } = await bridle.run(provider.script(propose('pay', job.args), 'Paid.').input);
  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  const { seq, type, signature } = (await bridle.events(id)).find(({ type }) => type === 'openclaw.action_approved');
  await workflow(id).signal(NOTICE_SIGNAL, { seq, type, signature });

  await bridle.operator.sessions.close(id);
  await historiesOf(bridle.temporal, id);
  expect([job.runs.length, warnings(id)]).toEqual([1, []]);
});

test('after its workflow is terminated, the next request revives a session', async () => {
  const job = stub();
  const { id } = await bridle.run(provider.script(propose('pay', job.args), 'Paid.').input);
  await workflow(id).terminate();
  await until(async () => (await workflow(id).describe()).status.name !== 'RUNNING');
  await bridle.approve(id);

  expect((await bridle.reaches(id, 'idle')).reply?.text).toBe('Paid.');
  expect(job.runs).toHaveLength(1);
});

test('an effect that outlives its terminated workflow is not run again, and its outcome settles the review', async () => {
  const finish = latch<string>();
  const job = stub({ run: () => finish.opened });
  const script = provider.script(call('save', job.args), 'Saved.');
  const id = await bridle.begin(script.input);
  await until(() => job.runs[0]);
  await workflow(id).terminate();
  await bridle.operator.sessions.resume(id);
  expect((await bridle.deadLetter(id)).reason).toBe('outcome_unknown');
  finish.open('saved');

  await bridle.reaches(id, 'idle');
  expect([job.runs.length, script.results()]).toEqual([1, ['[e2] saved']]);
});
