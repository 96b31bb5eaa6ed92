import { expect, test } from 'vitest';
import { useHarness } from '../support/harness.ts';
import { historiesOf, textIn } from '../support/history.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';

const provider = await useProvider();
const config = {
  models: { fetch: provider.model('anthropic') },
  tools: [stubTool('look', { tier: 'read' }), stubTool('pay', { tier: 'irreversible' })],
  limits: { stepsPerRun: 40 },
};
const bridle = await useHarness(config);

async function closedHistories(id: string) {
  await bridle.operator.sessions.close(id);
  return historiesOf(bridle.temporal, id);
}

test('a turn of 100 calls continues as new in mid-turn, and its history does not grow with the transcript', async () => {
  const job = stub({ run: (count) => `${count} `.repeat(300) });
  const script = provider.script(...Array(100).fill(call('look', job.args)), 'Done [e101].');
  const { id, reply } = await bridle.run(script.input);
  expect([reply?.verified, job.runs.length, script.results().length]).toEqual([true, 100, 100]);

  const fullRuns = (await closedHistories(id)).slice(0, -1).map((history) => textIn(history).length);
  expect(fullRuns).toHaveLength(5);
  expect(Math.max(...fullRuns) / Math.min(...fullRuns)).toBeLessThan(1.2);
  expect((await bridle.types(id)).filter((type) => type === 'agent.session.checkpoint')).toHaveLength(5);
});

test('messages, a proposal, keys and the idle deadline carry over every roll-over', async () => {
  await bridle.restart({ config: { ...config, idleTimeout: '2s', limits: { stepsPerRun: 3 } } });
  const job = stub();
  const { id } = await bridle.run(provider.script(propose('pay', job.args), 'Paid.').input);
  const replies = ['One.', 'Two.', 'Three.', 'Four.', 'Five.', 'Six.', 'Seven.', 'Eight.'];
  const inputs = replies.map((text) => provider.script(text).input);
  const send = (input: string) => bridle.operator.sessions.send(id, { input }, { idempotencyKey: input });
  const first = await send(inputs[0]);
  await send(inputs[1]);
  await bridle.approve(id);
  for (const input of inputs) await send(input);

  expect((await bridle.reaches(id, 'closed')).closeReason).toBe('idle_timeout');
  expect((await send(inputs[0])).turnId).toBe(first.turnId);
  expect((await bridle.data(id, 'agent.replied')).map(({ text }) => text)).toEqual(['Paid.', ...replies]);
  expect(job.runs).toHaveLength(1);

  const histories = await historiesOf(bridle.temporal, id);
  expect(histories.length).toBeGreaterThan(4);
  for (const { events } of histories) {
    const { workflowExecutionTimeout, workflowRunTimeout } = events[0].workflowExecutionStartedEventAttributes;
    expect([workflowExecutionTimeout, workflowRunTimeout].map((each) => Number(each?.seconds ?? 0))).toEqual([0, 0]);
  }
});
