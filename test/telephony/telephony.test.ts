// Texts and calls, through the double of Telnyx.
import { afterAll, describe, expect, test } from 'vitest';
import { smsTool } from '../../index.ts';
import { LATEST } from '../../store/journal.ts';
import { useHarness } from '../support/harness.ts';
import { call, useProvider } from '../support/scripts.ts';
import { until } from '../support/waiting.ts';
import { callCases } from './calls.ts';
import { deskConfig, HELP, hears, LINE, passGate, sessionsOf } from './desk.ts';
import { microphoneCase } from './microphone.ts';
import { startSpeech } from './speech.ts';
import { startTelnyx } from './telnyx.ts';
import { PARTNER, textCases } from './texts.ts';

const judge = ({ kind, text }) => (kind === 'unfounded' && text.includes('free') ? 'yes' : undefined);
const [provider, speech, telnyx] = [await useProvider(judge), await startSpeech(), await startTelnyx({ speed: 8 })];
afterAll(async () => {
  await Promise.all([speech.close(), telnyx.close()]);
  expect(telnyx.faults).toEqual([]);
});

const desk = deskConfig(telnyx, { fetch: provider.model('anthropic'), ...speech.models });
const config = {
  ...desk,
  tools: [
    ...desk.tools,
    smsTool({ ...telnyx.access, from: LINE, tool: { autoApprove: 'true', autoApproveRepeats: true } }),
  ],
  egress: { allow: [PARTNER] },
  guardrails: { output: [(text) => !text.includes('warehouse') || 'It names the warehouse.'] },
  customers: { messagesPerMinute: 6 },
  // So that a sentence is spoken as soon as it is written.
  audiences: { customer: { checks: [] } },
};
const bridle = await useHarness(config);
const connect = () => Object.assign(telnyx, { webhookUrl: `${bridle.ingressUrl}/telnyx/webhooks` });
connect();

const given = { bridle, provider, speech, telnyx };
describe('texts', () => textCases(given));
describe('calls', () => callCases(given));
describe('the microphone', () => microphoneCase(given));

test('a restart ends a call and keeps its record; an unfinished send is not repeated; the egress cap holds', async () => {
  const leg = telnyx.ring('+15550100300', LINE);
  const callId = await passGate(bridle, leg);
  await leg.phone.say(speech.phrase(provider.script('Hello!').input));
  await hears(leg, 5);

  const writer = '+15550100301';
  await telnyx.deliver(telnyx.text(writer, LINE, provider.script('Hello!').input));
  await until(() => telnyx.textsTo(writer).length === 1);
  const [id] = await sessionsOf(bridle, `tel:${writer}`);
  await bridle.reaches(id, 'idle');

  // What a process leaves that dies between its intent and Telnyx's answer.
  const dieWhileSending = async (store) => {
    await store.journal.withSession({ tenant: 'default', id }, LATEST, async (session, append) => {
      const of = session.seq + 1;
      await append('api', { type: 'agent.sms_received', data: { sentAt: '', keyword: 'help', answer: HELP } });
      await append('api', { type: 'agent.sms_sending', data: { of } });
      await store.scope('default').query('insert into bridle.sms_outbox values ($1, $2, $3)', [id, of]);
    });
  };
  await bridle.restart({ config: { ...config, audiences: {}, egress: { perHour: 1 } }, whileDown: dieWhileSending });
  connect();

  const kept = await bridle.auditor.calls.get(callId);
  expect(kept).toMatchObject({ status: 'ended', reason: 'shutdown', recording: expect.anything() });
  expect(kept.transcript.map(({ speaker }) => speaker)).toEqual(['agent', 'caller', 'agent']);
  expect(leg.commands).toContain('hangup');

  await telnyx.deliver(telnyx.text(writer, LINE, provider.script('Hello again!').input));
  await until(async () => (await bridle.data(id, 'agent.sms_failed')).length === 2);
  expect(await bridle.data(id, 'agent.sms_failed')).toMatchObject([
    { code: 'outcome_unknown' },
    { code: 'egress_cap' },
  ]);
  expect(telnyx.textsTo(writer)).toEqual(['Hello!']);
});

test('by default nothing of a reply is spoken until the judge has passed it', async () => {
  await bridle.restart({ config: { ...config, audiences: {} } });
  connect();
  const leg = telnyx.ring('+15550100301', LINE);
  await passGate(bridle, leg);
  const spokenBefore = speech.spoken.length;
  const script = provider.script(
    call('get_order'),
    { text: ['It ships for free [e2]. ', 'Bye.'] },
    'It has 14 crates [e2].',
  );
  await leg.phone.say(speech.phrase(script.input));
  await hears(leg, 5);
  expect(speech.spoken.slice(spokenBefore)).toEqual(['It has 14 crates.']);
  await telnyx.hangUp(leg);
});
