import { expect, test } from 'vitest';
import { FROM_API } from '../../core/events/index.ts';
import { useHarness } from '../support/harness.ts';
import { historiesOf } from '../support/history.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { latch, never, until } from '../support/waiting.ts';

const provider = await useProvider();
const models = { fetch: provider.model('anthropic') };
const config = {
  models,
  tools: [
    stubTool('look', { tier: 'read' }),
    stubTool('look_queued', { tier: 'read', lane: 'queued' }),
    stubTool('save', { tier: 'write' }),
    stubTool('pay', { tier: 'irreversible' }),
  ],
};
const bridle = await useHarness(config);

test('a session that was suspended on one worker resumes on another, with its keys and its thinking', async () => {
  const job = stub();
  const script = provider.script({ thinking: true, calls: [propose('pay', job.args)] }, 'Paid [e2].');
  const start = () => bridle.operator.sessions.create({ input: script.input, wait: true }, { idempotencyKey: 'once' });
  const { id } = await start();
  const before = await bridle.operator.sessions.suspend(id).then(() => bridle.operator.sessions.get(id));
  await bridle.restart();

  expect(await start()).toEqual(before);
  await bridle.approve(id);
  await bridle.operator.sessions.resume(id);
  expect((await bridle.reaches(id, 'idle')).reply).toMatchObject({ text: 'Paid [e2].', verified: true });
  expect([job.runs.length, script.saw('reasoning').length]).toEqual([1, 2]);
});

test.each(['look', 'look_queued'])(
  'three calls of %s that end out of order, around a restart, stand in order',
  async (tool) => {
    const slow = ['first', 'second'].map((text) => stub({ run: (attempt) => (attempt === 1 ? never : text) }));
    const fast = stub({ run: () => 'third' });
    const script = provider.script(
      [...slow, fast].map(({ args }) => call(tool, args)),
      'Done.',
    );
    const id = await bridle.begin(script.input);
    await until(async () => slow[0].runs[0] && slow[1].runs[0] && (await bridle.data(id, 'agent.tool_returned'))[0]);
    await bridle.restart();

    await bridle.reaches(id, 'idle');
    expect(script.results()).toEqual(['[e2] first', '[e3] second', '[e4] third']);
    expect(fast.runs).toHaveLength(1);
    expect(await bridle.types(id)).not.toContain('agent.tool_failed');
  },
);

test('a shutdown answers those who wait, and waits for an effect that has started', async () => {
  const finish = latch<string>();
  const job = stub({ run: () => finish.opened });
  const waiting = bridle.run(provider.script(call('save', job.args), 'Saved.').input);
  await until(() => job.runs[0]);
  const restarted = bridle.restart();
  const { id, status } = await waiting;
  finish.open('saved');
  await restarted;

  expect(status).toBe('running');
  await bridle.reaches(id, 'idle');
  expect(await bridle.data(id, 'agent.tool_returned')).toMatchObject([{ ok: true, text: 'saved', source: 'tool' }]);
  expect(job.runs).toHaveLength(1);
});

test('what a process committed, and died before telling Temporal of, is resent', async () => {
  const { id } = await bridle.run(provider.script('One.').input);
  const ref = { tenant: 'default', id };
  const [unstarted, closedUnstarted] = ['A', 'B'].map((suffix) => ({ ...ref, id: id + suffix }));
  const message = (turnId: string, reply: string) =>
    ({
      type: 'agent.message_received',
      data: { turnId, actor: 'operator', text: provider.script(reply).input },
    }) as const;

  await bridle.restart({
    async whileDown({ journal }, database) {
      const identity = await journal.withSession(ref, 0, async (session, append) => {
        await append(FROM_API, message('turn_2', 'Two.'));
        return session.identity;
      });
      await journal.create(unstarted, identity, [message('turn_1', 'New.')]);
      await journal.create(closedUnstarted, identity, []);
      await journal.withSession(closedUnstarted, 0, (_, append) =>
        append(FROM_API, { type: 'agent.session.close_requested', data: { actor: 'operator', reason: 'requested' } }),
      );
      // Notices may arrive in any order. Here the close comes before the start.
      await database.query('update bridle.outbox set due_at = now() where session_id <> $1 or seq > 2', [
        closedUnstarted.id,
      ]);
    },
  });

  expect((await bridle.reaches(id, 'idle')).reply?.text).toBe('Two.');
  expect((await bridle.reaches(unstarted.id, 'idle')).reply?.text).toBe('New.');
  expect(await historiesOf(bridle.temporal, closedUnstarted.id)).toHaveLength(1);
});

test('a change of config never loosens what waits, and is adopted at the next turn', async () => {
  const [waiting, rejected, tightened] = [stub(), stub(), stub()];
  const open = provider.script(propose('pay', waiting.args), call('look', tightened.args), 'Done.');
  const pending = await bridle.run(open.input);
  const other = await bridle.run(provider.script(propose('pay', rejected.args), 'Rejected.').input);
  const { id: proposalId, digest } = await bridle.proposal(other.id);
  await bridle.reviewer.proposals.decide(proposalId, { decision: 'reject', digest });
  await bridle.reaches(other.id, 'idle');

  const tools = [
    stubTool('look', { tier: 'irreversible' }),
    stubTool('pay', { tier: 'irreversible', autoApprove: 'true' }),
  ];
  await bridle.restart({ config: { models, tools, instructions: 'New rules.' } });
  expect((await bridle.auditor.sessions.get(pending.id)).status).toBe('awaiting_approval');
  await bridle.approve(pending.id);
  await bridle.reaches(pending.id, 'idle');
  expect(open.saw('system')[0]).not.toContain('New rules.');
  expect([open.results()[1], tightened.runs]).toEqual([expect.stringContaining('now has an effect'), []]);

  const again = provider.script(propose('pay', rejected.args));
  await bridle.say(other.id, again.input);
  expect(again.saw('system')[0]).toContain('New rules.');
  expect([(await bridle.proposal(other.id)).held?.reason, rejected.runs]).toEqual(['repeat', []]);
  await bridle.restart({ config });
});
