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
const bridle = await useHarness({ ...config, agents: { other: { instructions: 'Be kind.' } } });

async function closedSession() {
  const job = stub({ run: () => '3 crates' });
  const script = provider.script(call('look', job.args), propose('pay', { ...job.args, cents: 500 }), 'Paid [e3].');
  const id = await bridle.begin(script.input);
  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  await bridle.operator.sessions.close(id);
  return { id, job, script, events: await bridle.events(id) };
}

test('a replay reproduces every event, and calls no model and no tool', async () => {
  const { id, job, script, events } = await closedSession();

  expect(await bridle.auditor.sessions.replay(id)).toMatchObject({ verdict: 'identical', events: events.length });
  expect([script.requests.length, job.runs.length]).toEqual([3, 2]);
  expect(await bridle.events(id)).toEqual(events);
});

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

const BODY = "kind = 'body' and id = $1::text || '/' || $2::integer";
const EVENT = 'session_id = $1 and seq = $2';
const TAMPERING = [
  ['agent.tool_returned', `update bridle.operational_memory set content = '{"text":"9 crates"}' where ${BODY}`],
  ['agent.replied', `update bridle.operational_memory set content = replace(content, 'Paid', 'Owed') where ${BODY}`],
  ['agent.message_received', `delete from bridle.operational_memory where ${BODY}`],
  [
    'openclaw.action_approved',
    `update bridle.events set codes = replace(codes::text, 'reviewer', 'cfo')::json where ${EVENT}`,
  ],
  ['agent.model_responded', `update bridle.events set at = at + interval '1 hour' where ${EVENT}`],
  ['agent.effect_started', `delete from bridle.events where ${EVENT}`],
];

test('a replay of a log that was tampered with says where it diverges', async () => {
  const cases = [];
  for (const [type, sql] of TAMPERING) {
    const { id, events } = await closedSession();
    cases.push({ id, sql, seq: events.find((event) => event.type === type).seq });
  }
  const prompted = await bridle.run(provider.script('Hello.').input, { agent: 'other' });
  for (const { id } of [...cases, prompted]) bridle.tampered.add(id);

  await bridle.restart({
    async whileDown(_, database) {
      for (const { id, sql, seq } of cases) await database.query(sql, [id, seq]);
      await database.script("update bridle.knowledge set content = replace(content::text, 'Be kind', 'Be rude')::json");
    },
  });
  const replays = await Promise.all([...cases, prompted].map(({ id }) => bridle.auditor.sessions.replay(id)));

  const primedAt = (await bridle.types(prompted.id)).indexOf('agent.context_primed') + 1;
  expect(replays).toMatchObject(
    [...cases, { seq: primedAt }].map(({ seq }) => ({ verdict: 'diverged', diff: [{ seq }] })),
  );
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
