// Text to speech, by any endpoint that has OpenAI's `POST /audio/speech`.
import { z } from 'zod';
import { timeout } from '../core/duration.ts';
import { ModelError } from '../core/model.ts';
import { type AudioModel, audioEndpoint, audioFailure, audioModelOf, postAudio } from './audio-endpoint.ts';

export interface Synthesizer extends AudioModel {
  sampleRate: number;
  /** USD, or null if it has no price. */
  priceOf(text: string): number | null;
  /** Makes one attempt, and gives mono samples as they come. Rejects with a `ModelError`. */
  synthesize(text: string, onSamples: (samples: Int16Array) => void, signal: AbortSignal): Promise<void>;
}

/** Of one text. It bounds what an endpoint can make a call hold. */
const MAX_SECONDS = 300;

const settings = audioEndpoint.extend({
  voice: z.string().min(1),
  /** USD for a million characters. */
  price: z.strictObject({ characters: z.number().nonnegative() }).optional(),
  /** Of the endpoint's `pcm` format, which does not say. */
  sampleRate: z.int().min(8000).max(48_000).default(24_000),
  timeout: timeout.prefault('20s'),
});

async function stream(
  given: z.output<typeof settings>,
  ...[input, onSamples, signal]: Parameters<Synthesizer['synthesize']>
) {
  const request = { model: given.model, voice: given.voice, input, response_format: 'pcm' };
  const response = await postAudio(
    given,
    'speech',
    new Blob([JSON.stringify(request)], { type: 'application/json' }),
    signal,
  );
  if (/json|mpeg|^text/.test(response.headers.get('content-type') ?? '')) {
    await response.body?.cancel();
    throw new ModelError('request_rejected', `The answer is ${response.headers.get('content-type')}, not pcm`);
  }
  let [rest, samples] = [Buffer.alloc(0), 0];
  for await (const chunk of response.body ?? []) {
    const bytes = Buffer.concat([rest, chunk]);
    const whole = bytes.length >> 1;
    rest = bytes.subarray(whole * 2);
    samples += whole;
    if (samples > MAX_SECONDS * given.sampleRate)
      throw new ModelError('reply_too_large', `It lasts over ${MAX_SECONDS} s`);
    onSamples(new Int16Array(new Uint8Array(bytes.subarray(0, whole * 2)).buffer));
  }
  if (samples === 0) throw new ModelError('request_rejected', 'The answer has no audio');
}

export const synthesisOptions = settings.transform(
  (given): Synthesizer => ({
    ...audioModelOf(given),
    sampleRate: given.sampleRate,
    priceOf: (text) => (given.price ? (text.length / 1e6) * given.price.characters : null),
    synthesize: (...asked) =>
      stream(given, ...asked).catch((error) => Promise.reject(audioFailure(given, error, 'The audio ended early'))),
  }),
);
