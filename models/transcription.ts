// Speech to text, by any endpoint that has OpenAI's `POST /audio/transcriptions`.
import { z } from 'zod';
import { timeout } from '../core/duration.ts';
import { cleanJson, describeIssues } from '../core/json.ts';
import { ModelError } from '../core/model.ts';
import { originOf } from '../core/transcript.ts';
import { presentable, requestFailure } from './failures.ts';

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

export interface Transcriber {
  model: { provider: 'openai-compatible'; model: string };
  privacy: 'partial' | 'full';
  endpoint: string;
  timeoutMs: number;
  /** USD, or null if it has no price. */
  priceOf(seconds: number): number | null;
  /** Makes one attempt. Rejects with a `ModelError`, or with anything once `signal` has aborted. */
  transcribe(audio: Audio, signal: AbortSignal): Promise<Transcript>;
}

const ANSWER_BYTES = 8_000_000;

/** Endpoints tell the format from the file's name. */
const EXTENSIONS: Record<string, string> = { 'audio/mpeg': 'mp3', 'audio/mp4': 'm4a' };

export const audioEndpoint = z.strictObject({
  baseUrl: z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL' }),
  model: z.string().min(1, 'expected the name of a model'),
  apiKey: z
    .string()
    .regex(/^[!-~]+$/, 'expected printable ASCII with no spaces')
    .optional(),
  privacy: z.enum(['partial', 'full']).default('partial'),
});

const settings = audioEndpoint.extend({
  /** USD for a minute of audio. */
  price: z.strictObject({ minute: z.number().nonnegative() }).optional(),
  language: z.string().min(2).max(20).optional(),
  /** `verbose_json` has times, `diarized_json` speakers too, and `json` only the text. */
  format: z.enum(['verbose_json', 'diarized_json', 'json']).default('verbose_json'),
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

function formOf({ model, format, language }: Settings, { content, mediaType }: Audio): FormData {
  const form = new FormData();
  const extension = EXTENSIONS[mediaType] ?? mediaType.split('/')[1];
  form.set('file', new Blob([content as Uint8Array<ArrayBuffer>], { type: mediaType }), `audio.${extension}`);
  form.set('model', model);
  form.set('response_format', format);
  if (language) form.set('language', language);
  // OpenAI requires it for more than 30 seconds.
  if (format === 'diarized_json') form.set('chunking_strategy', 'auto');
  return form;
}

async function textOf(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > ANSWER_BYTES) throw new ModelError('reply_too_large', `The answer has over ${ANSWER_BYTES} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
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

/** Resolves only with a success. */
export async function postAudio(
  { baseUrl, apiKey }: z.output<typeof audioEndpoint>,
  path: 'transcriptions' | 'speech',
  body: FormData | Blob,
  signal: AbortSignal,
): Promise<Response> {
  const url = new URL(baseUrl);
  url.pathname = `${url.pathname.replace(/\/$/, '')}/audio/${path}`;
  const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : undefined;
  const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal }).catch((error) => {
    throw requestFailure(error, !['ECONNREFUSED', 'ENOTFOUND'].includes(error?.cause?.code));
  });
  if (response.ok) return response;
  const { status } = response;
  const refusal = new Error(`${status} ${await textOf(response)}`);
  throw requestFailure(Object.assign(refusal, { status, headers: response.headers }), true);
}

async function post(given: Settings, audio: Audio, signal: AbortSignal): Promise<Transcript> {
  const response = await postAudio(given, 'transcriptions', formOf(given, audio), signal);
  return transcriptOf(await textOf(response), audio.seconds);
}

export const transcriptionOptions = settings.transform((given): Transcriber => {
  const { price, apiKey } = given;
  const model = { provider: 'openai-compatible', model: given.model } as const;
  return {
    model,
    privacy: given.privacy,
    endpoint: new URL(given.baseUrl).origin,
    timeoutMs: given.timeout,
    priceOf: (seconds) => (price ? (seconds / 60) * price.minute : null),
    transcribe: (audio, signal) =>
      post(given, audio, signal).catch((error) => {
        const known =
          error instanceof ModelError ? error : new ModelError('stream_cut', 'The answer is not whole JSON');
        throw presentable(known, originOf(model), apiKey ? [apiKey] : []);
      }),
  };
});
