import { expect, test } from 'vitest';
import { TransportError } from '../../index.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, type Step, useProvider } from '../support/scripts.ts';
import { stub, stubTool, throws } from '../support/stubs.ts';
import { latch, until } from '../support/waiting.ts';

const provider = await useProvider();
const fetch = provider.model('anthropic');
const tools = [
  stubTool('look', { tier: 'read' }),
  stubTool('pay', { tier: 'irreversible' }),
  stubTool('move', { tier: 'irreversible', confirm: true, review: { quorum: 2 } }),
  stubTool('lapse', { tier: 'irreversible', review: { expiresAfter: '50ms' } }),
  stubTool('hurry', { tier: 'irreversible', autoApprove: 'true', timeout: '50ms' }),
  stubTool('wire', { tier: 'irreversible', autoApprove: 'true' }),
];
const bridle = await useHarness({
  models: { fetch, eval: provider.model('openai', { model: 'cheap' }) },
  tools,
  learn: false,
  agents: { small: { tools, learn: false, models: { fetch: provider.model('anthropic', { contextWindow: 8000 }) } } },
});

/** The model says the same in the replay, unless `again` is given. */
const twice = (steps: Step[], again = steps) => provider.script(...steps, ...again);
const replay = (id: string) => bridle.auditor.sessions.replay(id, 'tool_replay');

async function decide(sessionId: string, decision: object) {
  const { id, digest } = await bridle.proposal(sessionId);
  await bridle.reviewer.proposals.decide(id, { digest, decision: 'approve', ...decision });
  await bridle.reaches(sessionId, 'idle');
}

test('parallel calls, an edited approval, a rejection and a close replay with a live model and no tool', async () => {
  const [crates, boxes] = [stub({ run: () => '3 crates' }), stub({ run: throws(new Error('No such box')) })];
  const [reads, paying] = [
    [call('look', crates.args), call('look', boxes.args)],
    propose('pay', { ...crates.args, cents: 500 }),
  ];
  const first = twice([reads, paying, 'Paid [e4].'], [reads.toReversed(), paying, 'Paid [e4].']);
  const second = twice([propose('pay', boxes.args), 'It was declined.']);
  const id = await bridle.begin(first.input);
  await decide(id, { args: { ...crates.args, cents: 400 } });
  await bridle.say(id, second.input);
  await decide(id, { decision: 'reject', reason: 'Not ours' });
  await bridle.operator.sessions.close(id);
  const [events, sent] = [await bridle.events(id), second.results()];

  const run = await replay(id);
  expect(run).toMatchObject({
    verdict: 'identical',
    diff: [],
    live: { models: [expect.stringContaining('anthropic/')] },
  });
  expect([first.requests.length, second.requests.length, crates.runs.length, boxes.runs.length]).toEqual([6, 4, 2, 1]);
  expect(second.results().slice(2)).toEqual(sent.slice(2));
  expect(await bridle.events(id)).toEqual(events);
  const { items } = await bridle.auditor.replays.events(run.id, { limit: 1000 });
  expect(items.map(({ seq }) => seq)).toEqual(events.map(({ seq }) => seq));
  expect(items.find(({ type }) => type === 'openclaw.action_approved').signature).toMatch(/^sandbox\./);
  expect((await bridle.reviewer.proposals.list({ sessionId: id })).items).toHaveLength(2);
});

test('a call with no recorded result is a divergence, and is never made', async () => {
  const [asked, other] = [stub(), stub()];
  const script = twice([call('look', asked.args), 'Fine [e2].'], [call('look', other.args)]);
  const { id } = await bridle.run(script.input);

  const run = await replay(id);
  expect(run).toMatchObject({
    verdict: 'diverged',
    cause: null,
    diff: [{ detail: expect.stringContaining('no recorded result') }],
  });
  expect(run.diff[0].paths).toContainEqual({ path: 'args.id', recorded: asked.args.id, replayed: other.args.id });
  expect(other.runs).toEqual([]);
  expect(await bridle.auditor.gradeboard.get()).toMatchObject({
    passed: false,
    failures: ['Sessions whose tool_replay diverged: 1'],
  });
});

test('an approval does not carry over to other arguments, and another model explains that', async () => {
  const job = stub();
  const pay = (cents: number) => propose('pay', { ...job.args, cents });
  const script = twice([pay(500), 'Paid [e2].'], [pay(501)]);
  const id = await bridle.begin(script.input);
  await decide(id, {});

  const run = await bridle.auditor.sessions.replayWith(id, 'openai/cheap');
  expect(run).toMatchObject({
    verdict: 'divergence_explained',
    cause: 'model',
    diff: [{ paths: [{ path: 'args.cents' }, { path: 'status' }] }],
  });
  const { items } = await bridle.auditor.replays.events(run.id, { limit: 1000 });
  expect(items.map(({ type }) => type)).not.toContain('openclaw.action_approved');
  expect([script.requests.at(-1).model, job.runs.length]).toEqual(['cheap', 1]);
  await expect(bridle.auditor.sessions.replayWith(id, 'openai/any')).rejects.toThrow(/"openai\/any" is not configured/);
});

test('other words are put down to the model, and another figure is not', async () => {
  const look = call('look', stub({ run: () => '30 crates and 40 boxes' }).args);
  const script = provider.script(
    ...['We have 30 [e2].', 'There are 30 [e2].', 'We have 40 [e2].'].flatMap((reply) => [look, reply]),
  );
  const { id } = await bridle.run(script.input);
  expect(await replay(id)).toMatchObject({ verdict: 'divergence_explained', cause: 'model' });
  expect(await replay(id)).toMatchObject({
    verdict: 'diverged',
    diff: [{ detail: 'Only one of the replies says 40' }],
  });
});

test('dead letters are reached and resolved again, and a provider that is down gives no verdict', async () => {
  const [down, lost] = [
    stub({ run: throws(new TransportError('down')) }),
    stub({ run: throws(new TransportError('lost')) }),
  ];
  const steps = [call('look', down.args), propose('wire', lost.args), 'Sent [e3].'];
  const script = provider.script(...steps, ...steps, { status: 401 });
  const id = await bridle.begin(script.input);
  for (const resolution of [{ action: 'retry' }, { action: 'skip' }, { action: 'supply', result: 'sent' }] as const) {
    await bridle.reviewer.deadLetters.resolve((await bridle.deadLetter(id)).id, resolution);
  }
  await bridle.reaches(id, 'idle');
  const sent = script.results();

  expect(await replay(id)).toMatchObject({ verdict: 'identical' });
  expect([script.results(), down.runs.length, lost.runs.length]).toEqual([sent, 6, 1]);
  await expect(replay(id)).rejects.toMatchObject({
    status: 503,
    message: expect.stringContaining('No model answered'),
  });
});

test('an outcome that came after its dead letter settles it again', async () => {
  const finish = latch<string>();
  const job = stub({ run: () => finish.opened });
  const script = twice([propose('hurry', job.args), 'Sent [e2].']);
  const id = await bridle.begin(script.input);
  await bridle.deadLetter(id);
  finish.open('sent late');
  await bridle.reaches(id, 'idle');

  expect(await replay(id)).toMatchObject({ verdict: 'identical', diff: [] });
  expect([script.results(), script.requests.length, job.runs.length]).toEqual([['[e2] sent late'], 4, 1]);
});

test('a turn that was stopped, and a person who took over, are there in the replay too', async () => {
  const slow = stub({ run: () => new Promise(() => {}) });
  const [stopped, later] = [twice([call('look', slow.args)]), twice(['Hello.'])];
  const id = await bridle.begin(stopped.input);
  await until(() => slow.runs.length > 0);
  const { sessions } = bridle.operator;
  await sessions.stop(id);
  await sessions.takeOver(id);
  await sessions.reply(id, { text: 'I have looked into it.' });
  await sessions.handBack(id);
  await bridle.say(id, later.input);
  const told = later.saw('user');

  expect(await replay(id)).toMatchObject({ verdict: 'identical', diff: [] });
  expect([later.saw('user'), later.requests.length, slow.runs.length]).toEqual([told, 2, 1]);
});

test('a confirmation, a quorum and an expiry in the background start the same turns', async () => {
  const job = stub();
  const script = twice([propose('move', job.args), 'Thanks.', propose('lapse', job.args), 'Thanks.', 'Sorry.']);
  const { id } = await bridle.run(script.input, { audience: 'customer', subject: { id: 'ann' } });
  const [{ id: proposalId, digest }] = (await bridle.operator.proposals.list({ sessionId: id })).items;
  await bridle.operator.proposals.confirm(proposalId, { decision: 'confirm', digest });
  await bridle.approve(id);
  await bridle.admin.proposals.decide(proposalId, { decision: 'approve', digest });
  await until(async () => (await bridle.data(id, 'agent.turn.completed')).length === 3);

  expect(await replay(id)).toMatchObject({ verdict: 'identical', diff: [] });
  expect([script.requests.length, job.runs.length]).toEqual([10, 1]);
});

test('a long session is compacted again', async () => {
  const looks = Array.from({ length: 4 }, () => call('look', stub({ run: () => 'crate '.repeat(1500) }).args));
  let next = 0;
  const step = ({ tools }) =>
    tools.length === 0 ? `Crates were seen, for ${script.input}.` : [...looks, 'Done.'][next++ % 5];
  const script = provider.script(...Array(30).fill(step));
  const { id } = await bridle.run(script.input, { agent: 'small' });

  const run = await replay(id);
  const { items } = await bridle.auditor.replays.events(run.id, { limit: 1000 });
  expect(items.map(({ type }) => type)).toContain('agent.context_compacted');
  expect(run).toMatchObject({ verdict: 'identical', diff: [] });
});
