import { describe, expect, test } from 'vitest';
import { POLICY_ACTOR } from '../../core/events/index.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { until } from '../support/waiting.ts';

const provider = await useProvider();
const bridle = await useHarness({
  models: { fetch: provider.model('openai-compatible') },
  tools: [
    stubTool('look', { tier: 'read' }),
    stubTool('pay', { tier: 'irreversible' }),
    stubTool('refund', {
      tier: 'irreversible',
      requires: [{ tool: 'look', same: ['id'] }],
      bind: { customer: 'subject.id' },
      autoApprove: 'args.cents <= 2000',
    }),
  ],
});
const { proposals } = bridle.reviewer;
const subject = { id: 'c-1' };

/** Runs a turn that looks an order up and then proposes refunds of these amounts, one reply each. */
async function refund(...amounts: (number | undefined)[]) {
  const job = stub();
  const refunds = amounts.map((cents) => propose('refund', { ...job.args, cents }, ['e2']));
  const script = provider.script(call('look', job.args), ...refunds, 'Done.');
  const session = await bridle.run(script.input, { subject });
  const paid = () => job.runs.filter(({ tool }) => tool === 'refund').map(({ args }) => args.cents);
  return { ...session, script, paid };
}

describe('a proposal', () => {
  test('shows a reviewer what would run and why, and runs once when approved', async () => {
    const { id, status, paid } = await refund(5000);
    const proposal = await bridle.proposal(id);
    expect([status, paid()]).toEqual(['awaiting_approval', []]);
    expect(proposal).toMatchObject({
      tool: 'refund',
      args: { cents: 5000, customer: 'c-1' },
      rationale: 'It is owed.',
      evidence: [{ label: 'e2', tool: 'look', excerpt: 'ok' }],
      held: { reason: 'rule_not_met' },
      proposedFor: 'operator',
      subject,
    });

    await bridle.approve(id);
    await bridle.reaches(id, 'idle');
    expect(paid()).toEqual([5000]);
    expect(await proposals.get(proposal.id)).toMatchObject({ status: 'executed', decision: { actor: 'reviewer' } });
  });

  test('that is rejected never runs, and the model hears why', async () => {
    const { id, script, paid } = await refund(5000);
    const proposal = await bridle.proposal(id);
    await proposals.decide(proposal.id, { decision: 'reject', digest: proposal.digest, reason: 'Already paid' });

    await bridle.reaches(id, 'idle');
    expect([paid(), script.results()[1]]).toEqual([[], expect.stringMatching(/^Rejected.*Already paid/)]);
  });

  test.each([
    ['by its own name', (args) => call('pay', args), /409 SequenceViolation.*propose_pay/],
    ['on invented evidence', (args) => propose('pay', args, ['e7']), /unknown_evidence.*e7/],
    ['before the call that it requires', (args) => propose('refund', { ...args, cents: 1 }), /^\[e2\] ok/],
  ])('is not made of a privileged tool called %s', async (_, callWith, refusal) => {
    const job = stub();
    const script = provider.script(callWith(job.args), 'Sorry.');
    const { id } = await bridle.run(script.input, { subject });

    expect(script.results()[0]).toMatch(refusal);
    expect([job.runs.filter(({ tool }) => tool !== 'look'), (await proposals.list({ sessionId: id })).items]).toEqual([
      [],
      [],
    ]);
  });

  test('keeps a message that arrives meanwhile for after the decision', async () => {
    const { id } = await refund(5000);
    const turn = await bridle.say(id, provider.script('Next.').input);
    expect(turn).toMatchObject({ state: 'queued', status: 'awaiting_approval' });

    await bridle.approve(id);
    await bridle.reaches(id, 'idle');
    expect((await bridle.data(id, 'agent.replied')).map(({ text }) => text)).toEqual(['Done.', 'Next.']);
  });
});

describe('autoApprove', () => {
  test('approves what meets the rule, but not a repeat on the same values', async () => {
    const { id, paid } = await refund(2000, 100);

    expect(paid()).toEqual([2000]);
    expect((await proposals.list({ sessionId: id })).items).toMatchObject([
      { status: 'executed', decision: { actor: POLICY_ACTOR } },
      { status: 'pending', held: { reason: 'repeat' } },
    ]);
  });

  test('leaves it to a person when the rule cannot be evaluated', async () => {
    const { id } = await refund(undefined);
    expect((await bridle.proposal(id)).held?.reason).toBe('rule_error');
  });
});

describe('decisions', () => {
  test('of two at once, one wins and the other gets 409 with the winner', async () => {
    const { id, paid } = await refund(5000);
    const { id: proposalId, digest } = await bridle.proposal(id);
    const outcomes = await Promise.allSettled(
      [bridle.reviewer, bridle.admin].map((client) =>
        client.proposals.decide(proposalId, { decision: 'approve', digest }),
      ),
    );

    const won = outcomes.find(({ status }) => status === 'fulfilled').value;
    expect(outcomes.find(({ status }) => status === 'rejected').reason).toMatchObject({
      status: 409,
      code: 'already_decided',
      problem: { proposal: { decision: won.decision } },
    });
    await bridle.reaches(id, 'idle');
    expect(paid()).toEqual([5000]);
  });

  test.each([
    ['the same id', 'call_1'],
    ['no id', ''],
  ])('on two calls of one reply that have %s work in reverse order', async (_, callId) => {
    const [first, second] = [stub({ run: () => 'first' }), stub({ run: () => 'second' })];
    const calls = [first, second].map(({ args }) => ({ ...propose('pay', args), id: callId }));
    const script = provider.script(calls, 'Done.');
    const { id } = await bridle.run(script.input);
    const { items } = await proposals.list({ sessionId: id });
    expect(items.map(({ args }) => args)).toEqual([first.args, second.args]);

    await proposals.decide(items[1].id, { decision: 'approve', digest: items[1].digest });
    await until(() => second.runs[0]);
    expect(first.runs).toEqual([]);
    await proposals.decide(items[0].id, { decision: 'approve', digest: items[0].digest });

    await bridle.reaches(id, 'idle');
    expect(script.results()).toEqual(['[e2] first', '[e3] second']);
    expect(first.runs[0].idempotencyKey).not.toBe(second.runs[0].idempotencyKey);
  });

  test('one can be made the instant that the event appears', async () => {
    const job = stub();
    const id = await bridle.begin(provider.script(propose('pay', job.args), 'Paid.').input);
    for await (const { type, data } of bridle.reviewer.sessions.stream(id)) {
      if (type === 'agent.turn.completed') break;
      if (type !== 'openclaw.action_proposed') continue;
      await proposals.decide(data.proposalId, { decision: 'approve', digest: data.digest });
    }
    expect(job.runs).toHaveLength(1);
  });

  test("an unknown proposal and another proposal's digest are told apart, and change nothing", async () => {
    const [one, other] = [
      await bridle.proposal((await refund(5000)).id),
      await bridle.proposal((await refund(5000)).id),
    ];
    const approval = { decision: 'approve', digest: other.digest } as const;

    await expect(proposals.decide('proposal_x', approval)).rejects.toMatchObject({ status: 404, code: 'not_found' });
    await expect(proposals.decide(one.id, approval)).rejects.toMatchObject({ status: 409, code: 'stale_digest' });
    expect(await proposals.get(one.id)).toMatchObject(one);
  });

  test('nobody decides a proposal that their own message led to', async () => {
    const { id } = await bridle.operator.sessions.create();
    await bridle.admin.sessions.send(id, { input: provider.script(propose('pay', stub().args)).input });
    const { id: proposalId, digest } = await bridle.proposal(id);

    await expect(bridle.admin.proposals.decide(proposalId, { decision: 'approve', digest })).rejects.toMatchObject({
      status: 403,
      code: 'own_proposal',
    });
  });
});

describe('edits', () => {
  test('an edit is a new revision with its own digest, and is what runs', async () => {
    const { id, script, paid } = await refund(5000);
    const { id: proposalId, digest, args } = await bridle.proposal(id);
    const edited = await proposals.decide(proposalId, { decision: 'approve', digest, args: { ...args, cents: 3000 } });

    expect(edited).toMatchObject({ revision: 2, args: { cents: 3000 } });
    expect(edited.digest).not.toBe(digest);
    await bridle.reaches(id, 'idle');
    expect(paid()).toEqual([3000]);
    expect(script.results()[1]).toMatch(/reviewer changed the arguments.*3000/);
  });

  test.each([
    ['breaks the schema', { cents: -1 }, /cents/],
    ['has a field that the schema would drop', { cent: 1 }, /args\.cent\b/],
    ['moves a bound argument', { customer: 'c-2' }, /customer is bound/],
    ['aims at what was never looked up', { id: 'another' }, /look with the same id/],
  ])('one that %s is refused', async (_, change, message) => {
    const proposal = await bridle.proposal((await refund(5000)).id);
    const edit = { decision: 'approve', digest: proposal.digest, args: { ...proposal.args, ...change } } as const;

    await expect(proposals.decide(proposal.id, edit)).rejects.toMatchObject({
      status: 422,
      code: 'edit_refused',
      message: expect.stringMatching(message),
    });
    expect(await proposals.get(proposal.id)).toMatchObject(proposal);
  });
});
