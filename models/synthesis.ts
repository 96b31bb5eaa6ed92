// Text to speech, by any endpoint that has OpenAI's `POST /audio/speech` or its Realtime API.
import { z } from 'zod';
import { ModelError } from '../core/types/model.ts';
import { timeout } from '../values/duration.ts';
import type { Target } from './access.ts';
import { type AudioModel, attemptAudio, audioEndpoint, audioModelOf, postAudio } from './audio-endpoint.ts';
import { REALTIME_SAMPLE_RATE, realtimeSpeech } from './realtime-speech.ts';

export interface Synthesizer extends AudioModel {
  sampleRate: number;
  /** USD, or null if it has no price. */
  priceOf(text: string): number | null;
  /** Makes one attempt, and gives mono samples as they come. Rejects with a `ModelError`. */
  synthesize(text: string, onSamples: (samples: Int16Array) => void, signal: AbortSignal): Promise<void>;
}

/** The longest speech for one text. It bounds how much audio an endpoint can send for one call. */
const MAX_SECONDS = 300;

const settings = audioEndpoint.extend({
  voice: z.string().min(1),
  /** By default `realtime` if the model's name has that word. */
  api: z.enum(['speech', 'realtime']).optional(),
  /** USD for a million characters. */
  price: z.strictObject({ characters: z.number().nonnegative() }).optional(),
  /** The rate of the endpoint's `pcm` format, which the audio itself does not state. */
  sampleRate: z.int().min(8000).max(48_000).default(24_000),
  timeout: timeout.prefault('20s'),
});

type Settings = z.output<typeof settings>;

async function* postedSpeech(target: Target, { model, voice }: Settings, input: string, signal: AbortSignal) {
  const request = JSON.stringify({ model, voice, input, response_format: 'pcm' });
  const response = await postAudio(target, new Blob([request], { type: 'application/json' }), signal);
  if (/json|mpeg|^text/.test(response.headers.get('content-type') ?? '')) {
    await response.body?.cancel();
    throw new ModelError('request_rejected', `The answer is ${response.headers.get('content-type')}, not pcm`);
  }
  yield* response.body ?? [];
}

async function passOn(pcm: AsyncIterable<Uint8Array>, sampleRate: number, onSamples: (samples: Int16Array) => void) {
  let [rest, samples] = [Buffer.alloc(0), 0];
  for await (const chunk of pcm) {
    const bytes = Buffer.concat([rest, chunk]);
    const whole = bytes.length >> 1;
    rest = bytes.subarray(whole * 2);
    samples += whole;
    if (samples > MAX_SECONDS * sampleRate) throw new ModelError('reply_too_large', `It lasts over ${MAX_SECONDS} s`);
    onSamples(new Int16Array(new Uint8Array(bytes.subarray(0, whole * 2)).buffer));
  }
  if (samples === 0) throw new ModelError('request_rejected', 'The answer has no audio');
}

export const synthesisOptions = settings.transform((given): Synthesizer => {
  const isRealtime = given.api ? given.api === 'realtime' : given.model.includes('realtime');
  const path = isRealtime ? `/realtime?${new URLSearchParams({ model: given.model })}` : '/audio/speech';
  const sampleRate = isRealtime ? REALTIME_SAMPLE_RATE : given.sampleRate;
  return {
    ...audioModelOf(given),
    sampleRate,
    priceOf: (text) => (given.price ? (text.length / 1e6) * given.price.characters : null),
    synthesize: (text, onSamples, signal) =>
      attemptAudio(given, { path, cut: 'The audio ended early' }, (target) => {
        const pcm = isRealtime
          ? realtimeSpeech(target, text, given.voice, signal)
          : postedSpeech(target, given, text, signal);
        return passOn(pcm, sampleRate, onSamples);
      }),
  };
});
