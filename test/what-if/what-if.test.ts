import { afterAll, expect, test } from 'vitest';
import { createProject } from '../cli/bridle.ts';
import { useHarness } from '../support/harness.ts';
import { refundDesk } from '../support/refunds.ts';

const { config, propose } = refundDesk({
  credit: { autoApprove: 'args.cents <= 100', policy: [{ rule: 'args.cents < 9000', reason: 'Too much' }] },
  tip: {},
});
const bridle = await useHarness(config);
const project = await createProject({ BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.reviewer });
afterAll(() => project.remove());
const whatIf = (tool: string, rule: string, limit?: number) =>
  bridle.reviewer.autoApproval.whatIf({ tool, rule, limit });

async function decided(tool: string, args: object, decision: object) {
  const { id, digest, sessionId } = await propose(bridle, tool, args);
  await bridle.reviewer.proposals.decide(id, { decision: 'approve', digest, ...decision });
  await bridle.reaches(sessionId, 'idle');
  return id;
}

test('a rule is tried on past proposals as the mediator saw them', async () => {
  await propose(bridle, 'credit', { cents: 50 });
  await propose(bridle, 'credit', { cents: 9999 });
  await decided('credit', { orderId: 'C-1', cents: 500 }, {});
  await decided('credit', { orderId: 'C-1', cents: 501 }, { decision: 'reject' });
  const rejected = await decided('credit', { cents: 600 }, { decision: 'reject', reason: 'Fraud' });
  const edited = await decided('credit', { orderId: 'C-2', cents: 700 }, { args: { orderId: 'C-2', cents: 7000 } });
  await decided('credit', { cents: 6000 }, {});
  await propose(bridle, 'credit', { cents: 800 });

  const rule = 'args.cents <= results.get_order.paidCents';
  expect(await whatIf('credit', rule)).toMatchObject({
    ...{
      proposals: 7,
      skipped: 0,
      reviewed: 5,
      saved: 3,
      added: 0,
      undecided: 1,
      held: { repeat: 1, rule_not_met: 1 },
    },
    letThrough: [
      { id: rejected, verdict: 'rejected', by: ['reviewer'], reason: 'Fraud' },
      { id: edited, verdict: 'edited', args: { cents: 700 }, editedTo: { cents: 7000 } },
    ],
  });
  expect(await whatIf('credit', 'args.cents <= 100')).toMatchObject({ saved: 0, added: 0, undecided: 0 });
  expect(await whatIf('credit', 'args.cent < 1')).toMatchObject({ added: 1, error: expect.stringContaining('cent') });
  expect(await whatIf('credit', rule, 2)).toMatchObject({ proposals: 2, saved: 0, undecided: 1 });

  const [listed, tried] = await Promise.all([project.run(['what-if']), project.run(['what-if', 'credit', rule])]);
  expect(listed.stdout).toMatch(/^credit +8 +1 +5 +2 +1 +args.cents <= 100$/m);
  expect(tried.stdout).toMatch(/Saves +3 of 5 reviews.*rejected by reviewer.*Fraud.*edited by reviewer/s);
});

test("running totals count what was approved before, and the tried rule's own approvals, though the tool had no rule", async () => {
  await decided('tip', { cents: 1500 }, {});
  for (let n = 0; n < 3; n++) await propose(bridle, 'tip', { cents: 1000 });
  await propose(bridle, 'tip', { cents: 1000 }, { subject: { id: 'another' } });
  const capped = 'totals.sum.cents + args.cents <= 3500';
  expect(await whatIf('tip', capped)).toMatchObject({ saved: 1, undecided: 3, held: { rule_not_met: 1 } });
  expect(await whatIf('tip', `args.cents <= 1000 && ${capped}`)).toMatchObject({
    undecided: 3,
    held: { rule_not_met: 2 },
  });
});

test('a rule that is wrong or too slow, and a tool with no past, are refused', async () => {
  await propose(bridle, 'refund', {});
  const slow = [...'abcdefghijkl'].reduce((inner, name) => `[1,2,3,4,5,6,7,8,9].all(${name}, ${inner})`, 'true');
  for (const rule of ['args.cents <', '1 + 1', slow])
    await expect(whatIf('refund', rule)).rejects.toMatchObject({
      code: 'invalid_request',
      message: expect.stringContaining('rule'),
    });
  await expect(whatIf('refnud', 'true')).rejects.toMatchObject({ code: 'not_found' });
  expect(await whatIf('refund', 'true')).toMatchObject({ undecided: 1 });
});
