import { z } from 'zod';
import { timeout } from '../core/duration.ts';
import type { Sampling } from '../core/model.ts';
import { retryOptions } from '../core/retry.ts';

export const KEY_VARIABLES = { anthropic: 'ANTHROPIC_API_KEY', openai: 'OPENAI_API_KEY' } as const;

const HOSTED_OUTPUT_TOKENS = 16_384;
const COMPATIBLE_OUTPUT_TOKENS = 8192;

const usdPerMillion = z.number().nonnegative();

const price = z.strictObject({
  input: usdPerMillion,
  output: usdPerMillion,
  cacheRead: usdPerMillion.optional(),
  cacheWrite: usdPerMillion.optional(),
});
export type Price = z.output<typeof price>;

/** How the harness treats a model, whatever answers its calls. */
export const handling = z.object({
  privacy: z.enum(['partial', 'full']).default('partial'),
  contextWindow: z.int().min(2000).default(128_000),
  lane: z.enum(['local', 'queued']).default('queued'),
  timeout: timeout.prefault('10m'),
  retry: retryOptions({ attempts: 5 }),
});

/** The long form of a model option. Parsing fills `apiKey` from the provider's environment variable. */
export const modelSettings = z
  .strictObject({
    provider: z.enum(['anthropic', 'openai', 'openai-compatible']),
    model: z.string().min(1, 'expected the name of a model'),
    baseUrl: z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL' }).optional(),
    apiKey: z.string().optional(),
    price: price.optional(),
    temperature: z.number().min(0).max(2).optional(),
    topP: z.number().min(0).max(1).optional(),
    seed: z.int().optional(),
    maxOutputTokens: z.int().positive().optional(),
    reasoning: z.enum(['none', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
    ...handling.shape,
  })
  .transform((settings, context) => {
    const { provider } = settings;
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    let apiKey = settings.apiKey?.trim() || undefined;

    if (provider === 'openai-compatible') {
      if (!settings.baseUrl) refuse('baseUrl', `required for ${provider}, such as 'http://localhost:11434/v1'`);
    } else {
      apiKey ??= process.env[KEY_VARIABLES[provider]]?.trim() || undefined;
      if (!apiKey) refuse('apiKey', `no key for ${provider}: set ${KEY_VARIABLES[provider]} or pass apiKey`);
      if (settings.seed !== undefined) refuse('seed', `${provider} takes no seed; only openai-compatible does`);
    }
    if (apiKey && /[^ -~]/.test(apiKey)) refuse('apiKey', 'the key has a line break or a non-ASCII character in it');
    // There is always a limit, so that the cost of a call has an upper bound.
    const maxOutputTokens =
      settings.maxOutputTokens ??
      (provider === 'openai-compatible'
        ? Math.min(COMPATIBLE_OUTPUT_TOKENS, Math.floor(settings.contextWindow / 4))
        : HOSTED_OUTPUT_TOKENS);
    return { ...settings, apiKey, maxOutputTokens };
  });
export type ModelSettings = z.output<typeof modelSettings>;

export function samplingOf({ temperature, topP, seed, maxOutputTokens }: ModelSettings): Sampling {
  return {
    temperature: temperature ?? null,
    topP: topP ?? null,
    seed: seed ?? null,
    maxOutputTokens,
  };
}
