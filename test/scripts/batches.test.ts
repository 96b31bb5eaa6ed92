import { expect, test } from 'vitest';
import { scriptedModel } from '../../testing/index.ts';
import { hasFeature } from '../support/features.ts';
import { ownHarness } from '../support/harness.ts';
import { until } from '../support/waiting.ts';
import { httpServer } from '../toolkits/support.ts';
import { GROWING, payments, quoted, usePayouts } from './payouts.ts';

const { bridle, job, outcome, tools, paid, release, batchOf } = await usePayouts();
const { batches, proposals, overviews } = bridle.reviewer;
const queue = async (sessionId: string, more = {}, client = bridle.reviewer) => {
  const { items, total } = await client.overviews.queue({ sessionId, ...more });
  expect(total).toBe(items.length);
  return items;
};

test('a batch is one item, from which the reviewer strikes some rows and approves the rest', async () => {
  const { id, sessionId, input } = await batchOf(payments(8), 8);
  await bridle.reaches(sessionId, 'awaiting_approval');
  const batch = await batches.get(id);
  expect(batch).toMatchObject({
    ...{ status: 'pending', mayGrow: false, barredBecause: null, request: input, code: payments(8) },
    totals: [{ column: 'amount', currency: 'EUR', sum: '9071.7', rows: 8 }],
  });
  expect(batch.rows[0]).toMatchObject({ held: { reason: 'no_rule' }, dryRun: { text: 'It would pay ACC-0' } });
  const flagged = batch.rows.filter(({ flags }) => flags.length > 0);
  expect(flagged.map(({ number, flags }) => [number, ...flags.map(({ detail }) => detail)])).toEqual([
    [3, 'amount is far above the median of 10.2'],
    [5, 'Same arguments as row 4'],
  ]);
  expect(await queue(sessionId, { kind: 'proposal' })).toMatchObject([{ id, kind: 'batch', batch: { size: 8 } }]);
  expect((await proposals.list({ sessionId, rows: 'first' })).items).toHaveLength(1);

  const rest = batch.rows.filter((row) => !flagged.includes(row));
  const decision = { approve: quoted(rest), strike: quoted(flagged), reason: 'Checked' };
  const decided = await batches.decide(id, decision, { idempotencyKey: 'once' });
  expect(decided.counts).toEqual({ approved: 6, rejected: 2 });
  await bridle.reaches(sessionId, 'idle');
  const after = await batches.decide(id, decision, { idempotencyKey: 'once' });
  expect(after).toMatchObject({ counts: { executed: 5, failed: 1, rejected: 2 }, totals: [{ sum: '51.1' }] });
  expect([after.rows[0].result, after.rows[6].failure]).toEqual([
    '{"receipt":"ACC-0"}',
    expect.stringContaining('closed'),
  ]);
  expect(paid.splice(0).map(({ to }) => to)).toEqual(['ACC-0', 'ACC-1', 'ACC-3', 'ACC-5', 'ACC-7']);
  expect((await outcome(sessionId, input)).result[0]).toContain('Checked');
  const approvals = (await bridle.events(sessionId)).filter(({ type }) => type === 'openclaw.action_approved');
  expect(new Set(approvals.map(({ signature }) => signature)).size).toBe(6);
  expect(await queue(sessionId)).toEqual([]);
  expect(await queue(sessionId, { state: 'done' })).toMatchObject([{ id, status: 'failed' }]);
  expect((await batches.list({ sessionId, state: 'open' })).items).toEqual([]);

  await proposals.undo(rest[0].id, {});
  await until(async () => (await batches.get(id)).rows[0].undo.status === 'undone');
  const again = await batchOf(payments(2), 2);
  expect(again.rows[1].flags).toMatchObject([{ detail: expect.stringContaining(rest[1].id) }]);
  await bridle.operator.sessions.stop(again.sessionId);
});

test('one row that cannot be decided leaves all undecided, and is named', async () => {
  const [{ id, sessionId, rows }, other] = await Promise.all([batchOf(payments(4), 4), batchOf(payments(2), 2)]);
  const [a, b, c, d] = quoted(rows);
  const args = { ...rows[0].args, amount: 1 };
  await proposals.decide(a.id, { decision: 'approve', digest: a.digest, args });
  expect(await queue(sessionId)).toMatchObject([{ id }]);
  expect(await queue(sessionId, { state: 'done' })).toEqual([]);
  await expect(batches.decide(id, { approve: [a, { ...b, digest: c.digest }, c], strike: [d] })).rejects.toMatchObject({
    status: 409,
    message: expect.stringMatching(/^Nothing was decided. Row 1 \(and 1 more\): \S+ has already approved/),
    problem: {
      rows: [
        { id: a.id, code: 'already_decided' },
        { id: b.id, code: 'stale_digest' },
      ],
    },
  });
  for (const [decision, status] of [
    [{ approve: [b, ...quoted(other.rows)] }, 404],
    [{ approve: [b], strike: [b] }, 400],
    [{}, 400],
  ])
    await expect(batches.decide(id, decision)).rejects.toMatchObject({ status });
  await expect(batches.get(a.id)).rejects.toMatchObject({ status: 404 });
  expect((await batches.get(id)).counts.pending).toBe(3);

  const raced = await Promise.allSettled([
    bridle.as('ada').batches.decide(id, { approve: [b, c, d] }),
    bridle.as('bo').batches.decide(id, { strike: [d, c, b] }),
  ]);
  expect(raced.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['already_decided']);
  expect(new Set((await batches.get(id)).rows.slice(1).map(({ decision }) => decision.actor)).size).toBe(1);
  await bridle.reaches(sessionId, 'idle');
  await bridle.operator.sessions.stop(other.sessionId);
  await expect(batches.decide(other.id, { approve: quoted(other.rows) })).rejects.toMatchObject({
    code: 'proposal_withdrawn',
  });
  paid.length = 0;
});

test('each row needs its expertise and its quorum', async () => {
  const { id, sessionId, rows, barredBecause } = await batchOf(payments(3, 'wire'), 3);
  const [a, b, c] = quoted(rows);
  expect(barredBecause).toContain('finance');
  await expect(batches.decide(id, { strike: [a] })).rejects.toMatchObject({ code: 'forbidden' });
  expect(await queue(sessionId, { for: 'me' })).toEqual([]);
  const [ada, bo] = [bridle.as('ada'), bridle.as('bo')];
  await ada.batches.decide(id, { approve: [a] });
  expect(await queue(sessionId, { for: 'me' }, ada)).toMatchObject([{ id }]);
  await expect(ada.batches.decide(id, { approve: [a, b] })).rejects.toMatchObject({ code: 'already_decided' });
  expect((await bo.batches.decide(id, { approve: [a, b], strike: [c] })).rows).toMatchObject([
    { status: 'approved', approvedBy: ['ada', 'bo'] },
    { status: 'pending', approvedByYou: true },
    { status: 'rejected' },
  ]);
  expect(await queue(sessionId, { for: 'me' }, bo)).toEqual([]);
  await ada.batches.decide(id, { approve: [b] });
  await bridle.reaches(sessionId, 'idle');
  expect(paid.splice(0)).toHaveLength(2);
});

test('nobody decides their own batch, or one that has expired', async () => {
  const own = await bridle.admin.sessions.create({ input: job(payments(2)), wait: true });
  const [{ id }] = await queue(own.id);
  const approve = quoted((await batches.get(id)).rows);
  await expect(bridle.admin.batches.decide(id, { approve })).rejects.toMatchObject({ code: 'own_proposal' });

  const late = await batchOf(payments(2, 'rush'), 2);
  await bridle.reaches(late.sessionId, 'idle');
  await expect(batches.decide(late.id, { approve: quoted(late.rows) })).rejects.toMatchObject({ status: 410 });
  expect(paid).toEqual([]);
});

test('a row that joins after the reviewer looked stays pending', async () => {
  const { id, sessionId, rows, mayGrow } = await batchOf(GROWING, 2);
  expect(mayGrow).toBe(true);
  await release();
  await bridle.reaches(sessionId, 'awaiting_approval');
  expect((await batches.decide(id, { approve: quoted(rows) })).counts).toEqual({ approved: 2, pending: 1 });
  await until(() => paid.length === 2);
  expect(await queue(sessionId)).toMatchObject([{ id, excerpt: expect.stringContaining('late') }]);
});

test('a batch of one row is an ordinary proposal', async () => {
  const { id: sessionId, pendingProposals } = await bridle.run(job(payments(1)));
  expect(await queue(sessionId)).toMatchObject([{ id: pendingProposals[0], kind: 'proposal' }]);
  expect((await overviews.queueItem(pendingProposals[0])).kind).toBe('proposal');
  expect((await batches.list({ sessionId })).items).toEqual([]);
});

test.skipIf(!hasFeature('webhooks'))('a webhook calls for a reviewer once for a batch', async () => {
  const { url, received } = await httpServer((response) => response.end());
  const secret = `whsec_${Buffer.alloc(32).toString('base64')}`;
  const own = await ownHarness({
    ...{ tools, scripts: true, webhooks: [{ url, secret }] },
    models: { fetch: scriptedModel([{ calls: [{ name: 'run_script', args: { code: payments(3) } }] }]) },
  });
  const session = await own.run('Pay them');
  const [{ id }] = (await own.reviewer.batches.list()).items;
  await own.operator.sessions.stop(session.id);
  await until(async () => (await own.admin.webhookDeliveries.list()).items.length === 0);
  expect(
    received
      .map(({ body }) => JSON.parse(body))
      .map(({ type, data }) => `${type} ${data.batchId}`)
      .sort(),
  ).toEqual([`openclaw.action_held ${id}`, ...Array(3).fill(`openclaw.action_withdrawn ${id}`)]);
});
