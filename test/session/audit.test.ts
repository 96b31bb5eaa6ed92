import { createPublicKey, verify } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';

const provider = await useProvider();
const config = {
  models: { fetch: provider.model('anthropic') },
  tools: [stubTool('look', { tier: 'read' }), stubTool('pay', { tier: 'irreversible' })],
};
const bridle = await useHarness(config);

async function closedSession() {
  const job = stub({ run: () => '3 crates' });
  const script = provider.script(call('look', job.args), propose('pay', { ...job.args, cents: 500 }), 'Paid [e3].');
  const id = await bridle.begin(script.input);
  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  await bridle.operator.sessions.close(id);
  return { id, events: await bridle.events(id) };
}

test('the decision, the checkpoint and the close carry signatures that the public key verifies', async () => {
  const { id, events } = await closedSession();
  const key = createPublicKey(readFileSync(join(bridle.installation.home, 'signing-key.pem')));
  const covers = ({ signature }, statement: unknown[]) =>
    verify(null, Buffer.from(JSON.stringify(statement)), key, Buffer.from(signature.split('.')[1], 'base64url'));
  const [decision, ...heads] = events.filter(({ signature }) => signature);

  const { proposalId, digest } = decision.data;
  expect(covers(decision, ['decision', 'default', id, proposalId, digest, 'approve', 'reviewer'])).toBe(true);
  expect(covers(decision, ['decision', 'default', id, proposalId, digest, 'approve', 'admin'])).toBe(false);
  expect(heads.map((head) => [head.type, covers(head, ['head', 'default', id, head.seq, head.hash])])).toEqual([
    ['agent.session.checkpoint', true],
    ['agent.session.closed', true],
  ]);
});

test('arguments that are changed in the database after their approval are not run', async () => {
  const job = stub();
  const script = provider.script(propose('pay', { ...job.args, cents: 500 }), 'Not paid.');
  const { id } = await bridle.run(script.input);
  await bridle.operator.sessions.suspend(id);
  await bridle.approve(id);
  bridle.tampered.add(id);
  const raise = `update bridle.operational_memory set content = replace(content, '"cents":500', '"cents":99999')
    where id like $1 || '/%'`;

  await bridle.restart({ whileDown: (_, database) => database.query(raise, [id]) });
  await bridle.operator.sessions.resume(id);
  await bridle.reaches(id, 'idle');
  expect([job.runs, script.results()]).toEqual([[], [expect.stringContaining('no validly signed approval')]]);
});
