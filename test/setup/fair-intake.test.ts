import { afterEach, expect, test, vi } from 'vitest';
import { createFairIntake } from '../../workers/temporal/fair-intake.ts';
import { latch } from '../support/waiting.ts';

afterEach(() => void vi.useRealTimers());

function intakeOf(limits) {
  vi.useFakeTimers();
  const { slots, interceptor } = createFairIntake(limits);
  const slotInfo = { type: 'workflow' };
  return {
    poll: (isSticky = false, signal = new AbortController().signal) => slots.reserveSlot({ isSticky }, signal),
    take: () => slots.markSlotUsed({ slotInfo }),
    finish: () => slots.releaseSlot({ slotInfo }),
    pollInVain: () => slots.releaseSlot({}),
    step: (workflowId: string, work: Promise<unknown>) =>
      interceptor({ info: { isLocal: true, workflowExecution: { workflowId } } }).inbound.execute({}, () => work),
  };
}

const mayPoll = (poll: Promise<unknown>, withinMs = 10) =>
  Promise.race([poll.then(() => true), vi.advanceTimersByTimeAsync(withinMs).then(() => false)]);

test('a worker polls again only when a task has ended', async () => {
  const intake = intakeOf({ busy: 1, open: 9 });
  intake.take();
  const poll = intake.poll();
  intake.pollInVain();
  expect(await mayPoll(poll)).toBe(false);
  intake.finish();
  expect(await mayPoll(poll)).toBe(true);
});

test('its own sessions go first, but never keep it from the shared queue for good', async () => {
  const intake = intakeOf({ busy: 1, open: 9 });
  intake.take();
  expect(await mayPoll(intake.poll(true))).toBe(true);
  for (let more = 0; more < 7; more++) intake.take();
  expect(await mayPoll(intake.poll(true), 5000)).toBe(false);
  expect(await mayPoll(intake.poll(), 1500)).toBe(true);
});

test('a task that waits for local steps makes room for one other, up to the most that may be open', async () => {
  const intake = intakeOf({ busy: 1, open: 3 });
  const slow = latch();
  intake.take();
  const steps = [intake.step('a', slow.opened), intake.step('a', slow.opened)];
  expect(await mayPoll(intake.poll())).toBe(true);
  intake.take();
  expect(await mayPoll(intake.poll())).toBe(false);
  steps.push(intake.step('b', slow.opened));
  expect(await mayPoll(intake.poll())).toBe(true);
  intake.take();
  steps.push(intake.step('c', slow.opened));
  expect(await mayPoll(intake.poll(), 5000)).toBe(false);

  slow.open();
  await Promise.all(steps);
  intake.finish();
  expect(await mayPoll(intake.poll())).toBe(false);
});

test('a worker that shuts down stops waiting', async () => {
  const intake = intakeOf({ busy: 1, open: 1 });
  const shutdown = new AbortController();
  intake.take();
  const poll = intake.poll(false, shutdown.signal);
  shutdown.abort(new Error('cancelled'));
  await expect(poll).rejects.toThrow('cancelled');
});
