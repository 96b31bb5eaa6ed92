import { BridleError } from '../values/errors.ts';
import type { ModelOptions } from './options.ts';

/** The models to use when the configuration names none, or undefined if the environment offers none either. */
export function modelsFromEnvironment(
  env: Record<string, string | undefined> = process.env,
): { fetch: ModelOptions; reason?: ModelOptions } | undefined {
  const { BRIDLE_MODEL_URL: baseUrl, BRIDLE_MODEL: model, BRIDLE_MODEL_API_KEY: apiKey } = env;
  if (baseUrl && model) return { fetch: { provider: 'openai-compatible', baseUrl, model, ...(apiKey && { apiKey }) } };
  // Falling through would send to a hosted provider what was meant for a local one.
  if (baseUrl) throw new BridleError('invalid_config', 'BRIDLE_MODEL_URL is set, so BRIDLE_MODEL must name a model.');

  if (env.ANTHROPIC_API_KEY) return hosted('anthropic', env.ANTHROPIC_API_KEY, 'claude-haiku-5-5', 'claude-opus-5-5');
  if (env.OPENAI_API_KEY) return hosted('openai', env.OPENAI_API_KEY, 'gpt-6-luna', 'gpt-6.1-sol');
  if (env.GEMINI_API_KEY) return hosted('gemini', env.GEMINI_API_KEY, 'gemini-3.5-flash-lite', 'gemini-3.8-flash');
  return undefined;
}

function hosted(provider: 'anthropic' | 'openai' | 'gemini', apiKey: string, small: string, large: string) {
  return { fetch: { provider, model: small, apiKey }, reason: { provider, model: large, apiKey } };
}
