// What needs no harness: the double against Telnyx's own SDK, audio, sentences, and the config.
import { EventEmitter } from 'node:events';
import fc from 'fast-check';
import Telnyx from 'telnyx';
import { afterAll, expect, test } from 'vitest';
import { phoneLinesOf } from '../../features/telephony/lines.ts';
import { projectTexts } from '../../features/telephony/sms/queue.ts';
import { keywordOf, messagesOf } from '../../features/telephony/sms/text.ts';
import { STREAM_OPTIONS, startStream } from '../../features/telephony/telnyx/stream.ts';
import { publicKey, readWebhook } from '../../features/telephony/telnyx/webhooks.ts';
import { fromMuLaw, joined, resampler, toMuLaw } from '../../features/telephony/voice/audio.ts';
import { createEars } from '../../features/telephony/voice/ears.ts';
import { finishedStarts, spokenSentences } from '../../features/telephony/voice/sentences.ts';
import { resolveConfig } from '../../workers/features.ts';
import { deskConfig, LINE } from './desk.ts';
import { pitchesIn, tone } from './speech.ts';
import { startTelnyx } from './telnyx.ts';

const telnyx = await startTelnyx();
afterAll(() => telnyx.close());

test("Telnyx's SDK accepts the double's webhooks as Bridle does, and the double takes the SDK's commands", async () => {
  const sdk = new Telnyx({
    apiKey: telnyx.access.apiKey,
    baseURL: telnyx.access.baseUrl,
    publicKey: telnyx.publicKey,
    maxRetries: 0,
  });
  const ours = async ({ body, headers }) => readWebhook(publicKey.parse(telnyx.publicKey), headers, Buffer.from(body));
  const theirs = async ({ body, headers }) => (await sdk.webhooks.unwrap(body, { headers })).data;
  const genuine = telnyx.text('+15550100101', LINE, 'Grüße 👋');
  const stale = telnyx.text('+15550100101', LINE, 'Hello', { signedAt: Date.now() - 302_000 });
  for (const read of [ours, theirs]) {
    expect(await read(genuine)).toMatchObject({ payload: { text: 'Grüße 👋' } });
    await expect(read({ ...genuine, body: `${genuine.body} ` })).rejects.toThrow(/signature/i);
    await expect(read(stale)).rejects.toThrow(/timestamp/i);
  }

  const ends = { from: LINE, to: '+15550100101' };
  expect((await sdk.messages.send({ ...ends, text: 'Hello' })).data?.id).toBeTruthy();
  expect((await sdk.calls.dial({ ...ends, connection_id: '1' })).data?.call_control_id).toBe(telnyx.legs[0].id);
  await sdk.calls.actions.reject(telnyx.legs[0].id, { cause: 'USER_BUSY' });
  const leg = telnyx.ring(ends.to, LINE);
  for (const _ of [1, 2]) await sdk.calls.actions.answer(leg.id, { command_id: 'answer' });
  const stream_url = telnyx.access.baseUrl.replace('http', 'ws');
  await sdk.calls.actions.startStreaming(leg.id, { ...STREAM_OPTIONS, stream_url, stream_auth_token: 'token' });
  await sdk.calls.actions.hangup(leg.id, {});
  expect([leg.commands, telnyx.texts.length, telnyx.faults]).toEqual([['answer', 'streaming_start', 'hangup'], 1, []]);
});

test('µ-law has the values of G.711', () => {
  expect([0xff, 0xfe, 0x80, 0x00, 0xef].map(fromMuLaw)).toEqual([0, 8, 32_124, -32_124, 132]);
  for (let byte = 0; byte < 256; byte++) if (byte !== 0x7f) expect(toMuLaw(fromMuLaw(byte))).toBe(byte);
  expect([32_767, -32_768].map(toMuLaw)).toEqual([0x80, 0x00]);
});

test('resampling keeps a pitch however it is chunked, and drops what a phone cannot carry', () => {
  const rates = fc.tuple(fc.constantFrom(8000, 22_050, 24_000), fc.constantFrom(8000, 16_000));
  fc.assert(
    fc.property(rates, fc.nat(1600), ([from, to], cut) => {
      const [input, convert] = [tone(1000, 200, from), resampler(from, to)];
      const output = joined([convert(input.subarray(0, cut)), convert(input.subarray(cut))]);
      expect(Buffer.from(output.buffer).equals(Buffer.from(resampler(from, to)(input).buffer))).toBe(true);
      expect(pitchesIn(output, to)).toEqual([expect.closeTo(1000, -1.7)]);
    }),
    { numRuns: 20 },
  );
  expect(Math.max(...resampler(24_000, 8000)(tone(7000, 200, 24_000)).subarray(20))).toBeLessThan(100);
});

test('an utterance spans short pauses and ends at a long one; a click or a steady hum is none', () => {
  const spans = (...parts: Int16Array[]) => {
    const found: number[][] = [];
    const ears = createEars(8000, 500, {
      onStart() {},
      onUtterance: ({ startMs, endMs }) => found.push([startMs, endMs]),
    });
    for (const part of parts) ears.hear(part);
    return found;
  };
  const quiet = (ms: number) => new Int16Array(8 * ms);
  expect(
    spans(quiet(1000), tone(300, 200), quiet(480), tone(300, 200), quiet(500), tone(300, 100), quiet(500)),
  ).toEqual([
    [800, 2080],
    [2380, 2680],
  ]);
  expect(spans(quiet(100), tone(300, 40), quiet(600))).toEqual([]);
  expect(spans(tone(100, 60_000))).toHaveLength(1);
});

test('media that arrives out of order is put in order, and a lost chunk is passed over', async () => {
  const socket = new EventEmitter();
  const send = (frame: object) => socket.emit('message', Buffer.from(JSON.stringify(frame)));
  const starting = startStream(socket as never, () => {});
  send({ event: 'start', start: { media_format: { encoding: 'PCMU', sample_rate: 8000 } } });
  const order: number[] = [];
  (await starting).wire.events.on('audio', ({ length }) => order.push(length));
  for (const chunk of [1, 3, 2, 2, 5, 6, 7, 8, 4])
    send({ event: 'media', media: { chunk: String(chunk), payload: Buffer.alloc(chunk).toString('base64') } });
  expect(order).toEqual([1, 2, 3, 5, 6, 7, 8]);
});

test('a sentence is finished only with all its citations, wherever the draft is cut', () => {
  const reply = 'It cost 3.50 dollars. [e2] [e3] Dr. Lee packed it [e4].\n- **Thanks!** Bye';
  const whole = finishedStarts(reply);
  expect(whole.slice(0, 2)).toEqual([
    'It cost 3.50 dollars. [e2] [e3]',
    'It cost 3.50 dollars. [e2] [e3] Dr. Lee packed it [e4].',
  ]);
  for (let length = 0; length < reply.indexOf('!'); length++) {
    const starts = finishedStarts(reply.slice(0, length));
    expect(starts).toEqual(whole.slice(0, starts.length));
  }
  expect(finishedStarts('<think>They want it. So')).toEqual([]);
  expect(spokenSentences(reply)).toEqual(['It cost 3.50 dollars.', 'Dr. Lee packed it.', 'Thanks! Bye']);
});

test('keywords count only alone, and a long text is split between characters', () => {
  expect(['Stop!', 'opt-out', 'UNSTOP', 'help?', 'cancel my order', 'yes'].map(keywordOf)).toEqual([
    'stop',
    'stop',
    'start',
    'help',
    undefined,
    undefined,
  ]);
  const messages = messagesOf(`x${'👋'.repeat(500)}`);
  expect([messages.join('').length, messages.every((each) => each.isWellFormed() && each.length <= 670)]).toEqual([
    1001,
    true,
  ]);
});

test("a child's reply is for its parent, and is not texted", () => {
  const reply = { type: 'agent.replied', seq: 9, data: { verified: true, text: 'It has shipped.' } };
  const queuedBy = (parentSessionId) =>
    projectTexts({ ref: { id: 'a' }, identity: { routeId: `sms/${LINE}`, parentSessionId } } as never, reply as never)
      .length;
  expect([null, 'parent'].map(queuedBy)).toEqual([1, 0]);
});

const endpoint = { baseUrl: 'http://127.0.0.1:1/v1', model: 'local', privacy: 'full' } as const;
const models = {
  fetch: { ...endpoint, provider: 'openai-compatible' },
  transcription: endpoint,
  speech: { ...endpoint, voice: 'plain' },
} as const;
const valid = deskConfig(telnyx, models);

test.each([
  [
    { models: { ...models, speech: { ...models.speech, privacy: 'partial' } } },
    /models.speech: Audio cannot be masked/,
  ],
  [{ privacy: { mode: 'proxy_required' } }, /models.transcription: Audio cannot be masked/],
  [{ privacy: { mode: 'proxy_required' }, telnyx: undefined }, /voice: models.transcription: Audio cannot/],
  [{ tenants: { default: { federal: ['bedrock'] } } }, /Federal mode does not allow/],
  [{ models: { ...models, speech: undefined } }, /No speech model is configured/],
  [{ budgets: { tenantDay: { usd: 5 } } }, /models.transcription: a cap on money needs its price/],
  [{ ingress: undefined }, /ingress: Telnyx needs it/],
  [{ voice: undefined }, /need voice.disclosures/],
  [{ telnyx: { ...valid.telnyx, publicKey: 'c2hvcnQ=' } }, /telnyx.publicKey/],
  [{ telnyx: { ...valid.telnyx, numbers: { [LINE]: { voice: {} } } } }, /a call needs a verified caller/],
])('a config that could not be served is refused at start-up: %#', (change, problem) => {
  expect(phoneLinesOf(resolveConfig(valid, {})).size).toBe(2);
  expect(() => phoneLinesOf(resolveConfig({ ...valid, ...change }, {}))).toThrow(problem);
});
