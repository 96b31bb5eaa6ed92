import type { TokenUsage } from '../core/model.ts';
import type { ModelSettings, Price } from './settings.ts';

/** USD, or null if it cannot be known. */
export type Pricer = (usage: TokenUsage) => number | null;

function atPrice({ input, output, cacheRead = input, cacheWrite = input }: Price): Pricer {
  return ({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }) => {
    const uncached = inputTokens - cacheReadTokens - cacheWriteTokens;
    return (
      (uncached * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6
    );
  };
}

export async function loadPricer({ price, provider, model, baseUrl }: ModelSettings): Promise<Pricer> {
  if (price) return atPrice(price);

  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  // A compatible endpoint is known by its address alone: the same model name costs something else on every host.
  const seller = findProvider(
    provider === 'openai-compatible' ? { providerApiUrl: baseUrl } : { providerId: provider },
  );
  if (!seller) return () => null;

  return (usage) => {
    const tokens = {
      input_tokens: usage.inputTokens,
      output_tokens: usage.outputTokens,
      cache_read_tokens: usage.cacheReadTokens,
      cache_write_tokens: usage.cacheWriteTokens,
    };
    const listed = calcPrice(tokens, model, { providerId: seller.id });
    // The catalogue lists some models without a price, and totals those as zero.
    return listed && listed.model_price.input_mtok !== undefined ? listed.total_price : null;
  };
}
