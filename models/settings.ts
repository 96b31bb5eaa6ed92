import { createRequire } from 'node:module';
import { z } from 'zod';
import { timeout } from '../core/duration.ts';
import type { Sampling } from '../core/model.ts';
import { retryOptions } from '../core/retry.ts';

const KEY_VARIABLES = { anthropic: 'ANTHROPIC_API_KEY', openai: 'OPENAI_API_KEY', gemini: 'GEMINI_API_KEY' } as const;
const BEDROCK_SDK = '@anthropic-ai/bedrock-sdk';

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

const credential = z.string().regex(/^[!-~]+$/, 'expected printable ASCII with no spaces');

const given = z.strictObject({
  provider: z.enum(['anthropic', 'openai', 'gemini', 'bedrock', 'openai-compatible']),
  model: z.string().min(1, 'expected the name of a model'),
  baseUrl: z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL' }).optional(),
  apiKey: z.string().trim().optional(),
  region: z.string().optional(),
  credentials: z
    .strictObject({ accessKeyId: credential, secretAccessKey: credential, sessionToken: credential.optional() })
    .optional(),
  price: price.optional(),
  temperature: z.number().min(0).max(2).optional(),
  topP: z.number().min(0).max(1).optional(),
  seed: z.int().optional(),
  maxOutputTokens: z.int().positive().optional(),
  reasoning: z.enum(['none', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
  ...handling.shape,
});
type Given = z.output<typeof given>;
type Refuse = (field: keyof Given, message: string) => void;

const fromEnvironment = (name: string) => process.env[name]?.trim() || undefined;

function isInstalled(name: string): boolean {
  try {
    return Boolean(createRequire(import.meta.url).resolve(name));
  } catch {
    return false;
  }
}

/** With neither a key nor `credentials`, the SDK asks AWS's credential chain. */
function bedrockAccess(settings: Given, refuse: Refuse) {
  if (!isInstalled(BEDROCK_SDK)) refuse('provider', `bedrock needs \`npm install ${BEDROCK_SDK}\``);
  // The SDK's default would send data to a region that nobody chose.
  const region = settings.region ?? fromEnvironment('AWS_REGION') ?? fromEnvironment('AWS_DEFAULT_REGION');
  if (!region) refuse('region', 'no region for bedrock: set AWS_REGION or pass region');
  else if (!/^[a-z]+(-[a-z]+)+-\d+$/.test(region)) refuse('region', "expected an AWS region, such as 'us-east-1'");

  if (!settings.credentials) return { region, apiKey: settings.apiKey || fromEnvironment('AWS_BEARER_TOKEN_BEDROCK') };
  if (settings.apiKey) refuse('credentials', 'pass apiKey or credentials, not both');
  return { region, apiKey: undefined };
}

function access(settings: Given, refuse: Refuse): Pick<Given, 'apiKey' | 'region'> {
  const { provider } = settings;
  if (provider === 'bedrock') return bedrockAccess(settings, refuse);
  for (const field of ['region', 'credentials'] as const) if (settings[field]) refuse(field, 'only bedrock takes this');
  if (provider === 'openai-compatible') {
    if (!settings.baseUrl) refuse('baseUrl', `required for ${provider}, such as 'http://localhost:11434/v1'`);
    return { apiKey: settings.apiKey || undefined };
  }
  const apiKey = settings.apiKey || fromEnvironment(KEY_VARIABLES[provider]);
  if (!apiKey) refuse('apiKey', `no key for ${provider}: set ${KEY_VARIABLES[provider]} or pass apiKey`);
  return { apiKey };
}

/** There is always a limit, so that the cost of a call has an upper bound. */
function defaultOutputTokens({ provider, contextWindow }: Given): number {
  if (provider !== 'openai-compatible') return HOSTED_OUTPUT_TOKENS;
  return Math.min(COMPATIBLE_OUTPUT_TOKENS, Math.floor(contextWindow / 4));
}

/** The long form of a model option. Parsing fills `apiKey` and `region` from the provider's environment variables. */
export const modelSettings = given.transform((settings, context) => {
  const { provider, seed, reasoning, maxOutputTokens = defaultOutputTokens(settings) } = settings;
  const refuse: Refuse = (field, message) => context.addIssue({ code: 'custom', path: [field], message });
  const { apiKey, region } = access(settings, refuse);

  if (apiKey && /[^ -~]/.test(apiKey)) refuse('apiKey', 'the key has a line break or a non-ASCII character in it');
  if (seed !== undefined && provider !== 'gemini' && provider !== 'openai-compatible') {
    refuse('seed', `${provider} takes no seed; only gemini and openai-compatible do`);
  }
  if (provider === 'gemini' && (reasoning === 'xhigh' || reasoning === 'max')) {
    refuse('reasoning', "gemini's highest level is 'high'");
  }
  return { ...settings, apiKey, region, maxOutputTokens };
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

export function secretsOf({ apiKey, credentials }: ModelSettings): string[] {
  return [apiKey, credentials?.secretAccessKey, credentials?.sessionToken].filter((secret) => secret !== undefined);
}
