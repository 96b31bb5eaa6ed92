import { z } from 'zod';
import type { Sampling } from '../core/types/model.ts';
import { modelRetryOptions } from '../core/types/retry.ts';
import { timeout } from '../values/duration.ts';
import { accessOptions, httpUrl } from './access.ts';
import { resolveProvider } from './providers.ts';

const HOSTED_OUTPUT_TOKENS = 16_384;
const COMPATIBLE_OUTPUT_TOKENS = 8192;
/** Anthropic sends pings while a model thinks. Others, and gateways, may send nothing for minutes. */
const SILENCE_MS = { withPings: 120_000, without: 300_000 };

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
  retry: modelRetryOptions,
});

const credential = z.string().regex(/^[!-~]+$/, 'expected printable ASCII with no spaces');

const given = z.strictObject({
  provider: z.enum(['anthropic', 'openai', 'gemini', 'bedrock', 'vertex', 'openai-compatible']),
  model: z.string().min(1, 'expected the name of a model'),
  baseUrl: httpUrl.optional(),
  apiKey: z.string().trim().optional(),
  ...accessOptions,
  region: z.string().optional(),
  project: z.string().optional(),
  credentials: z
    .strictObject({ accessKeyId: credential, secretAccessKey: credential, sessionToken: credential.optional() })
    .optional(),
  price: price.optional(),
  temperature: z.number().min(0).max(2).optional(),
  topP: z.number().min(0).max(1).optional(),
  seed: z.int().optional(),
  maxOutputTokens: z.int().positive().optional(),
  reasoning: z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
  silenceTimeout: timeout.optional(),
  ...handling.shape,
});
export type GivenSettings = z.output<typeof given>;
export type Refuse = (field: keyof GivenSettings, message: string) => void;

/** How long a model may be silent. It grows with `timeout`, as raising that means a slow model. */
function silenceOf({ provider, silenceTimeout, timeout }: GivenSettings, baseUrl: string) {
  const usual =
    baseUrl === 'https://api.anthropic.com' ? SILENCE_MS.withPings : Math.max(SILENCE_MS.without, timeout / 2);
  // A local server is silent for as long as it queues a request, loads the model and reads the prompt.
  return {
    silenceTimeout: silenceTimeout ?? usual,
    mayStartSilent: !silenceTimeout && provider === 'openai-compatible',
  };
}

/** The long form of a model option. Parsing fills in the address and the key from the provider's environment variables. */
export const modelSettings = given.transform((settings, context) => {
  const { provider, model, seed, reasoning } = settings;
  const refuse: Refuse = (field, message) => context.addIssue({ code: 'custom', path: [field], message });
  const resolved = resolveProvider(settings, refuse);
  const isGemini = provider === 'gemini' || (provider === 'vertex' && !model.startsWith('claude'));

  if (/[^ -~]/.test(resolved.apiKey ?? '')) refuse('apiKey', 'the key has a line break or a non-ASCII character in it');
  if (seed !== undefined && !isGemini && provider !== 'openai-compatible') {
    refuse('seed', `${provider} takes no seed; only Gemini and openai-compatible do`);
  }
  if (isGemini && (reasoning === 'xhigh' || reasoning === 'max')) {
    refuse('reasoning', "gemini's highest level is 'high'");
  }
  return {
    ...settings,
    ...resolved,
    ...silenceOf(settings, resolved.baseUrl),
    endpoint: settings.baseUrl && new URL(settings.baseUrl).origin,
  };
});
export type ModelSettings = z.output<typeof modelSettings>;

/** There is always a limit, so that the cost of a call has an upper bound. */
export function outputLimitOf({ provider, maxOutputTokens }: ModelSettings, contextWindow: number): number {
  if (maxOutputTokens) return maxOutputTokens;
  if (provider !== 'openai-compatible') return HOSTED_OUTPUT_TOKENS;
  return Math.min(COMPATIBLE_OUTPUT_TOKENS, Math.floor(contextWindow / 4));
}

export function samplingOf(settings: ModelSettings, contextWindow: number): Sampling {
  const { temperature = null, topP = null, seed = null } = settings;
  return { temperature, topP, seed, maxOutputTokens: outputLimitOf(settings, contextWindow) };
}
