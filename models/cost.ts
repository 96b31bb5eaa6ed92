import type { TokenUsage } from '../core/types/model.ts';
import type { ModelSettings, Price } from './settings.ts';

/** USD, or null if it cannot be known. */
export type Pricer = (usage: TokenUsage) => number | null;

const SELLERS = { anthropic: 'anthropic', openai: 'openai', gemini: 'google', bedrock: 'aws', vertex: 'google' };
const NO_USAGE = { input_tokens: 0, output_tokens: 0 };
/** Anthropic and OpenAI charge this much more for a token that is written to the cache. Others report no writes. */
const CACHE_WRITE_PREMIUM = 1.25;

function atPrice({ input, output, cacheRead = input, cacheWrite = input * CACHE_WRITE_PREMIUM }: Price): Pricer {
  return ({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }) => {
    const uncached = inputTokens - cacheReadTokens - cacheWriteTokens;
    return (
      (uncached * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6
    );
  };
}

export async function loadPricer({
  price,
  provider,
  model,
  baseUrl,
}: Pick<ModelSettings, 'price' | 'provider' | 'model'> & { baseUrl?: string }): Promise<Pricer> {
  if (price) return atPrice(price);

  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  // A compatible endpoint is known by its address alone: the same model name costs something else on every host.
  const seller = findProvider(
    provider === 'openai-compatible' ? { providerApiUrl: baseUrl } : { providerId: SELLERS[provider] },
  );
  const entry = seller && calcPrice(NO_USAGE, model, { providerId: seller.id });
  // The catalogue lists some models without a price, and totals those as zero.
  if (entry?.model_price.input_mtok === undefined) return () => null;
  // Only the catalogue search is cached: the price still depends on the prompt's size and on the date.
  const found = { provider: { ...entry.provider, models: [entry.model] } };

  return (usage) => {
    const tokens = {
      input_tokens: usage.inputTokens,
      output_tokens: usage.outputTokens,
      cache_read_tokens: usage.cacheReadTokens,
      cache_write_tokens: usage.cacheWriteTokens,
    };
    return calcPrice(tokens, model, found)?.total_price ?? null;
  };
}
