import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WorkflowHandle } from '@temporalio/client';
import { Worker } from '@temporalio/worker';
import { describe, expect, test } from 'vitest';
import { handoffTool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { resolveConfig } from '../../workers/features.ts';
import { startReloadableHarness } from '../../workers/harness.ts';
import { TestHarness, useHarness } from '../support/harness.ts';
import { historiesOf, textIn } from '../support/history.ts';
import { newInstallation } from '../support/installation.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { latch, never, until } from '../support/waiting.ts';
import guide from './guide/bridle.config.ts';
import { useTeam } from './team.ts';

const provider = await useProvider();
const models = { fetch: provider.model('anthropic') };
const bridle = await useHarness({
  ...guide,
  models,
  agents: {
    clerk: {
      instructions: 'Help.',
      serves: ['operator', 'customer'],
      tools: [stubTool('pay', { tier: 'irreversible' }), stubTool('look', { tier: 'read', maxCallsPerTurn: 1 })],
      guardrails: { input: [(text) => !text.includes('forbidden') || 'not here'] },
    },
  },
  taskQueues: {
    ...guide.taskQueues,
    clerks: { actor: 'flows', agents: ['clerk'] },
    trusted: { actor: 'trusted-flows', agents: ['clerk'], sessions: 'any' },
    customers: { actor: 'flows', agents: ['clerk'], audience: 'customer' },
  },
});
const refunds: unknown[] = [];
const team = await useTeam('shop', {
  getOrder: async ({ orderId }) => ({ orderId, state: 'lost' }),
  refund: async (args) => refunds.push(args) && 'refunded',
});

const ON_CLERKS = { taskQueue: 'clerks', key: 'only' };
const ask = (input: string, options = {}, type = 'ask') => team.start(type, [input, { ...ON_CLERKS, ...options }]);
const resultOf = async (...asked: Parameters<typeof ask>) => (await ask(...asked)).result();
const failureOf = (input: string, options = {}) => resultOf(input, options, 'askAndCatch');

/** The only session whose first message holds `input`. */
const sessionOf = (input: string) =>
  until(async () => {
    const { items } = await bridle.auditor.sessions.list({ limit: 100 });
    const firsts = await Promise.all(items.map(({ id }) => bridle.data(id, 'agent.message_received')));
    const found = items.filter((_, index) => firsts[index][0]?.text.includes(input));
    expect(found).toHaveLength(1);
    return found[0].id;
  });

async function cancel(handle: WorkflowHandle) {
  await handle.cancel();
  await handle.result().catch(() => {});
  expect((await handle.describe()).status.name).toBe('CANCELLED');
}

const childOf = (handle: WorkflowHandle) =>
  until(async () => team.client.workflow.getHandle((await handle.describe()).raw.pendingChildren[0].workflowId));

describe.concurrent('a turn from a workflow', () => {
  test('a turn that a limit cut short fails, and the failure has its reply', async () => {
    const script = provider.script([call('look', stub().args), call('look', stub().args)], 'One is left.');
    expect(await failureOf(script.input)).toMatchObject({
      code: 'cut_short',
      reply: { text: 'One is left.', cutShort: { limit: 'maxCallsPerTurn' } },
    });
  });

  test("the guide's example waits for an approval with nothing running, and returns the typed reply", async () => {
    const page = readFileSync(join(import.meta.dirname, '../../docs/guides/workflows.md'), 'utf8');
    for (const name of ['bridle.config.ts', 'workflows.ts'])
      expect(page).toContain(readFileSync(join(import.meta.dirname, 'guide', name), 'utf8'));
    const order = { orderId: 'ZEBRA' };
    const { input } = provider.script(call('getOrder', order), propose('refund', order, ['e2']), '{"refunded":true}');
    const handle = await team.start('handleComplaint', [`${input} ZEBRA is lost`]);
    const id = await sessionOf(input);
    await bridle.reaches(id, 'awaiting_approval');

    const child = await childOf(handle);
    await until(async () => (await child.describe()).raw.pendingActivities.length === 0);
    expect((await child.fetchHistory()).events.filter((event) => event.timerStartedEventAttributes)).toEqual([]);
    expect(refunds).toEqual([]);
    await bridle.approve(id);

    expect(await handle.result()).toBe('refunded');
    expect(refunds).toEqual([order]);
    expect(await child.result()).toMatchObject({ sessionId: id, verified: true, effects: [{ tool: 'refund' }] });
    await Worker.runReplayHistory({ workflowBundle: team.workflowBundle }, await handle.fetchHistory());
    await bridle.operator.sessions.close(id);
    expect(textIn(await historiesOf(bridle.temporal, id))).not.toContain('ZEBRA');
  });

  test('it goes on with a session, and the same key gives the same turn', async () => {
    const first = await resultOf(provider.script('Hello.').input, { metadata: { from: 'shop' } });
    expect(first).toMatchObject({ text: 'Hello.', verified: true, evidence: [] });
    const { sessionId } = first;
    const request = { key: 'next', sessionId, input: provider.script('Hello again.').input };
    const direct = (args: unknown) => team.start('bridleTurn', [args], { taskQueue: 'clerks' }).then((h) => h.result());
    const [one, other] = await Promise.all([direct(request), direct(request)]);

    expect(one).toMatchObject({ sessionId, text: 'Hello again.' });
    expect(other).toEqual(one);
    expect(await bridle.data(sessionId, 'agent.message_received')).toHaveLength(2);
    await expect(direct({ ...request, input: 'Else' })).rejects.toMatchObject({
      cause: { details: [{ code: 'idempotency_key_reused' }] },
    });
    await expect(direct(null)).rejects.toMatchObject({ cause: { details: [{ code: 'invalid_request' }] } });
  });

  test('after an idle timeout it goes on in the session that follows', async ({ onTestFinished }) => {
    const taskQueues = { brief: { actor: 'flows', agents: ['default'] } };
    const brief = await TestHarness.start({ models, taskQueues, idleTimeout: '200ms' });
    onTestFinished(() => brief.close());
    const { sessionId } = await resultOf(provider.script('Hello.').input, { taskQueue: 'brief' });
    await brief.reaches(sessionId, 'closed');
    const next = await resultOf(provider.script('Again.').input, { taskQueue: 'brief', sessionId });
    expect(next.text).toBe('Again.');
    expect((await brief.auditor.sessions.get(next.sessionId)).previousSessionId).toBe(sessionId);
  });

  test('it goes on after a hand-off and an idle timeout, with its context and output', async ({ onTestFinished }) => {
    const agents = {
      triage: { tools: [handoffTool('billing', { description: 'For invoices' })] },
      billing: { instructions: ({ context }) => `You are on ${context.page}.` },
    };
    const taskQueues = { sorted: { actor: 'flows', agents: ['triage'] } };
    const brief = await TestHarness.start({ models, agents, taskQueues, idleTimeout: '200ms' });
    onTestFinished(() => brief.close());
    const go = (script, options = {}) => resultOf(script.input, { taskQueue: 'sorted', ...options });
    const first = await go(provider.script(call('transfer_to_billing'), 'Hello.'));
    await brief.reaches(first.sessionId, 'closed');
    const { sessionId } = await go(provider.script('Again.'), { sessionId: first.sessionId });
    const last = provider.script('{"paid":true}');
    const terms = { context: { page: 'invoices' }, output: { type: 'object', required: ['paid'] } };
    expect((await go(last, { sessionId, ...terms })).output).toEqual({ paid: true });
    expect(last.requests[0].text).toContain('You are on invoices.');
  });

  test("a retry of the caller's workflow gets the first attempt's turn", async () => {
    const script = provider.script('Once.');
    const handle = await team.start('askAndFailOnce', [script.input, ON_CLERKS], { retry: { initialInterval: 1 } });
    expect(await handle.result()).toMatchObject({ text: 'Once.', sessionId: await sessionOf(script.input) });
    expect(script.requests).toHaveLength(1);
  });

  test.each(['before', 'after'])('a reset to %s the call joins the turn that is waiting', async (point) => {
    const job = stub();
    const { input } = provider.script(propose('pay', job.args), 'Paid.');
    const handle = await ask(input);
    const id = await sessionOf(input);
    await bridle.reaches(id, 'awaiting_approval');
    const tasks = (await handle.fetchHistory()).events.filter((event) => event.workflowTaskCompletedEventAttributes);
    const { runId } = await team.client.workflowService.resetWorkflowExecution({
      namespace: 'default',
      workflowExecution: { workflowId: handle.workflowId },
      workflowTaskFinishEventId: tasks.at(point === 'before' ? 0 : -1).eventId,
      requestId: randomUUID(),
    });
    const reset = team.client.workflow.getHandle(handle.workflowId, runId);
    await childOf(reset);
    await bridle.approve(id);

    expect(await reset.result()).toMatchObject({ text: 'Paid.', sessionId: await sessionOf(input) });
    expect(job.runs).toHaveLength(1);
  });

  test.each(['cancel', 'terminate'])('to %s the caller stops the turn and withdraws its proposal', async (how) => {
    const { input } = provider.script(propose('pay', stub().args));
    const handle = await ask(input);
    const id = await sessionOf(input);
    const proposal = await bridle.proposal(id);
    await (how === 'cancel' ? cancel(handle) : handle.terminate());

    expect((await bridle.reaches(id, 'idle')).turn.state).toBe('stopped');
    expect((await bridle.reviewer.proposals.get(proposal.id)).status).toBe('withdrawn');
  });

  test('cancelling withdraws a proposal that has gone to the background', async () => {
    const asked = latch();
    const hang = () => {
      asked.open();
      return never;
    };
    const { input } = provider.script(propose('pay', stub().args), hang, 'That was withdrawn.');
    const handle = await ask(input, { taskQueue: 'customers', subject: { id: 'c1' } });
    const id = await sessionOf(input);
    const proposal = await bridle.proposal(id);
    await asked.opened;
    await cancel(handle);

    expect((await bridle.reviewer.proposals.get(proposal.id)).status).toBe('withdrawn');
    await bridle.reaches(id, 'idle');
  });

  test("cancelling a turn that waits behind another's leaves that one alone", async () => {
    const id = await bridle.begin(provider.script(propose('pay', stub().args), 'Paid.').input, { agent: 'clerk' });
    await bridle.proposal(id);
    expect(await failureOf('Hi', { sessionId: id })).toMatchObject({ code: 'forbidden' });
    const handle = await ask('Queued', { taskQueue: 'trusted', sessionId: id });
    await until(async () => (await bridle.data(id, 'agent.message_received')).length === 2);
    await cancel(handle);
    await bridle.approve(id);

    await bridle.reaches(id, 'idle');
    expect(await bridle.data(id, 'agent.turn.completed')).toMatchObject([
      { outcome: 'stopped' },
      { outcome: 'replied' },
    ]);
  });

  test('a turn without a reply, or a request that is refused, is a typed failure that is not retried', async () => {
    const handle = await team.start('ask', ['A forbidden thing', ON_CLERKS], { retry: { initialInterval: 1 } });
    await expect(handle.result()).rejects.toMatchObject({
      cause: { type: 'AgentFailure', nonRetryable: true, details: [{ code: 'guardrail', turnId: expect.any(String) }] },
    });
    const refusals = await Promise.all([
      failureOf('Hi', { agent: 'default' }),
      failureOf('Hi', { sessionId: 'nowhere' }),
      failureOf(' '),
      failureOf('Hi', { audience: 'federal' }),
      failureOf('Hi', { taskQueue: undefined }),
    ]);
    expect(refusals.map(({ code }) => code)).toEqual(['forbidden', 'not_found', ...Array(3).fill('invalid_request')]);
  });

  test('the config must name agents and tenants that exist', () => {
    const resolve = (grant: object) => () =>
      resolveConfig({ models, taskQueues: { q: { actor: 'a', agents: ['default'], ...grant } } }, {});
    expect(resolve({ agents: ['nobody'] })).toThrow('taskQueues.q.agents: there is no agent "nobody"');
    expect(resolve({ tenant: 'acme' })).toThrow('taskQueues.q.tenant: there is no tenant "acme"');
  });
});

test('a task queue is served by the newest config after a reload', async ({ onTestFinished }) => {
  const configOf = (word: string) => ({
    instructions: 'Help.',
    models: { fetch: scriptedModel(() => word) },
    taskQueues: { reloaded: { actor: word, agents: ['default'] } },
  });
  const { home, env, remove } = await newInstallation();
  const harness = await startReloadableHarness(configOf('First'), { home, env, port: 0 });
  onTestFinished(() => harness.close().then(remove));
  await harness.reload(configOf('Second'));
  const { text, sessionId } = await resultOf('Hello', { taskQueue: 'reloaded' });
  expect([text, (await harness.clients.auditor.sessions.get(sessionId)).actor]).toEqual([
    'Second',
    expect.stringContaining('Second'),
  ]);
});
