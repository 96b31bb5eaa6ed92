// What speech to text and text to speech share: an endpoint with OpenAI's `/audio` routes.
import { z } from 'zod';
import { ModelError } from '../core/model.ts';
import { originOf } from '../core/transcript.ts';
import { presentable, requestFailure } from './failures.ts';

const ANSWER_BYTES = 8_000_000;

export const audioEndpoint = z.strictObject({
  baseUrl: z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL' }),
  model: z.string().min(1, 'expected the name of a model'),
  apiKey: z
    .string()
    .regex(/^[!-~]+$/, 'expected printable ASCII with no spaces')
    .optional(),
  privacy: z.enum(['partial', 'full']).default('partial'),
});

type Endpoint = z.output<typeof audioEndpoint> & { timeout: number };

export interface AudioModel {
  model: { provider: 'openai-compatible'; model: string };
  privacy: 'partial' | 'full';
  endpoint: string;
  timeoutMs: number;
}

export function audioModelOf({ model, privacy, baseUrl, timeout }: Endpoint): AudioModel {
  return {
    model: { provider: 'openai-compatible', model },
    privacy,
    endpoint: new URL(baseUrl).origin,
    timeoutMs: timeout,
  };
}

/** `cut` says what it means when an answer fails in any way that is not a `ModelError` already. */
export function audioFailure(given: Endpoint, error: unknown, cut: string): ModelError {
  const known = error instanceof ModelError ? error : new ModelError('stream_cut', cut);
  return presentable(known, originOf(audioModelOf(given).model), given.apiKey ? [given.apiKey] : []);
}

export async function textOf(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > ANSWER_BYTES) throw new ModelError('reply_too_large', `The answer has over ${ANSWER_BYTES} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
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
