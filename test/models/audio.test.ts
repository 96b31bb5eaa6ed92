import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { synthesisOptions } from '../../models/synthesis.ts';
import { transcriptionOptions } from '../../models/transcription.ts';
import { serve } from './setup.ts';

const { signal } = new AbortController();

test.each([
  ['gpt-transcribe', { response_format: 'json', 'languages[]': 'de' }],
  ['whisper-large-v3', { response_format: 'verbose_json', language: 'de' }],
])('%s is asked in the form that it takes', async (model, fields) => {
  const { url, seen } = await serve((_, response) => response.end('{"text":"Hallo"}'));
  const access = { baseUrl: `${url}/v1`, query: { v: '1' }, token: () => 'fresh' };
  const transcriber = transcriptionOptions.parse({ ...access, model, language: 'de' });
  const transcript = await transcriber.transcribe(
    { content: new Uint8Array(4), mediaType: 'audio/wav', seconds: 2 },
    signal,
  );
  expect(transcript.segments).toMatchObject([{ start: 0, end: 2, text: 'Hallo' }]);
  expect(seen).toMatchObject([{ url: '/v1/audio/transcriptions?v=1', headers: { authorization: 'Bearer fresh' } }]);
  const sent = [...(seen[0]?.body ?? '').matchAll(/; name="([^"]+)"\r\n\r\n(.*)/g)].map((match) => match.slice(1));
  expect(Object.fromEntries(sent)).toEqual({ model, ...fields });
});

const audio = (...bytes: number[]) => ({
  type: 'response.output_audio.delta',
  delta: Buffer.from(bytes).toString('base64'),
});
const done = (status: string) => ({ type: 'response.done', response: { status, status_details: { type: status } } });

/** The server answers with `events`, and hangs up at a null. */
async function realtime(events: (object | null)[], apiKey = 'right-key') {
  const { server, url } = await serve(() => {});
  const asked: object[] = [];
  const sockets = new WebSocketServer({
    server,
    verifyClient: ({ req }: { req: { headers: { authorization?: string } } }) =>
      req.headers.authorization === 'Bearer right-key',
  });
  onTestFinished(() => sockets.close());
  sockets.on('connection', (socket, request) =>
    socket.on('message', (data) => {
      asked.push({ url: request.url, ...JSON.parse(String(data)) });
      for (const event of events) event ? socket.send(JSON.stringify(event)) : socket.close();
    }),
  );
  const speech = synthesisOptions.parse({
    baseUrl: `${url}/v1`,
    model: 'gpt-realtime-2.1-mini',
    voice: 'marin',
    apiKey,
  });
  const samples: number[] = [];
  const say = (stop = signal) => speech.synthesize('It has shipped.', (more) => samples.push(...more), stop);
  return { say, samples, asked, sockets };
}

test('a realtime model reads a text aloud over a WebSocket, which is then closed', async () => {
  const { say, samples, asked, sockets } = await realtime([audio(1, 0, 2), audio(0), done('completed')]);
  await say();
  expect(samples).toEqual([1, 2]);
  expect(asked).toMatchObject([
    {
      url: '/v1/realtime?model=gpt-realtime-2.1-mini',
      type: 'response.create',
      response: {
        instructions: expect.stringMatching(/word for word.*\n\nIt has shipped\.$/),
        audio: { output: { voice: 'marin', format: { type: 'audio/pcm', rate: 24_000 } } },
      },
    },
  ]);
  await expect.poll(() => sockets.clients.size).toBe(0);
});

test.each([
  [[], 'wrong-key', { code: 'unauthorized', unbilled: true }],
  [
    [{ type: 'error', error: { type: 'invalid_request_error' } }],
    undefined,
    { code: 'request_rejected', unbilled: true },
  ],
  [[audio(1, 0), done('failed')], undefined, { code: 'stream_cut', unbilled: false }],
  [[audio(1, 0), null], undefined, { code: 'stream_cut', unbilled: false }],
])('realtime speech fails on %j with the key %s', async (events, apiKey, failure) => {
  await expect((await realtime(events, apiKey)).say()).rejects.toMatchObject(failure);
});

test('an interruption hangs up on a realtime model', async () => {
  const { say, samples, sockets } = await realtime([audio(1, 0)]);
  const stop = new AbortController();
  const speaking = say(stop.signal);
  await expect.poll(() => samples).toEqual([1]);
  stop.abort();
  await expect(speaking).rejects.toThrow();
  await expect.poll(() => sockets.clients.size).toBe(0);
});
