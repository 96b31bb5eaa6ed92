import { beforeEach, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { verifyBundle } from '../../audit/verify.ts';
import { delegateTool, TransportError, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { ownHarness, useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { latch, until } from '../support/waiting.ts';

const provider = await useProvider();
const order = { description: 'A tool', input: z.object({ id: z.string() }) };
const write = { ...order, tier: 'write', readBack: () => true };
const look = vi.fn(({ id }) => ({ id, buyer: 'Quillon', age: 41, cents: 1500 }));
const note = vi.fn(({ id }) => `Noted on ${id}`);
const mail = vi.fn(() => 'Mailed');
const config = {
  instructions: 'You handle orders.',
  models: { fetch: provider.model('anthropic'), eval: provider.model('gemini'), judge: scriptedModel([]) },
  tools: [
    delegateTool(),
    tool({ ...order, name: 'look', tier: 'read', private: { buyer: 'BUYER', age: 'AGE' }, run: look }),
    tool({ ...write, name: 'note', run: note }),
    tool({ ...write, name: 'lost', run: () => Promise.reject(new TransportError('The line is down')) }),
    tool({ ...write, name: 'coupon', policy: [{ rule: 'size(calls.coupon) == 0', reason: 'One each.' }], run: note }),
    tool({ ...order, name: 'mail', tier: 'irreversible', autoApprove: 'true', run: mail }),
    tool({ ...order, name: 'refund', tier: 'irreversible', requires: [{ tool: 'look', same: ['id'] }], run: mail }),
    tool({
      ...order,
      name: 'mine',
      tier: 'read',
      credentials: ['repo'],
      run: (_, { credentials }) => credentials.repo.length,
    }),
  ],
};
const bridle = await useHarness(config);
const fork = (id, asked, request) => bridle.operator.sessions.fork(id, { wait: true, ...asked }, request);
const on = (name, id) => call(name, { id });
beforeEach(() => vi.clearAllMocks());

test('an edit keeps the earlier turns, their evidence and their masks, and leaves the source as it was', async () => {
  const first = provider.script(on('look', 'A1'), 'BUYER_001, aged AGE_001, paid 1500 cents [e2].');
  const [second, edited] = [provider.script('Goodbye.'), provider.script('It was 1500 cents [e2].')];
  const { id } = await bridle.run(first.input);
  const { turnId } = await bridle.say(id, second.input);
  const { seq } = await bridle.operator.sessions.get(id);

  const forked = await fork(id, { turnId, input: edited.input });
  expect(forked).toMatchObject({ forkOf: { sessionId: id }, reply: { verified: true, evidence: [{ tool: 'look' }] } });
  expect(edited.requests[0].entries.slice(0, -1)).toEqual(second.requests[0].entries.slice(0, -1));
  expect(edited.requests[0].text).not.toMatch(new RegExp(`Quillon|aged 41|${second.input}`));
  expect(await bridle.operator.sessions.get(id)).toMatchObject({ seq, status: 'idle' });
  const { items } = await bridle.operator.sessions.messages(forked.id);
  expect(items.map(({ role, from }) => from ?? role)).toEqual(['user', 'assistant', 'user', 'assistant']);

  await bridle.operator.sessions.close(forked.id);
  await bridle.reaches(forked.id, 'closed');
  const bundle = await bridle.auditor.sessions.export(forked.id);
  expect((await verifyBundle(bundle)).checks.filter(({ status }) => status === 'failed')).toEqual([]);
});

test('a turn is taken again with another model and other instructions, and its effect is answered from the record', async () => {
  const script = provider.script(on('note', 'B1'), 'Noted.', on('note', 'B1'), 'I have added the note [e2].');
  const { id, turn } = await bridle.run(script.input);
  const { reply } = await fork(id, { turnId: turn.turnId, model: 'eval', instructions: 'You are terse.' });
  expect(note).toHaveBeenCalledTimes(1);
  expect(reply).toMatchObject({ verified: true, effects: [{ tool: 'note', recalled: true }] });
  expect(script.requests[2]).toMatchObject({
    api: 'gemini',
    text: expect.stringMatching(/^(?!.*You handle).*You are terse/),
  });
  expect(script.saw('user').join()).toContain('- note with {"id":"B1"}: done.');
  expect(script.results().join()).toMatch(/Noted on B1.*not done again/s);
});

test('a fork at any event of a turn goes on with it, and repeats neither a told read nor an effect', async () => {
  const act = ({ entries }) =>
    [on('look', 'C1'), on('note', 'C1'), 'It was 1500 cents.'][entries.filter(({ kind }) => kind === 'result').length];
  const script = provider.script(...Array(200).fill(act));
  const { id, seq: last } = await bridle.run(script.input);
  const events = await bridle.events(id);
  const [lookedAt, repliedAt] = ['agent.tool_returned', 'agent.replied'].map(
    (wanted) => events.find(({ type }) => type === wanted).seq,
  );
  const startedAt = events.find(({ type }) => type === 'agent.turn.started').seq;
  for (let seq = 1; seq <= last; seq++) {
    look.mockClear();
    const { reply } = await fork(id, { seq });
    const isOpen = seq >= startedAt && seq < repliedAt;
    expect([reply?.verified, look.mock.calls.length], `seq ${seq}`).toEqual(
      isOpen ? [true, seq < lookedAt ? 1 : 0] : [undefined, 0],
    );
    if (isOpen) expect(script.requests.at(-1).text.split(script.input)).toHaveLength(2);
  }
  expect(note).toHaveBeenCalledTimes(1);
});

test("a fork knows what its siblings, its source's children and an older branch did", async () => {
  const ofChild = provider.script(on('note', 'D1'), 'Noted.');
  const script = provider.script(call('delegate', { task: ofChild.input }), 'Done.');
  const { id, turn } = await bridle.run(script.input);
  const again = (from, ...calls) => fork(from, { turnId: turn.turnId, input: provider.script(calls, 'Done.').input });
  await again(id, on('note', 'D2'));
  const second = await again(id, on('note', 'D1'), on('note', 'D2'), on('note', 'D3'));
  const third = await again(second.id, on('note', 'D3'), on('note', 'D1'));
  expect(note.mock.calls.map(([args]) => args.id)).toEqual(['D1', 'D2', 'D3']);

  await bridle.say(third.id, provider.script([on('note', 'D1'), on('note', 'D2')], 'Done.').input);
  expect(note.mock.calls.slice(3).map(([args]) => args.id)).toEqual(['D1']);
});

test('no rule approves what may be the same effect in other words, and limits on a session hold in its fork', async () => {
  const { id, turn } = await bridle.run(
    provider.script([propose('mail', { id: 'E1' }), on('coupon', 'E1')], 'Done.').input,
  );
  const script = provider.script(on('coupon', 'E2'), propose('mail', { id: 'e-1' }, ['e3']));
  const forked = await fork(id, { turnId: turn.turnId, input: script.input });
  expect(script.results()).toEqual(['Refused (policy_denied): One each.']);
  expect((await bridle.proposal(forked.id)).held).toMatchObject({
    reason: 'repeat',
    detail: expect.stringContaining(id),
  });
  expect(mail).toHaveBeenCalledTimes(1);
});

test('an effect of an earlier turn, which the fork shows, does not hold a different one', async () => {
  const { id } = await bridle.run(provider.script(propose('mail', { id: 'K1' }), 'Done.').input);
  const { status } = await fork(id, { input: provider.script(propose('mail', { id: 'K2' }), 'Done.').input });
  expect([status, mail.mock.calls.length]).toEqual(['idle', 2]);
});

test('an effect whose outcome is unknown is refused, and its session cannot be replaced', async () => {
  const script = provider.script(on('lost', 'F1'), on('lost', 'F1'), 'A person must check.');
  const { id, turn } = await bridle.run(script.input);
  await expect(fork(id, { turnId: turn.turnId, replace: true })).rejects.toMatchObject({ code: 'not_ready' });
  await fork(id, { turnId: turn.turnId });
  expect(script.results()).toEqual([expect.stringMatching(new RegExp(`^Refused \\(in_doubt\\).*${id}`))]);
});

test('a fork that replaces a session withdraws its proposal, takes its messages and credentials, and is made once', async () => {
  const script = provider.script(on('look', 'G1'), propose('refund', { id: 'G1' }));
  const { id, turn } = await bridle.run(script.input, { credentials: { repo: 'tok-12345' } });
  const edited = provider.script(on('mine', 'G2'), 'Done.');
  const asked = [id, { turnId: turn.turnId, input: edited.input, replace: true }, { idempotencyKey: 'edit' }];
  const forked = await fork(...asked);
  expect((await fork(...asked)).id).toBe(forked.id);
  expect(edited.results()).toEqual([expect.stringMatching(/ 9$/)]);
  expect(await bridle.reaches(id, 'closed')).toMatchObject({ closeReason: 'replaced', pendingProposals: [] });
  expect((await bridle.say(id, provider.script('Hello.').input)).sessionId).toBe(forked.id);
});

test('a replacement waits for an effect that is running, and then knows of it', async () => {
  const { opened, open } = latch();
  note.mockImplementationOnce(() => opened);
  const script = provider.script(on('note', 'H1'), on('note', 'H1'), 'Done.');
  const { id, turn } = await bridle.operator.sessions.create({ input: script.input });
  await until(() => note.mock.calls.length > 0);
  const forking = fork(id, { turnId: turn.turnId, replace: true });
  await until(async () => (await bridle.types(id)).includes('agent.session.stop_requested'));
  open('Noted at last');
  await forking;
  expect([note.mock.calls.length, script.results()[0]]).toEqual([1, expect.stringContaining('Noted at last')]);
});

test('an edit of a turn that a fork went on with goes back to before its message, and keeps the variant', async () => {
  const [script, edited] = [provider.script(on('look', 'K1'), 'Found.', 'Found again.'), provider.script('Hello.')];
  const { id } = await bridle.run(script.input);
  const { seq } = (await bridle.events(id)).find(({ type }) => type === 'agent.tool_returned');
  const resumed = await fork(id, { seq, instructions: 'You are terse.' });
  await fork(resumed.id, { turnId: resumed.turn.turnId, input: edited.input });
  expect(edited.requests[0].text).not.toContain(script.input);
  expect(edited.requests[0].text).toContain('You are terse');
});

test('a fork at the first event of a fork has what that took over', async () => {
  const { id } = await bridle.run(provider.script(on('note', 'L1'), 'Noted.').input);
  await fork((await fork(id, {})).id, { seq: 1, input: provider.script(on('note', 'L1'), 'Noted.').input });
  expect(note).toHaveBeenCalledTimes(1);
});

test('a fork at a turn that waits behind another is given its message', async () => {
  const { id } = await bridle.run(provider.script(on('look', 'M1'), propose('refund', { id: 'M1' })).input);
  const queued = provider.script('Hello.');
  const { turnId } = await bridle.operator.sessions.send(id, { input: queued.input });
  expect((await fork(id, { turnId })).reply.text).toBe('Hello.');
});

test('a fork from before a file was read reads it', async () => {
  const file = await bridle.operator.artifacts.upload(new File(['Crate L-204'], 'a.txt', { type: 'text/plain' }));
  const script = provider.script('Read.', 'Read again.');
  const { id } = await bridle.run(script.input, { attachments: [file] });
  await fork(id, { seq: (await bridle.events(id)).find(({ type }) => type === 'agent.context_primed').seq });
  expect(script.requests[1].text).toContain('L-204');
});

test('an edit keeps what a person said before it, and so does an edit of the edit', async () => {
  const { id } = await bridle.run(provider.script('Hello.').input);
  await bridle.reviewer.sessions.takeOver(id, {});
  await bridle.reviewer.sessions.reply(id, { text: 'The crate is on its way.' });
  await bridle.reviewer.sessions.handBack(id, {});
  let at = await bridle.say(id, provider.script('Hello.').input);
  for (const edited of [provider.script('Hello.'), provider.script('Hello.')]) {
    const { id: sessionId, turn } = await fork(at.sessionId, { turnId: at.turnId, input: edited.input });
    expect(edited.requests[0].text.split('The crate is on its way')).toHaveLength(2);
    at = { sessionId, turnId: turn.turnId };
  }
});

async function proposedInBackground(order) {
  const script = provider.script(on('look', order), propose('refund', { id: order }), 'It waits.', 'It has ended.');
  return (await bridle.run(script.input, { audience: 'customer', subject: { id: order } })).id;
}

test('the model is told that a proposal from before the fork no longer waits', async () => {
  const edited = provider.script('Hello.');
  await fork(await proposedInBackground('N1'), { input: edited.input, replace: true });
  expect(edited.saw('user').join()).toContain('refund with {"id":"N1"} has not been carried out');
});

test('a fork from before an outcome was reported is told of the effect', async () => {
  const id = await proposedInBackground('P1');
  await bridle.approve(id);
  const [{ turnId }] = await until(() => bridle.data(id, 'agent.outcome_received').then((all) => all[0] && all));
  await bridle.reaches(id, 'idle');
  const edited = provider.script('Hello.');
  await fork(id, { turnId, input: edited.input });
  expect(edited.saw('user').join()).toContain('- refund with {"id":"P1"}: done.');
  expect(edited.saw('user').join()).not.toContain('not been carried out');
});

test('a fork knows what a fork of a later session of the conversation did', async () => {
  const brief = await ownHarness({ ...config, idleTimeout: 300 });
  const { id, turn } = await brief.run(provider.script('Hello.').input);
  await brief.reaches(id, 'closed');
  const { sessionId } = await brief.say(id, provider.script('Hello.').input);
  const noting = () => ({ input: provider.script(on('note', 'Q1'), 'Noted.').input, wait: true });
  await brief.operator.sessions.fork(sessionId, noting());
  await brief.operator.sessions.fork(id, { turnId: turn.turnId, ...noting() });
  expect(note).toHaveBeenCalledTimes(1);
});

test('a relative whose text has been erased stands in the way of a fork only if it had an effect', async () => {
  async function afterRedaction(...steps) {
    const { id } = await bridle.run(provider.script(...steps).input);
    const forked = await fork(id, { replace: true });
    await bridle.reaches(id, 'closed');
    const { seq } = (await bridle.events(id)).find(({ type }) => type === 'agent.message_received');
    await bridle.admin.sessions.redact(id, { seqs: [seq] });
    return fork(forked.id, {});
  }
  await afterRedaction(on('look', 'R1'), 'Found.');
  await expect(afterRedaction(on('note', 'R1'), 'Noted.')).rejects.toThrow('could repeat an effect');
});

test('a short private value stays out of what the model is told of an effect', async () => {
  const { id, turn } = await bridle.run(provider.script(on('look', 'S1'), on('note', 'AGE_001'), 'Noted.').input);
  const edited = provider.script('Hello.');
  await fork(id, { turnId: turn.turnId, input: edited.input });
  expect(note.mock.calls[0][0]).toEqual({ id: '41' });
  expect(edited.saw('user').join()).toContain('- note with {"id":"(private)"}: done.');
});

test('a tool replay of a fork starts from what it took over', async () => {
  const { id } = await bridle.run(provider.script(on('look', 'J1'), 'Found [e2].').input);
  const forked = await fork(id, { input: provider.script('It was 1500 cents [e2].', 'It was 1500 cents [e2].').input });
  expect(await bridle.admin.sessions.replay(forked.id, 'tool_replay')).toMatchObject({ verdict: 'identical' });
});

test.each([
  [{ turnId: 'turn_other_1' }, 'there is no turn'],
  [{ seq: 999 }, 'seq: the session has'],
  [{ seq: 1, turnId: 'x' }, 'not both'],
  [{ model: 'openai/other' }, 'is not configured'],
])('%j is refused', async (asked, message) => {
  const { id } = await bridle.operator.sessions.create({});
  await expect(fork(id, asked)).rejects.toThrow(message);
});
