// Retries of approved calls, and undos that fail.
import { expect, test } from 'vitest';
import { TransportError } from '../../index.ts';
import { useHarness } from '../support/harness.ts';
import { propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';

const provider = await useProvider();
/** What each next undo throws, and how many have run. */
const undos = { errors: [] as Error[], runs: 0 };
function undo() {
  undos.runs += 1;
  const error = undos.errors.shift();
  if (error) throw error;
  return 'Recalled';
}
const tools = [stubTool('wire', { tier: 'irreversible', review: { expertise: ['finance'], quorum: 2 }, undo })];
const actors = [
  { tenant: 'default', id: 'asker', role: 'admin', expertise: ['finance'] },
  ...['ann', 'bob'].map((id) => ({ tenant: 'default', id, role: 'reviewer', expertise: ['finance'] })),
];
const bridle = await useHarness({ models: { fetch: provider.model('openai-compatible') }, tools }, { actors });
const [asker, ann, bob] = actors.map(({ id }) => bridle.as(id));

async function approvedWire(run?: (attempt: number) => unknown) {
  const job = stub({ run });
  const { input } = provider.script(propose('wire', job.args), 'Thanks.', 'Thanks.');
  const { id: sessionId } = await asker.sessions.create({ input });
  const { id, digest } = await bridle.proposal(sessionId);
  for (const reviewer of [ann, bob]) await reviewer.proposals.decide(id, { decision: 'approve', digest });
  return { job, sessionId, id };
}

test('a dead letter is resolved only by those who could approve its call, and a retry needs their quorum', async () => {
  const { job, sessionId, id } = await approvedWire(() => Promise.reject(new TransportError('No answer')));
  const letter = await bridle.deadLetter(sessionId);
  expect(letter).toMatchObject({ idempotent: false, proposalId: id, review: { quorum: 2 }, approvals: [] });
  for (const asked of [{ action: 'retry' }, { action: 'skip' }, { action: 'supply', result: 'Sent' }] as const) {
    await expect(asker.deadLetters.resolve(letter.id, asked)).rejects.toMatchObject({ code: 'own_proposal' });
    await expect(bridle.reviewer.deadLetters.resolve(letter.id, asked)).rejects.toThrow('expertise in finance');
  }
  const waitingFor = async ({ overviews }) => (await overviews.queue({ for: 'me', sessionId })).total;
  expect(await Promise.all([asker, bridle.reviewer, ann].map(waitingFor))).toEqual([0, 0, 1]);
  expect(await asker.overviews.queueItem(letter.id)).toMatchObject({ barredBecause: expect.stringMatching(/other/) });

  const retry = ({ deadLetters }, { id }) => deadLetters.resolve(id, { action: 'retry' });
  expect(await retry(ann, letter)).toMatchObject({ status: 'open', approvals: [{ actor: 'ann' }] });
  await expect(retry(ann, letter)).rejects.toMatchObject({ status: 409 });
  expect([job.runs.length, await waitingFor(ann)]).toEqual([1, 0]);
  expect(await retry(bob, letter)).toMatchObject({ status: 'resolved' });

  const second = await bridle.deadLetter(sessionId);
  expect(await retry(bob, second)).toMatchObject({ status: 'open', approvals: [{ actor: 'bob' }] });
  await bob.deadLetters.resolve(second.id, { action: 'supply', result: 'Sent' });
  await bridle.reaches(sessionId, 'idle');
  expect(job.runs).toHaveLength(2);
});

test('a failed undo shows why, waits in the queue and can be tried again, but one in doubt is not repeated unasked', async () => {
  const { id, sessionId } = await approvedWire();
  await bridle.reaches(sessionId, 'idle');
  const refusal = (message: string) => Object.assign(new Error(message), { status: 409 });
  undos.errors = [refusal('The account is closed'), refusal('Still closed'), new TransportError('No answer')];
  async function tryUndo(until: 'needs_review' | 'closed', idempotencyKey?: string) {
    const sessions = await Promise.all([0, 1].map(() => ann.proposals.undo(id, {}, { idempotencyKey })));
    expect(sessions[1].id).toBe(sessions[0].id);
    await bridle.reaches(sessions[0].id, until);
    return ann.proposals.get(id);
  }

  await tryUndo('needs_review', 'first');
  const failed = await tryUndo('needs_review', 'first');
  const detail = expect.stringContaining('The account is closed');
  expect([undos.runs, failed]).toMatchObject([1, { canUndo: true, undo: { status: 'failed', detail } }]);
  expect((await ann.overviews.queue()).items).toMatchObject([{ id: failed.undo.deadLetterId, excerpt: detail }]);
  await expect(bridle.reviewer.deadLetters.resolve(failed.undo.deadLetterId, { action: 'retry' })).rejects.toThrow(
    'finance',
  );

  const again = await tryUndo('needs_review', 'second');
  await ann.deadLetters.resolve(again.undo.deadLetterId, { action: 'skip' });
  await bridle.reaches(again.undo.sessionId, 'closed');
  expect((await ann.proposals.list({ sessionId })).items).toMatchObject([
    { canUndo: true, undo: { status: 'failed', detail: expect.stringContaining('Still closed'), deadLetterId: null } },
  ]);

  await tryUndo('needs_review', 'third');
  const doubted = await tryUndo('needs_review');
  expect([undos.runs, doubted]).toMatchObject([3, { canUndo: false, undo: { status: 'unknown' } }]);
  await ann.deadLetters.resolve(doubted.undo.deadLetterId, { action: 'retry' });
  expect(await tryUndo('closed')).toMatchObject({ canUndo: false, undo: { status: 'undone', detail: 'Recalled' } });
  expect(undos.runs).toBe(4);
  expect((await ann.overviews.queue({ state: 'done', sessionId })).items).toMatchObject([{ id, undo: 'undone' }]);
  const { items } = await bridle.auditor.memories.recall({ space: 'audit', query: 'undid wire' });
  expect(items.map(({ text }) => text).join()).toContain('ann undid wire');
});
