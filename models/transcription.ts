// Speech to text, by any endpoint that has OpenAI's `POST /audio/transcriptions`.
import { z } from 'zod';
import { ModelError } from '../core/types/model.ts';
import { timeout } from '../values/duration.ts';
import { cleanJson, describeIssues } from '../values/json.ts';
import { type AudioModel, attemptAudio, audioEndpoint, audioModelOf, postAudio, textOf } from './audio-endpoint.ts';

export interface Audio {
  content: Uint8Array;
  mediaType: string;
  seconds: number;
}

export interface Transcript {
  text: string;
  /** Times are seconds from the start. An endpoint that gives none has one segment, for the whole recording. */
  segments: { start: number; end: number; speaker?: string; text: string }[];
  /** From 0 to 1, if the endpoint gives log probabilities. */
  confidence: number | null;
}

export interface Transcriber extends AudioModel {
  /** USD, or null if it has no price. */
  priceOf(seconds: number): number | null;
  /** Makes one attempt. Rejects with a `ModelError`, or with anything once `signal` has aborted. */
  transcribe(audio: Audio, signal: AbortSignal): Promise<Transcript>;
}

/** Endpoints tell the format from the file's name. */
const EXTENSIONS: Record<string, string> = { 'audio/mpeg': 'mp3', 'audio/mp4': 'm4a' };

const settings = audioEndpoint.extend({
  /** USD for a minute of audio. */
  price: z.strictObject({ minute: z.number().nonnegative() }).optional(),
  language: z.string().min(2).max(20).optional(),
  /** `verbose_json` has times, `diarized_json` speakers too, and `json` only the text. */
  format: z.enum(['verbose_json', 'diarized_json', 'json']).optional(),
  timeout: timeout.prefault('5m'),
});
type Settings = z.output<typeof settings>;

const segment = z.object({
  start: z.number().nonnegative(),
  end: z.number().nonnegative().nullish(),
  text: z.string(),
  speaker: z.union([z.string().max(100), z.int()]).nullish(),
  avg_logprob: z.number().nullish(),
});
const answer = z.object({ text: z.string(), segments: z.array(segment).nullish() });

/** OpenAI's models after Whisper give no times. */
const TEXT_ONLY = /gpt-.*transcribe/;
/** It takes a list of languages in place of `language`. */
const TAKES_LANGUAGES = /gpt-transcribe/;

function formOf({ model, language, ...given }: Settings, { content, mediaType }: Audio): FormData {
  const format = given.format ?? (TEXT_ONLY.test(model) ? 'json' : 'verbose_json');
  const form = new FormData();
  const extension = EXTENSIONS[mediaType] ?? mediaType.split('/')[1];
  form.set('file', new Blob([content as Uint8Array<ArrayBuffer>], { type: mediaType }), `audio.${extension}`);
  form.set('model', model);
  form.set('response_format', format);
  if (language) form.set(TAKES_LANGUAGES.test(model) ? 'languages[]' : 'language', language);
  // OpenAI requires it for more than 30 seconds.
  if (format === 'diarized_json') form.set('chunking_strategy', 'auto');
  return form;
}

function transcriptOf(body: string, seconds: number): Transcript {
  const { data, error } = answer.safeParse(cleanJson(JSON.parse(body)));
  if (error) throw new ModelError('request_rejected', `The answer is malformed: ${describeIssues(error.issues)}`);
  const given: z.output<typeof segment>[] = data.segments?.length ? data.segments : [{ start: 0, text: data.text }];
  const logs = given.flatMap(({ avg_logprob }) => avg_logprob ?? []);
  return {
    text: data.text.trim(),
    segments: given
      .filter(({ text }) => text.trim())
      .map(({ start, end, speaker, text }) => ({
        start,
        end: end ?? seconds,
        speaker: speaker?.toString(),
        text: text.trim(),
      })),
    confidence: logs.length > 0 ? Math.min(Math.exp(logs.reduce((sum, each) => sum + each) / logs.length), 1) : null,
  };
}

export const transcriptionOptions = settings.transform(
  (given): Transcriber => ({
    ...audioModelOf(given),
    priceOf: (seconds) => (given.price ? (seconds / 60) * given.price.minute : null),
    transcribe: (audio, signal) =>
      attemptAudio(given, { path: '/audio/transcriptions', cut: 'The answer is not whole JSON' }, async (target) => {
        const response = await postAudio(target, formOf(given, audio), signal);
        return transcriptOf(await textOf(response), audio.seconds);
      }),
  }),
);
