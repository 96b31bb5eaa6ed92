import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, describe, test } from 'vitest';
import { RUN_WORKFLOW } from '../../features/schedules/contract.ts';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { textIn } from '../support/history.ts';
import { newInstallation, withStore } from '../support/installation.ts';
import { until } from '../support/waiting.ts';
import { firstRun, office, RARELY, reach } from './office.ts';

const delivered: { type: string; data: { schedule: string } }[] = [];
const endpoint = createServer(async (request, response) => {
  delivered.push(JSON.parse(await text(request)));
  response.end();
}).listen(0, '127.0.0.1');
await once(endpoint, 'listening');
afterAll(() => void endpoint.close());
const secret = `whsec_${Buffer.alloc(32).toString('base64')}`;
const webhooks = [{ url: `http://127.0.0.1:${endpoint.address().port}`, secret, events: ['schedule.run_failed'] }];

const installation = await newInstallation();
let prefix = '';
await withStore(installation, async ({ installationId }) => {
  prefix = `bridle-${installationId}`;
});

const { config, model, contexts } = office();
const PRIVATE = 'quince';
const rarely = (message: string, more = {}) => ({ ...RARELY, message, ...more });
const bridle = await useHarness(
  {
    ...config,
    ...(hasFeature('webhooks') && { webhooks }),
    ...(hasFeature('waits') && { waits: true }),
    schedules: {
      ticking: {
        every: '1s',
        timeZone: 'Asia/Tokyo',
        message: `pay ${PRIVATE}`,
        subject: { id: PRIVATE },
        context: { fruit: PRIVATE },
      },
      dated: rarely('date'),
      background: rarely('pay', { audience: 'customer', subject: { id: 'ann' } }),
      closed: rarely('pay', { audience: 'customer', subject: { id: 'bo' } }),
      queued: rarely('pay', { overlap: 'queue' }),
      replaced: rarely('pay', { overlap: 'replace' }),
      allowed: rarely('pay', { overlap: 'allow' }),
      slow: rarely('pay', { timeout: '1s' }),
      unverified: rarely('invent'),
      looping: rarely('loop'),
      cut: rarely('overdo'),
      handed: rarely('person'),
      broken: rarely('break'),
      poor: rarely('break', { budget: { steps: 1 } }),
      woken: rarely('sleep'),
      late: rarely('hello'),
      autumn: { cron: '30 1 7 11 *', timeZone: 'America/New_York', message: 'hello' },
    },
  },
  { installation },
);
const { schedules, sessions } = bridle.operator;
const runs = (name: string, ...states) => reach(bridle.auditor, name, ...states);
const inTemporal = (name: string) => bridle.temporal.schedule.getHandle(`${prefix}-schedule:default:${name}`);
const atRest = (name: string) =>
  until(async () => (await inTemporal(name).describe()).info.runningActions.length === 0);

/** Waits until each announcement is in the log and at the webhook. */
async function announced(expect, name: string, ...expected: object[]): Promise<void> {
  const logged = () =>
    bridle.logs.filter(({ message, fields }) => message.includes('scheduled run') && fields.schedule === name);
  await until(() => logged().length >= expected.length);
  expect(logged().map(({ fields }) => fields)).toMatchObject(expected);
  if (!hasFeature('webhooks')) return;
  const sent = () => delivered.map(({ data }) => data).filter(({ schedule }) => schedule === name);
  await until(() => sent().length >= expected.length);
  expect(sent().sort((one, other) => one.seq - other.seq)).toMatchObject(expected);
}

describe.concurrent('a run', () => {
  test('that waits for approval makes later firings skip, and none of its text reaches Temporal', async ({
    expect,
  }) => {
    const [{ sessionId, scheduledFor }] = await runs('ticking', 'awaiting_approval');
    const { skipped } = await schedules.get('ticking');
    await until(async () => (await schedules.get('ticking')).skipped > skipped);
    await expect(schedules.run('ticking')).rejects.toMatchObject({ status: 409 });
    expect(await schedules.pause('ticking', { reason: PRIVATE })).toMatchObject({
      ...{ state: 'paused', next: [], pause: { actor: 'operator', reason: PRIVATE } },
      runs: [{ sessionId }],
    });
    await bridle.approve(sessionId);
    await runs('ticking', 'succeeded');

    const local = new Date(Date.parse(scheduledFor) + 9 * 3_600_000).toISOString().slice(0, 16).replace('T', ' ');
    expect(model.requests.find(({ input }) => input.includes(PRIVATE)).input).toContain(`${local}, Asia/Tokyo`);
    expect(contexts).toContainEqual({ fruit: PRIVATE, schedule: 'ticking', scheduledFor });
    expect(await sessions.get(sessionId)).toMatchObject({ actor: 'schedule:ticking', subject: { id: PRIVATE } });

    const { raw, info } = await inTemporal('ticking').describe();
    const workflow = bridle.temporal.workflow.getHandle(info.recentActions[0].action.workflow.workflowId);
    await workflow.result();
    const held = textIn([raw, await workflow.fetchHistory()]);
    expect(held).toContain(sessionId);
    expect(held).not.toContain(PRIVATE);

    await schedules.resume('ticking');
    await runs('ticking', 'awaiting_approval', 'succeeded');
    await schedules.pause('ticking');
    await announced(expect, 'ticking');
  });

  test('can cite its date, is listed page by page, and stays listed once it is erased', async ({ expect }) => {
    const sessionId = await firstRun(schedules, 'dated');
    await runs('dated', 'succeeded');
    await atRest('dated');
    await schedules.run('dated');
    await runs('dated', 'succeeded', 'succeeded');
    expect((await bridle.auditor.sessions.replay(sessionId, 'tool_replay')).diff).toEqual([]);
    await sessions.close(sessionId);
    await bridle.admin.sessions.redact(sessionId, { seqs: [1] });
    bridle.tampered.add(sessionId);
    const { next: cursor } = await schedules.runs('dated', { limit: 1 });
    expect(await schedules.runs('dated', { cursor })).toMatchObject({
      items: [{ sessionId, state: 'succeeded' }],
      next: null,
    });
  });

  test('lasts until a proposal that has left its turn is settled and reported', async ({ expect }) => {
    const sessionId = await firstRun(schedules, 'background');
    await until(async () => (await bridle.types(sessionId)).includes('agent.turn.completed'));
    await runs('background', 'awaiting_approval');
    await expect(schedules.run('background')).rejects.toMatchObject({ status: 409 });
    await bridle.approve(sessionId);
    await runs('background', 'succeeded');
    await atRest('background');
    expect(await bridle.data(sessionId, 'agent.turn.completed')).toHaveLength(2);
  });

  test.runIf(hasFeature('waits'))('goes on in the turn of a message that wakes it', async ({ expect }) => {
    const sessionId = await firstRun(schedules, 'woken');
    await runs('woken', 'waiting');
    await sessions.send(sessionId, { input: 'sleep on' });
    await until(async () => (await bridle.data(sessionId, 'agent.call_paused')).length === 2);
    await runs('woken', 'waiting');
    await expect(schedules.run('woken')).rejects.toMatchObject({ status: 409 });
    await sessions.send(sessionId, { input: 'hello' });
    await runs('woken', 'succeeded');
  });

  test('has failed if its session is closed over such a proposal', async ({ expect }) => {
    const sessionId = await firstRun(schedules, 'closed');
    await until(async () => (await bridle.types(sessionId)).includes('agent.turn.completed'));
    await sessions.close(sessionId);
    await announced(expect, 'closed', { reason: 'stopped', isOver: true });
    await atRest('closed');
  });

  test('is waited for, replaced or joined, as the overlap says', async ({ expect }) => {
    const names = ['queued', 'replaced', 'allowed'];
    const [first] = await Promise.all(names.map((name) => firstRun(schedules, name)));
    for (const name of names) await runs(name, 'awaiting_approval');
    const [second] = await Promise.all(names.map((name) => schedules.run(name)));
    expect(second).toEqual({ sessionId: null });
    await runs('allowed', 'awaiting_approval', 'awaiting_approval');
    const [, replaced] = await runs('replaced', 'awaiting_approval', 'cancelled');
    expect((await bridle.reviewer.proposals.list({ sessionId: replaced.sessionId })).items).toMatchObject([
      { status: 'withdrawn' },
    ]);
    await runs('queued', 'awaiting_approval');
    await bridle.approve(first);
    await runs('queued', 'awaiting_approval', 'succeeded');
  });

  test.for([
    ['unverified', { reason: 'unverified' }],
    ['looping', { reason: 'failed', cause: 'repeated_refusals' }],
    ['cut', { reason: 'cut_short', cause: 'maxCallsPerTurn' }],
    ['handed', { reason: 'handed_over' }],
    ['slow', { reason: 'timed_out' }],
  ])('that is %s is announced once, and frees its schedule', async ([name, failure], { expect }) => {
    await schedules.run(name);
    expect(await runs(name, failure.reason)).toMatchObject([{ isFailing: true, cause: failure.cause ?? null }]);
    await atRest(name);
    await announced(expect, name, { ...failure, isOver: true });
  });

  test('that needs review is announced each time, and may yet succeed', async ({ expect }) => {
    const sessionId = await firstRun(schedules, 'broken');
    expect(await runs('broken', 'needs_review')).toMatchObject([{ isFailing: true, endedAt: null }]);
    for (const action of ['retry', 'skip'])
      await bridle.reviewer.deadLetters.resolve((await bridle.deadLetter(sessionId)).id, { action });
    await runs('broken', 'succeeded');
    const stalled = { reason: 'needs_review', isOver: false };
    await announced(expect, 'broken', stalled, stalled);
  });

  test('that is suspended is announced', async ({ expect }) => {
    const sessionId = await firstRun(schedules, 'poor');
    await bridle.reviewer.deadLetters.resolve((await bridle.deadLetter(sessionId)).id, { action: 'skip' });
    await runs('poor', 'suspended');
    await announced(expect, 'poor', { reason: 'needs_review' }, { reason: 'suspended', cause: 'budget_exhausted' });
  });

  test.for([
    ['late', 'too_late'],
    ['unknown', 'not_configured'],
  ])('of the schedule "%s", which cannot start in time, is announced', async ([name, cause], { expect }) => {
    const ended = bridle.temporal.workflow.execute(RUN_WORKFLOW, {
      ...{ workflowId: `${prefix}-${name}`, taskQueue: `${prefix}-schedules` },
      args: [{ tenant: 'default', name, catchUpMs: name === 'late' ? 0 : 500 }],
    });
    await expect(ended).rejects.toMatchObject({ cause: { type: 'not_started' } });
    await announced(expect, name, { reason: 'not_started', cause });
  });

  test('has one session, though its workflow starts over or the clocks repeat its time', async ({ expect }) => {
    const fire = async (time: string) => {
      const { numActionsTaken } = (await inTemporal('autumn').describe()).info;
      const at = Date.parse(time);
      await inTemporal('autumn').backfill({
        start: new Date(at - 1000),
        end: new Date(at + 1000),
        overlap: 'ALLOW_ALL',
      });
      await until(async () => (await inTemporal('autumn').describe()).info.numActionsTaken > numActionsTaken);
      const { workflowId } = (await inTemporal('autumn').describe()).info.recentActions.at(-1).action.workflow;
      await bridle.temporal.workflow.getHandle(workflowId).result();
      return workflowId;
    };
    const workflowId = await fire('2021-11-07T05:30Z');
    const { runId } = await bridle.temporal.workflowService.resetWorkflowExecution({
      ...{ namespace: 'default', workflowExecution: { workflowId } },
      ...{ workflowTaskFinishEventId: 4, requestId: 'once' },
    });
    await bridle.temporal.workflow.getHandle(workflowId, runId).result();
    await fire('2021-11-07T06:30Z');
    expect(await runs('autumn', 'succeeded')).toMatchObject([{ scheduledFor: '2021-11-07T05:30:00.000Z' }]);
  });
});

test('failures are counted', async ({ expect }) => {
  const metrics = await (
    await fetch(`${bridle.url}/metrics`, { headers: { authorization: `Bearer ${bridle.keys.admin}` } })
  ).text();
  const failures = bridle.logs.filter(({ message }) => message === 'A scheduled run has failed');
  expect(metrics).toContain(`bridle_events_total{type="schedule.run_failed"} ${failures.length}\n`);
});
