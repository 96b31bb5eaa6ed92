// The cases of telephony.test.ts that are about SMS.
import { expect, test } from 'vitest';
import { call, propose } from '../support/scripts.ts';
import { until } from '../support/waiting.ts';
import { CALLBACK_LINE, HELP, LINE, sessionsOf } from './desk.ts';

export const PARTNER = '+15550100199';

export function textCases({ bridle, provider, telnyx }): void {
  const write = async (from: string, text: string, options?: object) =>
    expect((await telnyx.deliver(telnyx.text(from, LINE, text, options))).status).toBe(200);
  const gets = (phone: string, count: number) =>
    until(() => telnyx.textsTo(phone).length >= count && telnyx.textsTo(phone));
  const sessionOf = async (phone: string) => (await sessionsOf(bridle, `tel:${phone}`)).at(-1);
  const failures = (id: string, count = 1) =>
    until(async () => {
      const failed = await bridle.data(id, 'agent.sms_failed');
      return failed.length >= count && failed.map(({ code }) => code);
    });

  test('a correspondent has one session, gets cited replies once each, and can be erased', async () => {
    const phone = '+15550100101';
    const script = provider.script(call('get_order'), 'Your 14 crates have shipped [e2].');
    const webhook = telnyx.text(phone, LINE, script.input);
    const answers = await Promise.all([1, 2, 3].map(() => telnyx.deliver(webhook)));
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);
    const id = await sessionOf(phone);
    expect(await bridle.data(id, 'agent.message_received')).toMatchObject([{ text: script.input }]);
    expect(await gets(phone, 1)).toEqual(['Your 14 crates have shipped.']);
    expect((await bridle.auditor.sessions.get(id)).subject).toEqual({ id: `tel:${phone}`, phone, verified: false });

    const late = provider.script('You are welcome!');
    await write(phone, late.input, { at: new Date(Date.now() - 60_000) });
    await gets(phone, 2);
    expect(late.saw('user').at(-1)).toContain('Sent before their previous message');

    await bridle.operator.sessions.close(id);
    await telnyx.deliver(webhook);
    expect(await sessionsOf(bridle, `tel:${phone}`)).toEqual([id]);
    await write(phone, 'help');
    expect((await bridle.auditor.sessions.get(await sessionOf(phone))).previousSessionId).toBe(id);
    expect(await gets(phone, 3)).toEqual(['Your 14 crates have shipped.', 'You are welcome!', HELP]);

    await write(phone, 'STOP', { more: { autoresponse_type: 'STOP' } });
    expect((await bridle.admin.subjects.erase({ subjectId: `tel:${phone}` })).sessions).toHaveLength(2);
    await write(phone, 'Anyone there?');
    expect(await bridle.data(await sessionOf(phone), 'agent.sms_received')).toMatchObject([{ ignored: 'opted_out' }]);
  });

  test('a webhook that is altered, unsigned, stale or malformed is refused, and opens no session', async () => {
    const phone = '+15550100102';
    const genuine = telnyx.text(phone, LINE, 'Hello');
    const webhooks = [
      { ...genuine, body: genuine.body.replace('Hello', 'Hallo') },
      { ...genuine, headers: {} },
      { ...genuine, headers: { ...genuine.headers, 'telnyx-timestamp': '1' } },
      ...[-301_500, 301_500].map((offset) => telnyx.text(phone, LINE, 'Hello', { signedAt: Date.now() + offset })),
      telnyx.signed('message.received', { text: 'Hello' }),
      telnyx.signed('message.finalized', {}),
    ];
    const answers = await Promise.all(webhooks.map(telnyx.deliver));
    expect(answers.map(({ status }) => status)).toEqual([401, 401, 401, 401, 401, 400, 200]);
    expect(await sessionOf(phone)).toBeUndefined();
  });

  test("an unverified reply gives way to the fallback, and a person's reply goes out", async () => {
    const phone = '+15550100103';
    await write(phone, provider.script(...Array(3).fill('You owe 999 dollars [e1].')).input);
    const [fallback] = await gets(phone, 1);
    const id = await sessionOf(phone);
    expect(await bridle.data(id, 'agent.fallback_sent')).toMatchObject([{ text: fallback }]);
    await bridle.reviewer.sessions.takeOver(id);
    await bridle.reviewer.sessions.reply(id, { text: 'word '.repeat(200) });
    const [, ...parts] = await gets(phone, 3);
    expect(parts.join(' ')).toBe('word '.repeat(200).trim());
  });

  test('STOP silences replies and send_sms until a later START, in whatever order they arrive', async () => {
    const send = async () => {
      const script = provider.script(propose('send_sms', { to: PARTNER, text: 'Come at noon.' }), 'Thank you!');
      await bridle.run(script.input);
      return script.results()[0];
    };
    await write(PARTNER, ' Stop. ');
    await write(PARTNER, 'START', { at: new Date(Date.now() - 60_000) });
    expect(await send()).toContain('has texted STOP');
    const id = await sessionOf(PARTNER);
    await bridle.say(id, provider.script('Hello!').input);
    expect(await failures(id)).toEqual(['opted_out']);

    await write(PARTNER, 'start');
    await gets(PARTNER, 2);
    expect(await send()).toContain('messageId');
    expect(telnyx.textsTo(PARTNER)).toEqual([
      expect.stringContaining('unsubscribed'),
      expect.stringContaining('subscribed again'),
      'Come at noon.',
    ]);
  });

  test("a STOP to one of the tenant's numbers that takes only calls holds on the others", async () => {
    const phone = '+15550100106';
    await telnyx.deliver(telnyx.text(phone, CALLBACK_LINE, 'STOP'));
    await write(phone, 'Anyone there?');
    expect(await bridle.data(await sessionOf(phone), 'agent.sms_received')).toMatchObject([{ ignored: 'opted_out' }]);
  });

  test('a text is tried again only if it is known not to have left', async () => {
    const phone = '+15550100104';
    telnyx.mishaps.set(phone, [429, 'lost', 422]);
    for (const _ of [1, 2, 3]) await write(phone, 'HELP');
    await gets(phone, 2);
    expect(await failures(await sessionOf(phone))).toEqual(['unavailable', 'outcome_unknown', 'rejected']);
  });

  test('the kill switch holds replies back, and a flood reaches no model', async () => {
    const phone = '+15550100105';
    await bridle.admin.switches.set({ target: 'egress', off: true });
    await write(phone, provider.script('Hello!').input);
    const id = await sessionOf(phone);
    expect(await failures(id)).toEqual(['switched_off']);
    await bridle.admin.switches.set({ target: 'egress', off: false });
    for (let sent = 1; sent < 6; sent++) await write(phone, 'help', { more: { autoresponse_type: 'HELP' } });
    await write(phone, 'One too many');
    expect((await bridle.data(id, 'agent.sms_received')).at(-1)).toMatchObject({ ignored: 'rate_limited' });
    expect(await bridle.data(id, 'agent.message_received')).toHaveLength(1);
    expect(telnyx.textsTo(phone)).toEqual([]);
  });
}
