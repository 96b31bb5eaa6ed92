import { expect, test } from 'vitest';
import { LATE_MS } from '../../activities/crash-loops.ts';
import { START_WITHIN_MS } from '../../core/session/records.ts';
import { NOTICE_SIGNAL } from '../../core/step.ts';
import { TransportError } from '../../index.ts';
import { LIMITS } from '../../values/limits.ts';
import { skipAhead } from '../access/clock.ts';
import { useHarness } from '../support/harness.ts';
import { historiesOf } from '../support/history.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { latch, never, until } from '../support/waiting.ts';

const provider = await useProvider();
const guards = new Map<string, () => Promise<true> | true>();
const bridle = await useHarness({
  guardrails: { input: [(text) => guards.get(text)?.() ?? true] },
  models: { fetch: provider.model('anthropic') },
  tools: [
    stubTool('pay', { tier: 'irreversible' }),
    stubTool('save', { tier: 'write' }),
    stubTool('save_reconciled', { tier: 'write', reconciles: true, timeout: 10_000 }),
    stubTool('look', { tier: 'read' }),
  ],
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

/** The attempt in flight goes on, as one on a worker that Temporal has given up. */
async function startAnotherAttempt(id: string) {
  await workflow(id).terminate();
  await bridle.operator.sessions.resume(id);
}

test('an attempt that was overtaken cannot clear the intent of the one that now runs', async () => {
  const [first, second] = [latch(), latch<string>()];
  const unsent = () => Promise.reject(new TransportError('Refused', { sent: false }));
  const job = stub({
    run: (attempt) => (attempt === 1 ? first.opened.then(unsent) : second.opened),
    reconcile: () => ({ happened: false }),
  });
  const id = await bridle.begin(provider.script(call('save_reconciled', job.args), 'Saved.').input);
  await until(() => job.runs[0]);
  skipAhead(START_WITHIN_MS + 10_000);
  await startAnotherAttempt(id);
  await until(() => job.runs[1]);
  first.open();
  setImmediate(second.open, 'saved');

  await bridle.reaches(id, 'idle');
  expect(await bridle.data(id, 'agent.tool_failed')).toMatchObject([{ code: 'interrupted' }]);
});

test('a read whose attempts are lost one after another becomes a dead letter, which a person can retry', async () => {
  const job = stub({ run: (attempt) => (attempt <= LIMITS.lostAttempts ? never : 'found') });
  const script = provider.script(call('look', job.args), 'Found.');
  skipAhead(LATE_MS + 1);
  const id = await bridle.begin(script.input);
  for (let lost = 0; lost < LIMITS.lostAttempts; lost++) {
    await until(() => job.runs[lost]);
    await startAnotherAttempt(id);
  }

  const letter = await bridle.deadLetter(id);
  expect([letter.reason, job.runs.length]).toEqual(['retries_exhausted', LIMITS.lostAttempts]);
  expect(await bridle.data(id, 'agent.tool_failed')).toMatchObject([{ code: 'crashed' }]);
  await bridle.reviewer.deadLetters.resolve(letter.id, { action: 'retry' });
  await bridle.reaches(id, 'idle');
  expect(script.results()).toEqual(['[e2] found']);
});

test('a guardrail whose attempts are lost one after another suspends its session, until it is resumed', async () => {
  const { input } = provider.script('Hello.');
  let attempts = 0;
  guards.set(input, () => (++attempts <= LIMITS.lostAttempts ? never : true));
  skipAhead(LATE_MS + 1);
  const id = await bridle.begin(input);
  for (let lost = 0; lost < LIMITS.lostAttempts; lost++) {
    await until(() => attempts > lost);
    await startAnotherAttempt(id);
  }

  const { suspendReason } = await bridle.reaches(id, 'suspended');
  expect([suspendReason, attempts]).toEqual(['worker_crashed', LIMITS.lostAttempts]);
  expect(warnings(id).map(({ fields }) => fields.reason)).toContain('worker_crashed');
  await bridle.operator.sessions.resume(id);
  expect((await bridle.reaches(id, 'idle')).reply?.text).toBe('Hello.');
});
