// What speech to text and text to speech share: an endpoint with OpenAI's `/audio` routes.
import { z } from 'zod';
import { ModelError } from '../core/types/model.ts';
import { originOf } from '../core/types/transcript.ts';
import { accessOptions, httpUrl, type Target, targetOf } from './access.ts';
import { connectionFailure, httpFailure, withoutSecrets } from './failures.ts';

const ANSWER_BYTES = 8_000_000;

export const audioEndpoint = z.strictObject({
  baseUrl: httpUrl,
  model: z.string().min(1, 'expected the name of a model'),
  apiKey: z
    .string()
    .regex(/^[!-~]+$/, 'expected printable ASCII with no spaces')
    .optional(),
  ...accessOptions,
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

/** Makes one attempt at `path`. Any failure that is not a `ModelError` becomes one, with `cut` as its message. */
export async function attemptAudio<Result>(
  given: Endpoint,
  { path, cut }: { path: string; cut: string },
  attempt: (target: Target) => Promise<Result>,
): Promise<Result> {
  let target: Target | undefined;
  try {
    target = await targetOf(given, { path });
    return await attempt(target);
  } catch (error) {
    const known = error instanceof ModelError ? error : new ModelError('stream_cut', cut);
    throw withoutSecrets(known, originOf(audioModelOf(given).model), target?.secrets ?? []);
  }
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
export async function postAudio({ url, headers }: Target, body: FormData | Blob, signal: AbortSignal) {
  const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal }).catch((error) => {
    throw connectionFailure(error, !['ECONNREFUSED', 'ENOTFOUND'].includes(error?.cause?.code));
  });
  if (response.ok) return response;
  throw httpFailure(response.status, response.headers, await textOf(response));
}
