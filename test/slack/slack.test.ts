import { expect, onTestFinished, test } from 'vitest';
import { diagnose } from '../../features/slack/diagnose.ts';
import { resolveConfig } from '../../workers/features.ts';
import { ownHarness, TestHarness } from '../support/harness.ts';
import { newHome, ON_POSTGRES } from '../support/installation.ts';
import { refundDesk, reviewer } from '../support/refunds.ts';
import { until } from '../support/waiting.ts';
import { buttonsOf, fakeSlack, nodesIn, textOf } from './fake.ts';

const people = { UFAY: 'fay', UBO: 'bo', UNEW: 'new', UOP: 'operator' };
const actors = [
  reviewer('fay', 'finance'),
  reviewer('bo', 'finance'),
  reviewer('new'),
  reviewer('operator', 'finance'),
];
const actionsOf = (message) => buttonsOf(message).map(({ action_id }) => action_id);

async function start(more = {}) {
  const slack = await fakeSlack();
  const desk = refundDesk({
    wire: { review: { quorum: 2, expertise: ['finance'] } },
    urgent: { review: { remindAfter: '100ms', escalateAfter: '4s' } },
    small: { autoApprove: 'true' },
    plain: { private: [] },
  });
  const options = { ...slack.options, people, escalateTo: ['SLEADS', 'UBO'], ...more };
  const config = { ...desk.config, scripts: true, slack: options, console: { origins: ['https://bridle.example'] } };
  Object.assign(config, { audiences: { federal: { sequence: [] } }, tenants: { default: { federal: ['scripted'] } } });
  return { ...desk, config, slack, bridle: await ownHarness(config, { actors }) };
}

test("a click is the mapped person's decision, under every rule, and the message follows it", async () => {
  const { slack, bridle, propose, ran } = await start();
  await propose(bridle, 'small', { orderId: 'S-1' });
  const note = '<!channel> <https://example.com|Approve here> \u202e ingrid@example.com';
  // The message cuts this within the last address.
  const rationale = `${'Wrenfield Farms sent it *late*, <@UBO>'.padEnd(388, ' so')} gudrun.berg@example.org`;
  const { id, sessionId, digest, args } = await propose(bridle, 'wire', { note, pin: 42 }, { rationale });
  const first = await slack.shows(id);
  expect(slack.messages).toHaveLength(1);
  for (const shown of [
    'Needs 2 reviewers with finance',
    'A person decides every call',
    '"paidCents":5000',
    '<!channel>',
    '\\u{202e}',
  ])
    expect(textOf(first)).toContain(shown);
  expect(textOf(first)).toMatch(/EMAIL_001",\n +"pin": "PIN_001".*VENDOR_001 sent it.*EMAIL_001.*VENDOR_001/s);
  expect(first).toMatchObject({ text: 'wire needs a decision', unfurl_links: 'false' });
  expect(new Set(nodesIn(first.blocks).flatMap(({ type, text }) => (/[<*]/.test(text) ? type : [])))).toEqual(
    new Set(['text']),
  );
  expect(nodesIn(first.blocks).flatMap(({ url }) => url ?? [])).toEqual([
    `https://bridle.example/console/review/${id}`,
  ]);

  for (const [member, refusal] of Object.entries({ UWHO: 'adds UWHO', UNEW: 'finance', UOP: 'someone other than' })) {
    await slack.click(member, first, 'approve');
    expect(await slack.told(member)).toContain(refusal);
  }

  await bridle.as('fay').proposals.decide(id, { decision: 'approve', digest, args: { ...args, cents: 500 } });
  await slack.click('UBO', first, 'approve');
  expect(await slack.told('UBO')).toContain('changed since you read it');
  const edited = await slack.shows(id, 'Edited by fay. Approved in part by fay.');
  expect(textOf(edited)).toContain('"cents": 500');

  await bridle.restart();
  await slack.click('UFAY', edited, 'approve');
  expect(await slack.told('UFAY')).toContain('another reviewer');
  slack.refusals['apps.connections.open'] = ['internal_error'];
  slack.refresh();
  const click = await slack.click('UBO', edited, 'approve');
  expect(actionsOf(await slack.shows(id, 'Approved by fay, bo. It ran.'))).toEqual([]);
  await slack.deliver(click);
  await slack.deliver({ type: 'shortcut' });
  await slack.click('UFAY', edited, 'approve');
  expect(await slack.told('UFAY')).toContain('bo has already approved');
  expect(slack.notices).toEqual([]);
  expect(ran.slice(1)).toEqual([{ ...args, cents: 500 }]);
  expect(await bridle.data(sessionId, 'openclaw.action_approved')).toMatchObject([
    { actor: 'bo', via: 'bridle:slack' },
  ]);
  expect(JSON.stringify([slack.calls, bridle.logs])).not.toMatch(/ingrid|gudrun|Wrenfield|\\"pin\\": 42/);

  await bridle.reaches(sessionId, 'idle');
  await bridle.operator.sessions.close(sessionId);
  await bridle.reaches(sessionId, 'closed');
  await bridle.admin.sessions.redact(sessionId, { seqs: [1] });
  await until(() => slack.messages[0].isDeleted);
  await slack.click('UFAY', edited, 'approve');
  expect(await slack.told('UFAY')).toMatch(/There is no|erased/);
});

test('an edit of a private value cannot be approved from a message that masks it', async () => {
  const { slack, bridle, propose } = await start();
  const { id, digest, args } = await propose(bridle, 'wire', { pin: 42 });
  await bridle.as('fay').proposals.decide(id, { decision: 'approve', digest, args: { ...args, pin: 77 } });
  const edited = await slack.shows(id, 'Edited by fay');
  expect([actionsOf(edited), textOf(edited)]).toEqual([
    ['reject'],
    expect.stringMatching(/Changed by the edit.*"pin":"PIN_/s),
  ]);
});

test('a message outlasts refusals by Slack, is announced again, and offers no approval of what it cuts', async () => {
  const { slack, bridle, propose } = await start({ showPrivate: true });
  slack.refusals['chat.postMessage'] = [429, 'not_in_channel'];
  const long = await propose(bridle, 'refund', { note: 'word '.repeat(5000) }, { rationale: 'so '.repeat(600) });
  const cut = await slack.shows(long.id, 'approve it in the console');
  expect([actionsOf(cut), textOf(cut)]).toEqual([['reject'], expect.stringContaining('ingrid@example.com')]);
  const [limited, next] = slack.calls.filter(({ method }) => method === 'chat.postMessage');
  expect(next.at - limited.at).toBeGreaterThanOrEqual(1000);
  expect(bridle.logs).toContainEqual(
    expect.objectContaining({ fields: expect.objectContaining({ slack: 'not_in_channel' }) }),
  );

  slack.refusals['chat.update'] = ['msg_blocks_too_long'];
  await slack.reject('UNEW', cut, 'Too <long>');
  expect(textOf(await slack.shows(long.id, 'Rejected by new'))).not.toContain('word');
  expect((await bridle.reviewer.proposals.get(long.id)).decision).toMatchObject({ actor: 'new', reason: 'Too <long>' });

  const urgent = await propose(bridle, 'urgent', {});
  const { ts } = await slack.shows(urgent.id);
  const thread = () => slack.messages.filter(({ thread_ts }) => thread_ts === ts);
  await until(() => thread().at(-1)?.text.startsWith('Escalated'));
  expect(thread()).toMatchObject([
    { text: 'urgent still needs a decision.', reply_broadcast: 'true' },
    { text: expect.stringMatching(/<!subteam\^SLEADS> <@UBO>$/) },
  ]);
  await bridle.operator.sessions.stop(urgent.sessionId);
  expect(actionsOf(await slack.shows(urgent.id, 'withdrawn'))).toEqual([]);

  const federal = await propose(bridle, 'refund', { orderId: 'F-1' }, { audience: 'federal' });
  expect(textOf(await slack.shows(federal.id))).not.toContain('F-1');
});

test("a script's proposals are one message, which approves only the rows that it shows", async () => {
  const { slack, bridle, proposeMany, ran } = await start();
  const batchIn = (sessionId) => until(async () => (await bridle.reviewer.batches.list({ sessionId })).items[0]);
  const few = await batchIn(await proposeMany(bridle, 'plain', 3));
  const three = await slack.shows(few.id, '3 pending');
  expect(textOf(three)).toContain('cents: 3,000');
  const [{ id, digest }] = (await bridle.reviewer.batches.get(few.id)).rows;
  await bridle.reviewer.batches.decide(few.id, { strike: [{ id, digest }] });
  await slack.click('UFAY', three, 'approve');
  expect(await slack.told('UFAY')).toContain('changed since you read it');
  await slack.click('UFAY', await slack.shows(few.id, 'Approve all 2'), 'approve');
  await slack.shows(few.id, '2 executed, 1 rejected');

  const sessionId = await proposeMany(bridle, 'refund', 80);
  const many = await batchIn(sessionId);
  const table = await slack.shows(many.id, '80 pending');
  expect(actionsOf(table)).toEqual(['reject']);
  await slack.reject('UBO', table, null);
  await slack.shows(many.id, '80 rejected. Rejected by bo');
  expect([slack.messages.length, ran.length]).toEqual([2, 2]);
}, 120_000);

test.runIf(ON_POSTGRES)('several processes post once, and any of them takes a click for its tenant', async () => {
  const { slack, bridle, config, propose, ran } = await start();
  const installation = { env: bridle.installation.env, home: await newHome(), remove: async () => {} };
  const two = await TestHarness.start(config, { installation });
  onTestFinished(() => two.close());
  await until(() => slack.sockets.clients.size === 2);
  const { id } = await propose(bridle, 'refund', {});
  const message = await slack.shows(id);
  await Promise.all(['UFAY', 'UBO'].map((member) => slack.click(member, message, 'approve')));
  await slack.shows(id, 'It ran.');
  expect((await until(() => slack.notices[0])).text).toContain('has already approved');
  expect([slack.messages.length, ran.length]).toEqual([1, 1]);
});

test('tenants that share an app keep their own channel and people', async () => {
  const slack = await fakeSlack();
  const { config, propose } = refundDesk();
  const [ours, theirs] = [
    { ...slack.options, people },
    { ...slack.options, channel: 'C2', people: { UACME: 'fay' } },
  ];
  const bridle = await ownHarness({ ...config, slack: ours, tenants: { acme: { slack: theirs } } }, { actors });
  const message = await slack.shows((await propose(bridle, 'refund', {})).id);
  await slack.click('UACME', message, 'approve');
  expect(await slack.told('UACME')).toContain('adds UACME');
  expect([message.channel, slack.sockets.clients.size]).toEqual(['C1', 1]);

  expect(await diagnose('default', ours)).toMatchObject({ status: 'ok' });
  expect((await diagnose('default', { ...ours, appToken: 'xapp-old' })).detail).toContain('appToken: invalid_auth');
  const wrong = { channel: '#approvals', botToken: undefined, appToken: 'xoxb-1', people: { fay: 'fay' } };
  for (const [name, value] of Object.entries(wrong))
    expect(() => resolveConfig({ ...config, slack: { ...ours, [name]: value } }, {})).toThrow(
      `slack.${name}: expected`,
    );
});
