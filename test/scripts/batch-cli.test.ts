// Batches and scripts, as the built command shows them.
import { afterAll, expect, test } from 'vitest';
import { createProject } from '../cli/bridle.ts';
import { GROWING, payments, usePayouts } from './payouts.ts';

const { bridle, job, paid, release, batchOf } = await usePayouts();
const project = await createProject({ BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.reviewer });
afterAll(() => project.remove());
const asOperator = { env: { BRIDLE_API_KEY: bridle.keys.operator } };

const suggested = (text: string, verb: string) =>
  new RegExp(`bridle (batches ${verb} \\w+( --seen \\S+)?)`).exec(text)[1].split(' ');

test('a turn waits on one item, which is shown as a table and approved with rows struck', async () => {
  const ran = await project.run(['run', job(payments(8))], asOperator);
  expect(ran.code).toBe(3);
  expect(ran.stdout).toMatch(/^Batch batch_\w+ +pending\n +Action +pay\n +Rows +8 pending\n/);
  const show = suggested(ran.stdout, 'show');
  const [listed, shown] = await Promise.all([project.run(['proposals']), project.run(show)]);
  expect(listed.stdout.match(/^(batch|proposal)_.*/gm)).toEqual([expect.stringContaining('pay 8 pending')]);
  expect(shown.stdout).toMatch(/^3 +ACC-2 +9000 +EUR +pending +! amount is far above/m);
  expect(shown.stdout).toMatch(/amount in EUR +9,071.7 +8 rows/);

  const approve = suggested(shown.stdout, 'approve');
  const refused = await Promise.all([
    project.run(approve.slice(0, 3)),
    project.run([...approve, '--strike', '3,7-9']),
    project.run([...approve, '--strike', '']),
    project.run(['proposals', 'approve', show[2]]),
  ]);
  expect(refused.map(({ code }) => code)).toEqual([2, 2, 2, 2]);
  const approved = await project.run([...approve, '--strike', '3,5-6', '--reason', 'Odd']);
  expect(approved.stdout).toMatch(/Approved 5 rows of pay, and struck 3.\namount in EUR +51.2/);
  const { sessionId } = await bridle.reviewer.batches.get(show[2]);
  await bridle.reaches(sessionId, 'idle');
  expect(paid.splice(0).map(({ to }) => to)).toEqual(['ACC-0', 'ACC-1', 'ACC-3', 'ACC-7']);

  const chat = await project.run(['chat', '--session', sessionId], asOperator);
  expect(chat.stdout).toMatch(/→ run_script\n {4}│ const rows = /);
  expect(chat.stdout).toMatch(/↳ \d × pay proposed.*3 × pay rejected by.*1 × pay failed.*← .*Ran: 4 × pay\./s);
  expect(chat.stdout).not.toMatch(/→ pay|proposes/);
});

test('a decision leaves out rows that joined, and is refused if those that were read have changed', async () => {
  const { id, sessionId } = await batchOf(GROWING, 2);
  const { stdout } = await project.run(['batches', 'show', id]);
  expect(stdout).toContain('still at work');
  await release();
  await bridle.reaches(sessionId, 'awaiting_approval');
  expect((await project.run(suggested(stdout, 'reject'))).stdout).toContain('1 row that joined after you looked');
  const again = await project.run(suggested(stdout, 'approve'));
  expect([again.code, again.stderr]).toEqual([1, expect.stringContaining('Nothing was decided')]);
  expect((await bridle.reviewer.batches.get(id)).counts).toEqual({ rejected: 2, pending: 1 });

  const chat = await project.run(['chat', '--session', sessionId], { ...asOperator, stdin: '/approve\n' });
  expect(chat.stdout).toMatch(/3 × pay proposed.*Batch batch_\w+.*1 pending, 2 rejected/s);
  expect(chat.stderr).toContain(`bridle batches show ${id}`);
});
