import { ApplicationFailure, Context } from '@temporalio/activity';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { activityTool, workflowTool } from '../../index.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool, throws } from '../support/stubs.ts';
import { latch, until } from '../support/waiting.ts';
import { useTeam } from './team.ts';

const common = { description: 'Works', input: z.object({ id: z.string() }), taskQueue: 'team-tools' };
const work = { ...common, type: 'work' };
const effect = { tier: 'irreversible', autoApprove: 'true', autoApproveRepeats: true } as const;
const retry = { initialInterval: 1, maximumAttempts: 3, nonRetryableErrorTypes: ['OutOfStock'] };

const provider = await useProvider();
const bridle = await useHarness({
  models: { fetch: provider.model('anthropic') },
  tools: [
    activityTool({ ...work, name: 'look', tier: 'read', options: { retry, heartbeatTimeout: '10 seconds' } }),
    activityTool({ ...work, ...effect, name: 'charge' }),
    activityTool({ ...work, ...effect, name: 'slow', options: { startToCloseTimeout: 200 } }),
    workflowTool({ ...common, ...effect, name: 'fulfil', args: ({ id }) => [id] }),
    stubTool('plain_look', { tier: 'read' }),
    stubTool('plain_save', { tier: 'write' }),
    stubTool('plain_put', { tier: 'write', idempotent: true }),
  ],
});
const team = await useTeam(common.taskQueue);

const busyUntil = (last: number) => (attempt: number) => {
  if (attempt < last) throw ApplicationFailure.retryable('Busy');
  return 'done';
};

async function resultsOf(step: Parameters<typeof provider.script>[0]) {
  const script = provider.script(step, 'So it is.', 'So it is.', 'So it is.');
  const { id } = await bridle.run(script.input);
  return { id, results: await bridle.data(id, 'agent.tool_returned') };
}

describe.concurrent('an activity or a workflow as a tool', () => {
  test('its own policy retries it, in one execution whose id is the idempotency key', async () => {
    const job = team.job(busyUntil(3));
    const { id, results } = await resultsOf(call('look', job.args));
    expect(results).toMatchObject([{ ok: true, text: 'done' }]);
    expect(job.runs).toEqual(Array(3).fill(`bridle-${id}_${results[0].callId}`));
    expect(await bridle.types(id)).not.toContain('agent.tool_failed');
  });

  test.each([
    ['look', ApplicationFailure.nonRetryable('No such order')],
    ['look', ApplicationFailure.retryable('No such order', 'OutOfStock')],
    ['charge', ApplicationFailure.nonRetryable('No such order')],
    ['fulfil', ApplicationFailure.nonRetryable('No such order')],
  ])('a final failure of %s is its error for the model', async (name, failure) => {
    const job = team.job(throws(failure));
    const { results } = await resultsOf((name === 'look' ? call : propose)(name, job.args));
    expect(results).toMatchObject([{ ok: false, text: 'No such order' }]);
    expect(job.runs).toHaveLength(1);
  });

  test('a workflow gets the arguments that it takes, and gives its result', async () => {
    const { results } = await resultsOf(propose('fulfil', team.job(() => ({ shipped: true })).args));
    expect(results).toMatchObject([{ ok: true, text: '{"shipped":true}' }]);
  });

  test('an effect with no policy runs once, and only a person can have it run again', async () => {
    const job = team.job(busyUntil(2));
    const id = await bridle.begin(provider.script(propose('charge', job.args), 'Charged.').input);
    const letter = await bridle.deadLetter(id);
    expect(letter).toMatchObject({ reason: 'outcome_unknown', detail: expect.stringContaining('Busy') });
    expect(job.runs).toHaveLength(1);

    await bridle.reviewer.deadLetters.resolve(letter.id, { action: 'retry' });
    await bridle.reaches(id, 'idle');
    expect(job.runs).toEqual([`bridle-${letter.idempotencyKey}`, `bridle-${letter.idempotencyKey}-retry-1`]);
  });

  test('its own timeout applies', async ({ onTestFinished }) => {
    const end = latch();
    onTestFinished(() => end.open());
    const id = await bridle.begin(provider.script(propose('slow', team.job(() => end.opened).args)).input);
    expect(await bridle.deadLetter(id)).toMatchObject({
      reason: 'outcome_unknown',
      detail: expect.stringMatching(/timeout|timed out/i),
    });
  });

  test('a stop cancels a read', async () => {
    const job = team.job(() => new Promise((_, reject) => Context.current().cancelled.catch(reject)));
    const id = await bridle.begin(provider.script(call('look', job.args)).input);
    const execution = team.client.workflow.getHandle(await until(() => job.runs[0]));
    await bridle.operator.sessions.stop(id);
    await until(async () =>
      (await execution.fetchHistory()).events.some((event) => event.activityTaskCancelRequestedEventAttributes),
    );
  });

  test('a wrong option is refused where the tool is declared', () => {
    const declare = (options: object) => () => activityTool({ ...work, name: 'x', tier: 'read', ...options });
    expect(declare({ tier: undefined })).toThrow('tier');
    expect(declare({ taskQueue: undefined })).toThrow('taskQueue');
    expect(declare({ options: { startToCloseTimeout: 'soon' } })).toThrow('options.startToCloseTimeout');
    expect(declare({ run() {} })).toThrow('run: the worker on its task queue runs it');
    expect(declare({ ...effect, undo() {} })).toThrow('undo: it may run twice');
  });
});

describe.concurrent('an ordinary tool that throws an ApplicationFailure', () => {
  test.each(['plain_look', 'plain_put'])('%s is retried if the failure is retryable', async (name) => {
    const { results } = await resultsOf(call(name, stub({ run: busyUntil(3) }).args));
    expect(results).toMatchObject([{ ok: true, text: 'done' }]);
  });

  test('a read is not retried if it is not', async () => {
    const job = stub({ run: throws(ApplicationFailure.nonRetryable('No')) });
    expect((await resultsOf(call('plain_look', job.args))).results).toMatchObject([{ ok: false, text: 'No' }]);
    expect(job.runs).toHaveLength(1);
  });

  test('any other effect is retried only once it is shown not to have happened', async () => {
    const unknown = stub({ run: busyUntil(2) });
    const id = await bridle.begin(provider.script(call('plain_save', unknown.args)).input);
    expect((await bridle.deadLetter(id)).reason).toBe('outcome_unknown');
    expect(unknown.runs).toHaveLength(1);

    const absent = stub({ run: busyUntil(2), readBack: () => absent.runs.length > 1 });
    expect((await resultsOf(call('plain_save', absent.args))).results).toMatchObject([{ ok: true }]);
  });
});
