import { z } from 'zod';
import { timeout } from '../values/duration.ts';

const url = z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// address' });
const apiKey = z
  .string()
  .regex(/^[!-~]+$/, 'expected printable ASCII with no spaces')
  .optional();

const privacy = z.enum(['partial', 'full']);

const embeddings = z
  .strictObject({
    baseUrl: url.optional(),
    model: z.string().min(1).optional(),
    apiKey,
    /** Gives a bearer token. It is asked before each request. */
    token: z
      .custom<() => string | Promise<string>>((value) => typeof value === 'function', 'expected a function')
      .optional(),
    headers: z
      .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^[ -~]*$/, 'expected printable ASCII'))
      .optional(),
    privacy: privacy.optional(),
    /** USD for a million tokens. */
    price: z.strictObject({ input: z.number().nonnegative() }).optional(),
    /** A model for `@huggingface/transformers`, by its name on the Hub or the path of its folder. */
    local: z.string().min(1).optional(),
    /** A memory that shares no word with the query is relevant from this cosine up. It depends on the model. */
    minSimilarity: z.number().min(0).max(1).default(0.35),
    /** How long a recall waits for the query's vector. */
    timeout: timeout.prefault('2s'),
  })
  .refine(({ apiKey, token }) => !(apiKey && token), { path: ['token'], error: 'pass apiKey or token, not both' })
  .transform(({ baseUrl, model, apiKey, token, headers, privacy, price, local, ...rest }, context) => {
    const endpoint = { baseUrl, model, apiKey, token, headers, privacy, price };
    if (local && !Object.values(endpoint).some(Boolean)) return { ...rest, local };
    if (!local && baseUrl && model) return { ...rest, ...endpoint, baseUrl, model, privacy: privacy ?? 'partial' };
    context.addIssue({ code: 'custom', message: 'expected either baseUrl and model, or local' });
    return z.NEVER;
  });

const awm = z.strictObject({ url, apiKey, privacy: privacy.default('partial'), timeout: timeout.prefault('2s') });

const reranker = z.strictObject({
  /** A cross-encoder for `@huggingface/transformers`, by its name on the Hub or the path of its folder. */
  local: z.string().min(1),
  /** How many of the best memories it reads. */
  candidates: z.int().min(2).max(100).default(30),
  /** How long it may add to a recall. */
  timeout: timeout.prefault('2s'),
});

export const memoryOptions = z
  .strictObject({ embeddings: embeddings.optional(), reranker: reranker.optional(), awm: awm.optional() })
  .refine((options) => !(options.embeddings && options.awm), {
    path: ['embeddings'],
    error: 'an AWM server has its own embeddings, so give one or the other',
  })
  .refine((options) => !(options.reranker && options.awm), {
    path: ['reranker'],
    error: 'an AWM server does its own ranking, so give one or the other',
  });

export type MemorySettings = z.output<typeof memoryOptions>;
export type EmbeddingSettings = z.output<typeof embeddings>;
export type RerankerSettings = z.output<typeof reranker>;
export type AwmSettings = z.output<typeof awm>;
