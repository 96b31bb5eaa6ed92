import { describe, expect, test } from 'vitest';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { latch, until } from '../support/waiting.ts';

const undone = [];
const provider = await useProvider();
const privileged = (name, options = {}) => stubTool(name, { tier: 'irreversible', ...options });
const configWith = (pay = {}) => ({
  models: { fetch: provider.model('openai-compatible') },
  tenants: { trial: { shadow: true }, strict: { autoApprove: { credit: null } } },
  tools: [
    stubTool('look', { tier: 'read' }),
    stubTool('save', { tier: 'write' }),
    privileged('pay', pay),
    privileged('wire', { review: { expertise: ['finance'], quorum: 2 } }),
    privileged('hurry', { review: { expiresAfter: 300 } }),
    privileged('cancel', { confirm: true, autoApprove: 'true' }),
    privileged('credit', { autoApprove: 'totals.sum.cents + args.cents <= 5000' }),
    privileged('refund', { autoApprove: 'true', requires: [{ tool: 'look', same: ['id'] }] }),
    privileged('purge', {
      dryRun: ({ cents }) => `Would purge ${cents} rows`,
      snapshot: () => ({ rows: ['a'] }),
      undo: (args, done) => undone.push({ args, done }),
    }),
  ],
});
const finance = (id) => ({ tenant: 'default', id, role: 'reviewer', expertise: ['finance'] });
const actors = [
  finance('finance-a'),
  finance('finance-b'),
  ...['trial', 'strict'].map((tenant) => ({ tenant, id: tenant, role: 'admin' })),
];
const bridle = await useHarness(configWith(), { actors });
const decide = (client, { id, digest }, more = {}) =>
  client.proposals.decide(id, { decision: 'approve', digest, ...more });
const customer = { audience: 'customer', subject: { id: 'c-1' } };

async function proposed(name, args = {}, session = {}) {
  const job = stub();
  const script = provider.script(propose(name, { ...job.args, ...args }), 'Thanks.', 'Thanks.');
  const { id } = await bridle.run(script.input, session);
  const [proposal] = (await bridle.reviewer.proposals.list({ sessionId: id })).items;
  return { id, job, script, proposal };
}

describe('routing and quorum', () => {
  test('two different reviewers with the expertise must approve, and an edit starts the count again', async () => {
    const { id, job, proposal } = await proposed('wire', { cents: 9 });
    const [a, b] = [bridle.as('finance-a'), bridle.as('finance-b')];
    const queueOf = async (client) =>
      (await client.proposals.list({ for: 'me', status: 'pending', sessionId: id })).items.length;
    expect([await queueOf(bridle.reviewer), await queueOf(a)]).toEqual([0, 1]);
    await expect(decide(bridle.admin, proposal)).rejects.toMatchObject({
      status: 403,
      message: expect.stringContaining('finance'),
    });

    expect(await decide(a, proposal)).toMatchObject({ status: 'pending', approvals: [{ actor: 'finance-a' }] });
    await expect(decide(a, proposal)).rejects.toMatchObject({ status: 409 });
    expect(await queueOf(a)).toBe(0);
    const edited = await decide(b, proposal, { args: { ...job.args, cents: 7 } });
    expect([edited.status, edited.approvals.length, job.runs]).toEqual(['pending', 1, []]);

    await expect(decide(a, proposal)).rejects.toMatchObject({ code: 'stale_digest' });
    await decide(a, edited);
    await bridle.reaches(id, 'idle');
    expect(job.runs.map(({ args }) => args.cents)).toEqual([7]);
  });

  test('a proposal that nobody decides expires, which is an answer of its own', async () => {
    const { id, job, script, proposal } = await proposed('hurry');
    await bridle.reaches(id, 'idle');
    await expect(decide(bridle.reviewer, proposal)).rejects.toMatchObject({ status: 410, code: 'proposal_expired' });
    expect([job.runs, script.results()]).toEqual([[], [expect.stringContaining('expired')]]);
  });
});

describe('auto-approval', () => {
  test("ten small credits at once stay within the subject's running total, and leave the whole chain", async () => {
    const all = await Promise.all(
      Array.from({ length: 10 }, () => proposed('credit', { cents: 1500 }, { subject: { id: 'greedy' } })),
    );
    const paid = all.filter(({ job }) => job.runs.length > 0);
    expect(paid).toHaveLength(3);
    expect((await bridle.types(paid[0].id)).filter((type) => type.startsWith('openclaw.'))).toEqual(
      ['requested', 'assessed', 'proposed', 'approved', 'executed'].map((name) => `openclaw.action_${name}`),
    );
    expect((await proposed('credit', { cents: 1500 }, { subject: { id: 'other' } })).job.runs).toHaveLength(1);
  });

  test('does not approve a repeat from another session', async () => {
    const job = stub();
    const refund = (cents) =>
      bridle.run(provider.script(call('look', job.args), propose('refund', { ...job.args, cents }), 'Done.').input);
    const sessions = await Promise.all([refund(1), refund(2)]);
    const held = sessions.find(({ status }) => status === 'awaiting_approval');

    expect(job.runs.filter(({ tool }) => tool === 'refund')).toHaveLength(1);
    expect((await bridle.proposal(held.id)).held.reason).toBe('repeat');
  });

  test('does not count a call whose precondition kept it from running', async () => {
    const answers = ['It is locked.', true];
    const job = stub({ precondition: () => job.runs.length === 0 || answers.shift() });
    const refund = propose('refund', job.args);
    const { status } = await bridle.run(provider.script(call('look', job.args), refund, refund, 'Done.').input);
    expect([status, job.runs.map(({ tool }) => tool)]).toEqual(['idle', ['look', 'refund']]);
  });

  test('does not approve on a rationale with an invented figure', async () => {
    const asked = call('propose_credit', {
      args: { ...stub().args, cents: 1 },
      rationale: 'They lost $940.',
      evidence: ['e1'],
    });
    const { id } = await bridle.run(provider.script(asked).input);
    expect((await bridle.proposal(id)).held).toMatchObject({
      reason: 'ungrounded',
      detail: expect.stringContaining('$940'),
    });
  });

  test('follows the rule of the tenant, whose versions are listed', async () => {
    const strict = bridle.as('strict');
    const { input } = provider.script(propose('credit', { ...stub().args, cents: 1 }));
    await strict.sessions.create({ input, wait: true });
    const [proposal] = (await strict.proposals.list()).items;
    const [policy] = (await strict.policies.list()).items;

    expect([proposal.held.reason, proposal.provenance.policyVersion]).toEqual(['no_rule', policy.version]);
    expect(policy.rules.tools).toContainEqual(expect.objectContaining({ name: 'credit', autoApprove: null }));
  });
});

test('shadow mode records what a rule would have done, and runs nothing', async () => {
  const job = stub();
  const { input } = provider.script(
    [propose('credit', { ...job.args, cents: 1 }), propose('pay', job.args), call('save', job.args)],
    'Thanks.',
  );
  const { status } = await bridle.as('trial').sessions.create({ input, wait: true });
  const { items } = await bridle.as('trial').proposals.list();

  expect([status, job.runs]).toEqual(['idle', []]);
  expect(Object.fromEntries(items.map(({ tool, status, held }) => [tool, [status, held?.reason]]))).toEqual({
    credit: ['shadowed', undefined],
    pay: ['shadowed', 'no_rule'],
  });
});

test('a reviewer sees the dry run and like cases, and can undo once after the session has closed', async () => {
  const first = await proposed('purge', { cents: 4 });
  await decide(bridle.reviewer, first.proposal, { decision: 'reject', reason: 'Too many' });
  const { id, job, proposal } = await proposed('purge', { cents: 4 });
  expect(await bridle.reviewer.proposals.get(proposal.id)).toMatchObject({
    dryRun: { ok: true, text: 'Would purge 4 rows' },
    similar: [{ id: first.proposal.id, status: 'rejected', decision: { reason: 'Too many' } }],
  });
  await expect(bridle.reviewer.proposals.undo(proposal.id)).rejects.toMatchObject({ code: 'cannot_undo' });

  const args = { ...job.args, cents: 3 };
  const edit = { decision: 'approve', digest: proposal.digest, args };
  const approve = () => bridle.reviewer.proposals.decide(proposal.id, edit, { idempotencyKey: 'purge-3' });
  expect((await approve()).dryRun.text).toBe('Would purge 3 rows');
  await bridle.reaches(id, 'idle');
  await bridle.operator.sessions.close(id);
  await bridle.admin.switches.set({ target: 'tool:purge', off: true });
  const canUndo = async () => (await bridle.reviewer.proposals.list({ sessionId: id })).items[0].canUndo;
  expect(await canUndo()).toBe(true);
  const [undo, again] = await Promise.all([0, 1].map(() => bridle.reviewer.proposals.undo(proposal.id)));
  await bridle.reaches(undo.id, 'closed');

  expect([await canUndo(), (await bridle.reviewer.proposals.get(proposal.id)).canUndo]).toEqual([false, false]);
  expect((await approve()).canUndo).toBe(false);
  await expect(decide(bridle.reviewer, proposal, { decision: 'reject', reason: 'Late' })).rejects.toMatchObject({
    status: 409,
    problem: { proposal: { canUndo: false } },
  });
  expect([again.id, undone]).toEqual([undo.id, [{ args, done: { snapshot: { rows: ['a'] }, result: 'ok' } }]]);
  const { items } = await bridle.auditor.memories.recall({ space: 'audit', query: 'purge' });
  expect(items.map(({ text }) => /undid|executed/.exec(text)?.[0]).sort()).toEqual(['executed', 'undid']);
});

describe("a customer's session", () => {
  test('goes on while a proposal waits, and the outcome starts a turn', async () => {
    const job = stub();
    const script = provider.script(
      propose('pay', job.args),
      'A colleague will look at it [e3].',
      'You are welcome.',
      'It went through [e2].',
    );
    const { id, status, reply } = await bridle.run(script.input, customer);
    expect([status, reply.verified]).toEqual(['awaiting_approval', true]);
    expect(await bridle.say(id, 'Thanks')).toMatchObject({ state: 'replied' });

    await bridle.approve(id);
    const { reply: last } = await bridle.reaches(id, 'idle');
    expect([job.runs.length, last.verified, last.evidence[0].tool]).toEqual([1, true, 'pay']);
    expect((await bridle.operator.sessions.messages(id)).items.filter(({ role }) => role === 'user')).toHaveLength(2);
  });

  test.each([
    ['confirm', 1, 'executed'],
    ['decline', 0, 'rejected'],
  ])('only the subject can let a confirmed action go ahead: %s', async (decision, runs, status) => {
    const { id, job, proposal } = await proposed('cancel', {}, customer);
    await expect(decide(bridle.reviewer, proposal)).rejects.toMatchObject({ code: 'not_ready' });
    await expect(bridle.operator.proposals.confirm(proposal.id, { decision, digest: 'x' })).rejects.toMatchObject({
      code: 'stale_digest',
    });
    await bridle.operator.proposals.confirm(proposal.id, { decision, digest: proposal.digest });

    await bridle.reaches(id, 'idle');
    expect([job.runs.length, (await bridle.reviewer.proposals.get(proposal.id)).status]).toEqual([runs, status]);
  });

  test('starts no effect while one in the background is under way, and is not told that a pending one is done', async () => {
    const { opened, open } = latch();
    const [slow, next] = [stub({ run: () => opened }), stub()];
    const script = provider.script(
      propose('pay', slow.args),
      'I have processed it [e3].',
      'Thanks.',
      call('save', next.args),
      'Thanks.',
      'Thanks.',
    );
    const { id } = await bridle.run(script.input, customer);
    expect(await bridle.data(id, 'agent.verification_failed')).toMatchObject([{ codes: ['unperformed_action'] }]);
    expect(await bridle.data(id, 'agent.replied')).toMatchObject([{ effects: [] }]);
    await bridle.approve(id);
    await until(() => slow.runs.length);
    await bridle.operator.sessions.send(id, { input: 'And save it' });
    await until(async () => (await bridle.data(id, 'agent.tool_called')).length === 2);
    open();

    await bridle.reaches(id, 'idle');
    const effects = (await bridle.events(id)).filter(({ type }) => /effect_started|tool_returned/.test(type));
    expect(effects.map(({ data }) => data.tool)).toEqual(['pay', 'pay', 'save', 'save']);
  });

  test('is handed to a person, who replies and hands it back', async () => {
    const script = provider.script(call('escalate', { reason: 'They are upset.' }), 'You are welcome.');
    const { id } = await bridle.run(script.input, customer);
    const { sessions } = bridle.reviewer;
    await bridle.say(id, 'Anyone there?');
    await expect(sessions.reply(id, { text: 'Hi' })).rejects.toMatchObject({ code: 'not_handed_over' });

    expect(await sessions.takeOver(id)).toMatchObject({ status: 'taken', detail: 'They are upset.' });
    await expect(bridle.admin.sessions.takeOver(id)).rejects.toMatchObject({ code: 'already_taken' });
    await expect(bridle.operator.sessions.handBack(id)).rejects.toMatchObject({ code: 'already_taken' });
    await sessions.reply(id, { text: 'I have sorted it out.' });
    await bridle.say(id, 'Thank you');
    expect(script.requests).toHaveLength(1);

    await sessions.handBack(id, { note: 'No refund is due.' });
    await bridle.reaches(id, 'idle');
    expect((await sessions.messages(id)).items.map(({ role }) => role)).toEqual([
      'user',
      'notice',
      'user',
      'person',
      'user',
      'assistant',
    ]);
    expect(script.saw('user').join()).toMatch(/Anyone there.*sorted it out.*No refund is due.*Thank you/s);
  });
});

test('a reviewer who has directed the agent cannot approve what follows', async () => {
  const { id } = await bridle.operator.sessions.create();
  await bridle.reviewer.sessions.takeOver(id);
  await bridle.operator.sessions.send(id, { input: provider.script(propose('pay', stub().args)).input });
  await bridle.reviewer.sessions.handBack(id, { note: 'Pay it.' });
  await expect(bridle.approve(id)).rejects.toMatchObject({ code: 'own_proposal' });
  expect((await bridle.reviewer.proposals.list({ sessionId: id, for: 'me' })).items).toEqual([]);
});

test('rules that change while a proposal waits can only be stricter', async () => {
  const [large, small, rejected] = [
    await proposed('pay', { cents: 900 }),
    await proposed('pay', { cents: 5 }),
    await proposed('pay', { cents: 5 }),
  ];
  await decide(bridle.reviewer, rejected.proposal, { decision: 'reject' });
  await bridle.reaches(rejected.id, 'idle');
  await bridle.restart({
    config: configWith({ autoApprove: 'true', policy: [{ rule: 'args.cents < 100', reason: 'Too much.' }] }),
  });

  expect((await bridle.reviewer.proposals.get(small.proposal.id)).status).toBe('pending');
  for (const { id } of [large, small]) await bridle.approve(id);
  await until(() => large.script.results().length + small.script.results().length === 2);
  expect([large, small, rejected].map(({ job }) => job.runs.length)).toEqual([0, 1, 0]);
  expect(large.script.results()).toEqual([expect.stringContaining('Too much.')]);
});
