import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { verifyBundle } from '../../audit/verify.ts';
import { stepsOf } from '../../console/sessions/steps.ts';
import { delegateTool, TransportError, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { connect } from '../mcp-endpoint/client.ts';
import { useHarness } from '../support/harness.ts';
import { historiesOf } from '../support/history.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { latch, never, until } from '../support/waiting.ts';

const provider = await useProvider();
const refund = vi.fn((_, { subject, actor }) => `Refunded to ${subject.id} for ${actor}`);
/** Each makes one dry run fail, so that a person decides what a rule would have approved. */
const paysFail: string[] = [];
const common = { description: 'A tool', input: z.object({}) };
const config = {
  models: { fetch: provider.model('anthropic'), judge: scriptedModel([]) },
  tools: [
    delegateTool({ fanOut: 2 }),
    tool({
      ...common,
      name: 'lot',
      tier: 'read',
      private: { grower: 'VENDOR' },
      run: () => ({ grower: 'Quillon', crates: 340 }),
    }),
    tool({ ...common, name: 'refund', tier: 'irreversible', run: refund }),
    tool({
      ...common,
      name: 'pay',
      tier: 'irreversible',
      input: z.object({ id: z.string() }),
      autoApprove: 'true',
      dryRun: () => (paysFail.length > 0 ? Promise.reject(new Error(paysFail.pop())) : 'Pays'),
      run: () => 'Paid',
    }),
    tool({
      ...common,
      name: 'note',
      tier: 'write',
      readBack: () => true,
      run: () => Promise.reject(new TransportError('The line is down')),
    }),
    tool({ ...common, name: 'metered', tier: 'read', budget: { steps: 1 }, run: () => 'ok' }),
  ],
};
const bridle = await useHarness({ ...config, limits: { stepsPerRun: 3 } });
const delegate = ({ input }, more = {}) => call('delegate', { task: input, ...more });
const childrenOf = async (id: string) => (await bridle.data(id, 'agent.child_started')).map(({ childId }) => childId);
const childOf = (id: string) => until(async () => (await childrenOf(id))[0]);
const spentBy = async (id: string) =>
  (await bridle.auditor.budgets.ofSession(id)).accounts.find(({ scope }) => scope === 'session').spent;

test("a child workflow outlasts a restart, and its parent's directors cannot approve for it", async () => {
  const child = provider.script(propose('refund', {}), 'It is refunded [e2].');
  const parent = provider.script(delegate(child), 'It is refunded [e2].');
  const { id } = await bridle.operator.sessions.create({ subject: { id: 'ingrid' } });
  await bridle.admin.sessions.send(id, { input: parent.input });
  const childId = await childOf(id);
  const proposal = await bridle.proposal(childId);
  await bridle.restart({ config });
  const decision = { decision: 'approve', digest: proposal.digest };
  await expect(bridle.admin.proposals.decide(proposal.id, decision)).rejects.toMatchObject({ code: 'own_proposal' });
  await bridle.approve(childId);
  await bridle.reaches(id, 'idle');
  expect(refund.mock.results.map(({ value }) => value)).toEqual(['Refunded to ingrid for operator']);
  expect(parent.results()).toEqual(['[e2] It is refunded.']);
  expect(await bridle.reaches(childId, 'closed')).toMatchObject({ parentSessionId: id, audience: 'operator' });
  const steps = stepsOf((await bridle.auditor.overviews.timeline(id)).items);
  expect(steps.filter(({ title }) => title.startsWith('Child'))).toMatchObject([
    { detail: childId.slice(-6), open: false },
  ]);

  await bridle.operator.sessions.close(id);
  const [parentRuns, childRuns] = await Promise.all([id, childId].map((each) => historiesOf(bridle.temporal, each)));
  for (const each of [id, childId]) {
    const { checks } = await verifyBundle(await bridle.auditor.sessions.export(each));
    expect(checks.filter(({ status }) => status === 'failed')).toEqual([]);
  }
  expect(Math.min(parentRuns.length, childRuns.length)).toBeGreaterThan(1);
  expect(childRuns[0].events[0].workflowExecutionStartedEventAttributes.parentWorkflowExecution.workflowId).toBe(id);
});

test('children run together, on shares of the budget, and only a cited reply counts as retrieved', async () => {
  const counting = provider.script(call('lot'), 'There are 340 crates [e2].');
  const echoing = provider.script('It is from VENDOR_001 [e1].', 'It is from VENDOR_001 [e1].');
  const parent = provider.script(
    call('lot'),
    [
      delegate(counting, { tools: ['lot'] }),
      delegate({ input: `${echoing.input} about VENDOR_001` }),
      delegate({ input: 'A third' }),
    ],
    delegate({ input: 'More' }, { tools: ['metered'] }),
    'There are 340 crates [e3] from VENDOR_001 [e4].',
  );
  const { id, reply } = await bridle.run(parent.input, { budget: { steps: 22 } });
  expect(reply).toMatchObject({
    text: 'There are 340 crates [e3] from Quillon [e4].',
    evidence: [{ kind: 'tool_result' }, { kind: 'input' }],
  });
  expect(parent.results().slice(3)).toEqual([
    expect.stringContaining('already at work'),
    expect.stringContaining('cannot have'),
  ]);
  expect(JSON.stringify([parent, echoing].flatMap(({ requests }) => requests.map(({ body }) => body)))).not.toContain(
    'Quillon',
  );
  const offered = ({ requests }) => requests[0].tools.filter((name) => /lot|refund|metered|delegate/.test(name));
  expect([counting, echoing].map(offered)).toEqual([['lot'], ['delegate', 'lot', 'propose_refund']]);

  expect((await bridle.data(id, 'agent.child_requested')).map(({ share }) => share.steps)).toEqual([5, 5]);
  expect((await spentBy(id)).steps).toBe(4 + 2 + 1);
  const { childId } = (await bridle.data(id, 'agent.child_requested')).find(({ tools }) => tools.length > 1);
  await bridle.reaches(childId, 'closed');
  expect((await bridle.auditor.sessions.replay(childId, 'tool_replay')).diff).toEqual([]);
});

test("a child's unverified reply reaches its parent flagged, and is no evidence", async () => {
  const report = 'There are 340 crates [e2]. They weigh 9,100 kg [e2].';
  const child = provider.script(call('lot'), report, report, report);
  const parent = provider.script(
    delegate(child),
    'They weigh 9,100 kg [e2].',
    'They weigh 9,100 kg.',
    'I do not know.',
  );
  const { id } = await bridle.run(parent.input);
  expect(parent.results()[0]).toMatch(/not be verified.*"9,100 kg" does not occur.*There are 340 crates\. They weigh/s);
  expect(await bridle.data(id, 'agent.verification_failed')).toMatchObject([
    { codes: ['unknown_evidence'] },
    { codes: ['missing_evidence'] },
  ]);
});

test('a child that uses up its share ends, and its parent goes on', async () => {
  const child = provider.script(call('lot'), call('lot'));
  const parent = provider.script(delegate(child), 'I could not find out.');
  const { id, status } = await bridle.run(parent.input, { budget: { steps: 5 } });
  expect([status, parent.results()[0]]).toEqual(['idle', expect.stringContaining('used up its share of steps')]);
  expect((await spentBy(id)).steps).toBe(4);
});

test('a stop reaches a grandchild, which cannot delegate', async () => {
  const asked = latch();
  const last = provider.script(() => asked.open() ?? never);
  const id = await bridle.begin(provider.script(delegate(provider.script(delegate(last)))).input);
  await asked.opened;
  expect(last.requests[0].tools).not.toContain('delegate');
  const child = await childOf(id);
  const grandchild = await childOf(child);
  await bridle.operator.sessions.stop(id);
  await bridle.reaches(id, 'idle');
  for (const each of [child, grandchild]) expect((await bridle.reaches(each, 'closed')).turn.state).toBe('stopped');
});

test("closing the parent withdraws its child's proposal", async () => {
  const id = await bridle.begin(provider.script(delegate(provider.script(propose('refund', {})))).input);
  const proposal = await bridle.proposal(await childOf(id));
  await bridle.operator.sessions.close(id);
  await bridle.reaches(id, 'closed');
  expect((await bridle.reviewer.proposals.get(proposal.id)).status).toBe('withdrawn');
});

test('no rule approves in a child what was rejected in its parent, or the reverse', async () => {
  paysFail.push('Down', 'Down');
  const child = provider.script(propose('pay', { id: 'child' }), propose('pay', { id: 'parent' }), 'Sorry.');
  const parent = provider.script(
    propose('pay', { id: 'parent' }),
    delegate(child),
    propose('pay', { id: 'child' }),
    'Sorry.',
  );
  const id = await bridle.begin(parent.input);
  async function reject(sessionId: string) {
    const { id, digest, held } = await bridle.proposal(sessionId);
    await bridle.reviewer.proposals.decide(id, { decision: 'reject', digest, reason: 'No' });
    return { id, why: held.detail };
  }
  const parents = await reject(id);
  const childId = await childOf(id);
  const childs = await reject(childId);
  expect((await reject(childId)).why).toBe(`It repeats ${parents.id}`);
  expect((await reject(id)).why).toBe(`It repeats ${childs.id}`);
  await bridle.reaches(id, 'idle');
});

test('while an effect of its parent is in review, a child can only read', async () => {
  const { client, call: use } = await connect(`${bridle.url}/mcp`, bridle.keys.operator);
  expect((await use('note')).text).toContain('may or may not have taken effect');
  const child = provider.script('Hello!');
  await use('delegate', { task: child.input });
  expect(child.requests[0].tools.filter((name) => /lot|note|pay/.test(name))).toEqual(['lot']);
  await client.close();
});
