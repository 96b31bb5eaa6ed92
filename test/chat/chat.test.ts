import { readFile } from 'node:fs/promises';
import { validateUIMessages } from 'ai';
import { describe, expect, test } from 'vitest';
import { call, propose } from '../support/scripts.ts';
import { latch, until } from '../support/waiting.ts';
import { textsOf, useDesk } from './desk.ts';
import { openChat } from './guide/open-chat.ts';

const { provider, bridle, staff, customer } = await useDesk();
const look = call('get_order', { orderId: 'A1' });
const OSLO = { zone: 'Europe/Oslo' };
const sessionOf = (page): string => page.part('data-session').data.sessionId;

describe('staff', () => {
  test('get text as it is written, tool parts and sources, and a reload resumes the turn', async () => {
    const held = latch();
    const { input } = provider.script(
      { text: 'Let me look.', calls: [look, call('get_order', { orderId: 'none' })] },
      { text: ['It has ', 'shipped [e2].'], holdAfterText: held.opened },
    );
    const page = await staff({ id: 'any/string ü' });
    const sent = page.chat.sendMessage({ text: input });
    await until(() => page.part('text').text === 'It has shipped [e2].');
    expect(page.part('text').state).toBe('streaming');
    expect(page.part('data-session').data).toMatchObject({ status: 'working', phase: 'act' });

    const reloaded = await page.reload();
    const resumed = reloaded.chat.resumeStream();
    await until(() => reloaded.part('text').state === 'streaming');
    held.open();
    await Promise.all([sent, resumed]);

    for (const messages of [page.chat.messages, reloaded.chat.messages, await page.restore()]) {
      await validateUIMessages({ messages });
      expect(textsOf(messages)).toEqual([input, 'Let me look.', 'It has shipped [e2].']);
      expect(messages[1].parts.filter(({ type }) => /^(tool|source)/.test(type))).toMatchObject([
        { type: 'tool-get_order', input: { orderId: 'A1' }, output: { status: 'shipped' } },
        { state: 'output-error', errorText: expect.stringContaining('No such order') },
        { type: 'source-document', sourceId: 'e2', title: 'get_order' },
      ]);
    }
    expect([page.toolCalls, page.posted.length, reloaded.posted]).toEqual([[], 1, []]);
    const headers = { authorization: `Bearer ${bridle.keys.operator}` };
    const url = `${bridle.url}/v1/chat/${encodeURIComponent(page.chat.id)}/stream`;
    expect((await fetch(url, { headers })).status).toBe(204);
  });

  test('a draft that fails its checks is withdrawn, and is not restored', async () => {
    const held = latch();
    const wrong = 'It was delivered [e9].';
    const { input } = provider.script(look, { text: wrong, holdAfterText: held.opened }, 'It has shipped [e2].');
    const page = await staff();
    const sent = page.chat.sendMessage({ text: input });
    await until(() => page.part('text').text === wrong);
    held.open();
    await sent;
    expect(page.chat.lastMessage.parts.filter(({ type }) => type === 'text')).toMatchObject([
      { text: expect.stringContaining('withdrawn'), state: 'done', providerMetadata: { bridle: { withdrawn: true } } },
      { text: 'It has shipped [e2].', providerMetadata: { bridle: { verified: true } } },
    ]);
    expect(JSON.stringify(await page.restore())).not.toContain('delivered');
  });

  test('an approval is a waiting state, and a later request fetches the outcome', async () => {
    const { input } = provider.script(propose('refund', { orderId: 'A1' }), 'Done.');
    const page = await staff();
    await page.chat.sendMessage({ text: input });
    expect(page.part('tool-refund')).toMatchObject({ state: 'input-available', providerExecuted: true });
    expect(page.part('data-session').data).toMatchObject({ status: 'waiting', approvals: [{ tool: 'refund' }] });
    await bridle.approve(sessionOf(page));
    await page.chat.sendMessage();
    expect(page.part('tool-refund')).toMatchObject({ state: 'output-available', output: 'Refunded' });
    expect(textsOf(page.chat.messages)).toEqual([input, 'Done.']);
  });

  test('are asked for credentials, and give them in the body', async () => {
    const { input } = provider.script(call('calendar'), 'Done.');
    const page = await staff();
    await page.chat.sendMessage({ text: input });
    expect(page.part('data-credentials').data).toEqual({ names: ['calendar'] });
    await page.chat.sendMessage(undefined, { body: { credentials: { calendar: 'tok-12345' } } });
    expect(page.part('data-credentials').data).toEqual({ names: [] });
    await page.says('Done.');
    expect(await page.traffic()).not.toContain('tok-12345');
  });

  test('each subject has a chat of their own, and a result can be sent back whatever it holds', async () => {
    const { input } = provider.script(call('get_order', { orderId: 'long' }), 'Done.', 'Again.');
    const body = { subject: { id: 'ann' }, metadata: { page: 'orders' }, context: { tab: 1 } };
    const ann = await staff({ id: 'main', query: '?subject=ann', body });
    await ann.chat.sendMessage({ text: input });
    await ann.chat.sendMessage({ text: input });
    expect(textsOf(await ann.restore())).toEqual([input, 'Done.', input, 'Again.']);
    expect(await bridle.operator.sessions.get(sessionOf(ann))).toMatchObject({ metadata: body.metadata });
    expect((await bridle.data(sessionOf(ann), 'agent.message_received'))[0].context).toEqual(body.context);
    for (const query of ['', '?subject=bob']) expect((await staff({ id: 'main', query })).chat.messages).toEqual([]);
  });
});

describe.each([
  ['staff', () => staff()],
  ['a customer', () => customer()],
])('for %s', (_, open) => {
  test('a client tool waits through a reload, and its result is taken once', async () => {
    const script = provider.script([look, call('get_time_zone')], 'Done.');
    const first = await open();
    await first.chat.sendMessage({ text: script.input });
    const page = await first.reload();
    expect(page.part('tool-get_time_zone').state).toBe('input-available');
    await page.chat.resumeStream();
    expect(page.toolCalls).toMatchObject([{ toolName: 'get_time_zone', toolCallId: first.toolCalls[0].toolCallId }]);

    const { toolName: tool, toolCallId } = page.toolCalls[0];
    await page.chat.addToolOutput({ tool, toolCallId, output: { zone: 7 } });
    await until(() => page.chat.error?.message.includes('invalid_request'));
    await page.chat.addToolOutput({ tool, toolCallId, output: OSLO });
    await page.says('Done.');
    expect(await page.resend()).toContain('Done.');
    expect([page.chat.messages.length, page.posted.length, page.toolCalls.length]).toEqual([2, 2, 1]);
    expect([script.requests.length, script.results()[1]]).toEqual([2, expect.stringContaining('Europe/Oslo')]);
  });

  test('a new message stops a turn that waits for the client', async () => {
    const [asks, next] = [provider.script(call('get_time_zone')), provider.script('Hello.')];
    const page = await open();
    await page.chat.sendMessage({ text: asks.input });
    await page.chat.sendMessage({ text: next.input });
    expect(textsOf(page.chat.messages)).toEqual([asks.input, next.input, 'Hello.']);
    expect((await page.restore())[1].parts).toMatchObject([{ state: 'output-error' }]);
  });

  test('a client tool that must be confirmed runs only after a yes', async () => {
    const step = ({ entries }) => (entries.some(({ text }) => text.includes('Oslo')) ? 'Done.' : 'Please confirm.');
    const { input } = provider.script(propose('share_zone', {}), step, step);
    const page = await open();
    await page.chat.sendMessage({ text: input });
    expect(page.toolCalls).toEqual([]);
    await page.chat.addToolApprovalResponse({ id: page.part('tool-share_zone').approval.id, approved: true });
    const { toolName: tool, toolCallId } = await until(() => page.toolCalls[0]);
    await page.chat.addToolOutput({ tool, toolCallId, output: OSLO });
    await page.says('Done.');
    expect(page.posted).toHaveLength(3);
  });

  test('edits and regenerations fork once, and only the new branch is restored', async () => {
    const [one, two, three] = [provider.script('One.'), provider.script('Two.'), provider.script('Three.')];
    const edited = provider.script('Edited.', 'Second.', 'Third.');
    const page = await open();
    for (const { input } of [one, two, three]) await page.chat.sendMessage({ text: input });
    const original = page.posted[1];
    const shows = async (reply: string) => {
      const expected = [one.input, 'One.', edited.input, reply];
      expect([textsOf(page.chat.messages), textsOf(await page.restore())]).toEqual([expected, expected]);
    };

    await page.chat.sendMessage({ text: edited.input, messageId: page.chat.messages[2].id });
    await Promise.all([page.resend(), page.resend(original)]);
    await shows('Edited.');
    expect(edited.saw('user').join()).not.toContain(two.input);
    await page.chat.regenerate({ messageId: page.chat.lastMessage.id });
    await page.resend();
    await shows('Second.');
    await page.chat.regenerate();
    await shows('Third.');

    const reloaded = await page.reload();
    const anew = provider.script('Anew.');
    await reloaded.chat.sendMessage({ text: anew.input, messageId: reloaded.chat.messages[0].id });
    expect(textsOf(await page.restore())).toEqual([anew.input, 'Anew.']);
    expect(edited.requests).toHaveLength(3);
  });
});

test('a regeneration that is sent again while it runs makes one fork', async () => {
  const held = latch();
  const script = provider.script('One.', { text: 'Two.', holdAfterText: held.opened });
  const page = await staff();
  await page.chat.sendMessage({ text: script.input });
  const first = page.chat.regenerate();
  await until(() => page.posted.length === 2);
  const again = page.resend();
  await until(() => page.part('text')?.text === 'Two.');
  held.open();
  await first;
  expect([await again, script.requests.length]).toEqual([expect.stringContaining('Two.'), 2]);
});

describe('a customer', () => {
  test('sees no draft, server tool or evidence', async () => {
    const { input } = provider.script({ text: 'Let me look.', calls: [look] }, 'It sank [e9].', 'It has shipped [e2].');
    const page = await customer();
    await page.chat.sendMessage({ text: input });
    expect(textsOf(page.chat.messages)).toEqual([input, 'It has shipped.']);
    expect((await page.traffic()) + JSON.stringify(await page.restore())).not.toMatch(
      /Let me|sank|get_order|A1|internal|\[e2|sessionId/,
    );
  });

  test.each([
    [true, 'output-available', 'executed'],
    [false, 'output-denied', 'rejected'],
  ])('answers a confirmation with %s', async (approved, state, status) => {
    const { input } = provider.script(propose('cancel', { orderId: 'A1' }), 'Please confirm.', 'Thank you.');
    const page = await customer();
    await page.chat.sendMessage({ text: input });
    const asked = page.part('tool-cancel');
    expect(asked).toMatchObject({ state: 'approval-requested', title: 'Cancel your order', input: { orderId: 'A1' } });
    await page.chat.addToolApprovalResponse({ id: asked.approval.id, approved });
    await page.says('Thank you.');
    await page.resend();
    expect(textsOf(page.chat.messages)).toEqual([input, 'Please confirm.', 'Thank you.']);
    expect([page.part('tool-cancel').state, page.posted.length, page.toolCalls]).toEqual([state, 2, []]);
    expect((await bridle.operator.proposals.list({ sessionId: page.id })).items).toMatchObject([{ status }]);
    expect(await page.traffic()).not.toContain('internal');
    await validateUIMessages({ messages: await page.restore() });
  });

  test('confirms in an earlier message, after a reload', async () => {
    const cancel = provider.script(propose('cancel', { orderId: 'A1' }), 'Please confirm.');
    const next = provider.script('Hello.', 'Thank you.');
    const first = await customer();
    for (const { input } of [cancel, next]) await first.chat.sendMessage({ text: input });
    const { chat } = await first.reload();
    await chat.resumeStream();
    const cancels = () => chat.messages.flatMap(({ parts }) => parts.filter(({ type }) => type === 'tool-cancel'));
    await chat.addToolApprovalResponse({ id: cancels()[0].approval.id, approved: true });
    await chat.sendMessage();
    expect(cancels()).toMatchObject([{ state: 'output-available' }]);
    expect(textsOf(chat.messages).filter((text) => text === 'Thank you.')).toHaveLength(1);
  });

  test('gets the outcome of a review with their next message', async () => {
    const refund = provider.script(propose('refund', { orderId: 'A1' }), 'Please wait.', 'Thank you.');
    const next = provider.script('Hello.');
    const page = await customer();
    await page.chat.sendMessage({ text: refund.input });
    await bridle.approve(page.id);
    await until(async () => (await bridle.data(page.id, 'agent.turn.completed')).length === 2);
    await page.chat.sendMessage({ text: next.input });
    expect(textsOf(page.chat.messages).slice(1)).toEqual(['Please wait.', next.input, 'Thank you.', 'Hello.']);
  });

  test("cannot edit the backend's message", async () => {
    const page = await customer(provider.script('Hello.').input);
    await page.chat.sendMessage({ text: 'Mine now', messageId: page.chat.messages[0].id });
    expect(page.chat.error.message).toContain('invalid_request');
  });
});

test("the guide's example runs", async () => {
  const [guide, example] = await Promise.all(
    ['docs/guides/chat.md', 'test/chat/guide/open-chat.ts'].map((path) => readFile(path, 'utf8')),
  );
  const { input } = provider.script(call('get_time_zone'), 'Good morning.');
  const open = () => openChat(`${bridle.url}/v1/chat`, bridle.keys.operator, 'guide');
  await (await open()).sendMessage({ text: input });
  expect(textsOf((await open()).messages)).toEqual([input, 'Good morning.']);
  expect(guide).toContain(example);
});
