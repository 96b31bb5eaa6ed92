// OpenAI-compatible speech endpoints on loopback. By default a phrase is a tone, whose pitch tells which phrase it is.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { decodePcm, encodePcm } from '../../features/telephony/voice/audio.ts';

const SPEECH_RATE = 24_000;
const [LOWEST_HZ, STEP_HZ] = [300, 50];

export const tone = (hz: number, ms: number, rate = 8000) =>
  Int16Array.from(
    { length: (rate * ms) / 1000 },
    (_, index) => 8000 * Math.sin((2 * Math.PI * hz * index) / rate + 0.1),
  );

/** Of each run of sound. */
export function pitchesIn(samples: Int16Array, rate: number): number[] {
  const size = rate / 50;
  const runs: number[][] = [[]];
  for (let at = 0; at + size <= samples.length; at += size) {
    const frame = samples.subarray(at, at + size);
    if (frame.every((sample) => Math.abs(sample) < 200)) runs.push([]);
    else
      runs
        .at(-1)
        ?.push(frame.filter((sample, index) => index > 0 && sample < 0 !== (frame[index - 1] as number) < 0).length);
  }
  const inner = runs.filter((run) => run.length > 3).map((run) => run.slice(1, -1));
  return inner.map((run) => ((run.reduce((sum, each) => sum + each) / run.length / (size - 1)) * rate) / 2);
}

interface Options {
  /** How long each endpoint takes. */
  delayMs?: { transcription: number; speech: number };
  hear?(samples: Int16Array, rate: number): string | Promise<string>;
  /** At 24 kHz. */
  speak?(text: string): Int16Array;
}

export async function startSpeech({ delayMs = { transcription: 0, speech: 0 }, hear, speak }: Options = {}) {
  const phrases: string[] = [];
  const beep = tone(440, 400, SPEECH_RATE);
  const byPitch = (samples: Int16Array, rate: number) =>
    pitchesIn(samples, rate)
      .flatMap((hz) => phrases[Math.round((hz - LOWEST_HZ) / STEP_HZ)] ?? [])
      .join(' ');
  const spoken: string[] = [];
  const heard: string[] = [];

  const server = createServer(async (request, response) => {
    const isSpeech = request.url === '/v1/audio/speech';
    const delay = sleep(isSpeech ? delayMs.speech : delayMs.transcription);
    const body = new Response(await buffer(request), {
      headers: { 'content-type': request.headers['content-type'] ?? '' },
    });
    if (isSpeech) {
      const { input, voice, response_format } = (await body.json()) as Record<
        'input' | 'voice' | 'response_format',
        string
      >;
      if (!voice || response_format !== 'pcm') return response.writeHead(400).end();
      spoken.push(input);
      const audio = encodePcm(speak?.(input) ?? beep);
      await delay;
      // A chunk may end within a sample.
      response.writeHead(200, { 'content-type': 'audio/pcm' }).write(audio.subarray(0, 4801));
      return response.end(audio.subarray(4801));
    }
    const wav = Buffer.from(await ((await body.formData()).get('file') as File).arrayBuffer());
    const text = await (hear ?? byPitch)(decodePcm(wav.subarray(44)), wav.readUInt32LE(24));
    heard.push(text);
    await delay;
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ text }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const endpoint = {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    privacy: 'full',
  } as const;

  return {
    spoken,
    heard,
    models: {
      transcription: { ...endpoint, model: 'ears', price: { minute: 0.006 } },
      speech: { ...endpoint, model: 'mouth', voice: 'plain', price: { characters: 15 } },
    },
    /** Audio that is transcribed as this text. */
    phrase(text: string, ms = 300, rate = 8000): Int16Array {
      if (!phrases.includes(text)) phrases.push(text);
      return tone(LOWEST_HZ + STEP_HZ * phrases.indexOf(text), ms, rate);
    },
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
