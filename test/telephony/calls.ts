// The cases of telephony.test.ts that are about calls.
import { request } from 'node:http';
import { expect, test } from 'vitest';
import { decodeMuLaw, joined } from '../../features/telephony/voice/audio.ts';
import { call } from '../support/scripts.ts';
import { latch, never, until } from '../support/waiting.ts';
import { CALLBACK_LINE, DISCLOSURE, hears, LINE, PIN, passGate, sessionsOf } from './desk.ts';
import { phoneOn } from './phone.ts';
import { pitchesIn } from './speech.ts';

export function callCases({ bridle, provider, speech, telnyx }): void {
  const callWhere = (id: string, holds) =>
    until(async () => {
      const view = await bridle.auditor.calls.get(id);
      return holds(view) && view;
    });
  const spokenIn = (view) => view.transcript.filter(({ speaker }) => speaker === 'agent').map(({ text }) => text);
  const refusalsOf = (phone: string, count = 1) =>
    until(async () => {
      const views = await Promise.all((await sessionsOf(bridle, `tel:${phone}`)).map(bridle.auditor.calls.get));
      return views.length === count && views.map(({ reason }) => reason);
    });

  test('a caller consents, gets a cited answer as it is written, interrupts, recovers, and is erased', async () => {
    const leg = telnyx.ring('+15550100201', LINE);
    const { phone } = leg;
    const id = await passGate(bridle, leg);
    expect((await bridle.events(id)).slice(2, 6)).toMatchObject([
      { type: 'agent.voice_call_started', data: { via: 'inbound' } },
      { type: 'agent.voice_disclosed', data: { jurisdiction: 'us', text: DISCLOSURE } },
      { type: 'agent.voice_consent_recorded', data: { granted: true } },
      { type: 'agent.voice_caller_checked', data: { method: 'pin', ok: true } },
    ]);

    // The model never finishes this reply, so whatever is heard of it was streamed.
    const text = ['It has shipped. [e2] It has 14 cr', 'ates [e2]. It cost 87 dollars [e2]. And'];
    const first = provider.script(call('get_order'), { text, holdAfterText: never });
    phone.stallAfter = 5;
    await phone.say(speech.phrase(first.input));
    await until(() => phone.sentencesHeard === 5 && phone.queuedSentences() === 2 && phone.framesIntoSentence === 10);

    const second = provider.script('You asked about the price [e3]. It was 87 dollars [e2].');
    await phone.say(joined([speech.phrase('Wait,'), new Int16Array(3200), speech.phrase(second.input)]));
    await hears(leg, 7);
    expect(phone.arrivals.clear).toHaveLength(1);
    expect(await bridle.data(id, 'agent.voice_interrupted')).toMatchObject([
      { heard: 'It has shipped.', cut: 'It has 14 crates.', unheard: 'It cost 87 dollars.' },
    ]);
    expect(second.saw('user').join('\n')).toContain(
      'They heard "It has shipped.", and only the start of "It has 14 crates."',
    );
    expect((await bridle.data(id, 'agent.turn.completed'))[0].outcome).toBe('stopped');

    await until(async () => (await bridle.data(id, 'agent.voice_spoke')).length === 3);
    await telnyx.hangUp(leg);
    const { transcript, recording, reason } = await callWhere(id, (view) => view.recording);
    expect(reason).toBe('hung_up');
    expect(transcript.map(({ speaker, text, cut }) => `${speaker}: ${text}${cut ? '…' : ''}`)).toEqual([
      'agent: How can I help?',
      `caller: ${first.input}`,
      'agent: It has shipped.',
      'agent: It has 14 crates.…',
      `caller: Wait, ${second.input}`,
      'agent: You asked about the price.',
      'agent: It was 87 dollars.',
    ]);

    const { said } = (await bridle.auditor.sessions.get(id)).reply.evidence.find(({ label }) => label === 'e3');
    const download = async (hash: string) =>
      Buffer.from(await (await bridle.auditor.artifacts.download(id, hash)).arrayBuffer());
    const stereo = (await download(recording.audio)).subarray(44 + 16 * said.startMs, 44 + 16 * said.endMs);
    const ofCaller = decodeMuLaw(stereo.filter((_, index) => index % 2 === 0));
    const asked = ['Wait,', second.input].flatMap((each) => pitchesIn(speech.phrase(each), 8000));
    expect(pitchesIn(ofCaller, 8000)).toEqual(asked.map((hz) => expect.closeTo(hz, -1.3)));
    expect(String(await download(recording.transcript))).toMatch(/\ne3\n[\d:.]+ --> [\d:.]+\n<v caller>Wait, /);

    const spentIn = ({ accounts }, scope: string) => accounts.find((each) => each.scope === scope).spent.usd;
    const budgets = await bridle.auditor.budgets.ofSession(id);
    const characters = speech.spoken.slice(speech.spoken.indexOf('How can I help?')).join('').length;
    const seconds = transcript.reduce((sum, line) => sum + (line.label ? (line.endMs - line.startMs) / 1000 : 0), 0);
    const ofSpeech = characters * 15e-6 + (seconds / 60) * 0.006;
    expect(spentIn(budgets, 'subjectDay') - spentIn(budgets, 'session')).toBeCloseTo(ofSpeech, 6);

    expect(JSON.stringify([await bridle.auditor.sessions.export(id), bridle.logs])).not.toContain(PIN);
    expect((await bridle.auditor.sessions.replay(id)).verdict).toBe('identical');
    await bridle.admin.subjects.erase({ subjectId: `customer${leg.from}` });
    await expect(download(recording.audio)).rejects.toThrow();
    await expect(bridle.auditor.calls.get(id)).rejects.toMatchObject({ code: 'erased' });
  });

  test('a sentence that fails its citations or a guardrail is never spoken, nor is what follows it', async () => {
    const leg = telnyx.ring('+14155550100', LINE);
    const id = await passGate(bridle, leg);
    const written = latch();
    const script = provider.script(
      call('get_order'),
      { text: 'It has shipped [e2]. It has 41 crates [e2]. Thank you. Bye', holdAfterText: written.opened },
      () => ({
        text: 'It left the warehouse [e2]. Thank you. Bye',
        holdAfterText: until(() => script.requests.length === 3),
      }),
      'It has 14 crates [e2].',
    );
    await leg.phone.say(speech.phrase(script.input));
    await hears(leg, 5);
    written.open();
    const view = await callWhere(id, (each) => spokenIn(each).length === 4);
    expect(spokenIn(view).slice(1)).toEqual(['It has shipped.', 'Sorry, let me correct that.', 'It has 14 crates.']);
    expect(speech.spoken.join()).not.toMatch(/41|warehouse/);
    expect(await bridle.data(id, 'agent.voice_disclosed')).toMatchObject([{ jurisdiction: 'california' }]);

    await bridle.operator.sessions.close(id);
    await until(() => leg.isOver);
    expect((await bridle.auditor.calls.get(id)).reason).toBe('session_closed');
  });

  test('a call is refused without a disclosure, consent or the PIN, and nothing that it says is heard', async () => {
    const heardBefore = speech.heard.length;
    const [abroad, declines] = [telnyx.ring('+4930555010', LINE), telnyx.ring('+15550100202', LINE)];
    const guess = async (wrongPins: number) => {
      const leg = telnyx.ring('+15550100203', LINE);
      await hears(leg, 2);
      await leg.phone.say(speech.phrase('Let me in'));
      leg.phone.press('1');
      for (let tried = 0; tried < Math.max(wrongPins, 1); tried++) {
        await hears(leg, 3 + tried);
        leg.phone.press(wrongPins > 0 ? '1111#' : `${PIN}#`);
      }
      await until(() => leg.isOver);
    };
    await hears(declines, 2);
    declines.phone.press('2');
    await Promise.all([guess(3), guess(3)]);
    await guess(0);

    expect(await refusalsOf(abroad.from)).toEqual(['no_disclosure']);
    expect(await refusalsOf(declines.from)).toEqual(['no_consent']);
    expect(await refusalsOf('+15550100203', 3)).toEqual(['not_verified', 'not_verified', 'locked_out']);
    expect([abroad.isOver, declines.isOver, speech.heard.length]).toEqual([true, true, heardBefore]);
    await expect(bridle.operator.sessions.create({ entryChannel: 'voice' })).rejects.toThrow(/needs consent/);
  });

  test('a callback goes once, and only to a known number; its stream takes no forged or used ticket', async () => {
    const [stranger, known] = [telnyx.ring('+15550100204', CALLBACK_LINE), telnyx.ring('+15550100207', CALLBACK_LINE)];
    const back = await until(() => telnyx.legs.find(({ to }) => to === known.from));
    await hears(back, 3);
    back.phone.press('1');
    await hears(back, 4);
    const [id] = await sessionsOf(bridle, `customer${known.from}`);
    expect(await bridle.data(id, 'agent.voice_caller_checked')).toEqual([{ method: 'callback', ok: true }]);
    expect([stranger.commands, known.commands]).toEqual([['reject'], ['reject']]);
    expect(telnyx.legs.filter(({ from }) => from === CALLBACK_LINE)).toEqual([back]);

    const { stream_url, stream_auth_token: used } = back.stream;
    const { ticket: ofMicrophone } = await bridle.operator.calls.start({ jurisdiction: 'us', recordingConsent: true });
    for (const token of [used, `e30~${used.split('~')[1]}`, ofMicrophone, '']) {
      const other = phoneOn('other', 1, []);
      other.connect(stream_url, token, () => {});
      expect([await until(() => other.closeCode), other.arrivals.media]).toEqual([1008, []]);
    }

    // As Telnyx reports a stream whose process has died, to any other.
    await telnyx.deliver(
      telnyx.signed('streaming.failed', { call_control_id: back.id, client_state: back.clientState }),
    );
    expect(await bridle.auditor.calls.get(id)).toMatchObject({
      reason: 'lost',
      transcript: [{ text: 'How can I help?' }],
    });
    expect(back.isOver).toBe(true);
  });

  test('the microphone needs consent, and a client that offers h2c is still served', async () => {
    const start = (asked) => bridle.operator.calls.start({ jurisdiction: 'us', recordingConsent: true, ...asked });
    await expect(start({ recordingConsent: false })).rejects.toThrow(/recordingConsent/);
    await expect(start({ jurisdiction: 'mars' })).rejects.toThrow(/jurisdiction/);
    const headers = {
      authorization: `Bearer ${bridle.keys.operator}`,
      'content-type': 'application/json',
      connection: 'Upgrade',
      upgrade: 'h2c',
    };
    const status = await new Promise((resolve) =>
      request(`${bridle.url}/v1/sessions`, { method: 'POST', headers, agent: false }, (answer) =>
        resolve(answer.resume().statusCode),
      ).end('{"metadata":{}}'),
    );
    expect(status).toBe(201);
  });
}
