import { mostTokensOf } from '../core/prompt/model-request.ts';
import { type Quote, standInPrice, tidy } from '../core/types/budget.ts';
import type { Model, ModelError, ModelReply, TokenUsage } from '../core/types/model.ts';
import type { ConfiguredModel } from './options.ts';

/** For a user's own model that states no limit. */
const ASSUMED_OUTPUT_TOKENS = 16_384;

const usageOf = (inputTokens: number, outputTokens: number, cacheWriteTokens = 0): TokenUsage => ({
  inputTokens,
  outputTokens,
  cacheReadTokens: 0,
  cacheWriteTokens,
});

/** The price is checked, because a user's own model may return anything. */
async function priceOf(model: Model, usage: TokenUsage): Promise<number | null> {
  const usd = await model.price?.(usage);
  return typeof usd === 'number' && usd >= 0 && Number.isFinite(usd) ? usd : null;
}

/** The most that a call can cost: no token comes from the cache, every one is written to it, and the reply is as long as may be. */
export async function quoteFor(
  { model, timeoutMs }: Pick<ConfiguredModel, 'model' | 'timeoutMs'>,
  inputTokens: number,
): Promise<Quote & { priced: boolean }> {
  const outputTokens = model.sampling.maxOutputTokens ?? ASSUMED_OUTPUT_TOKENS;
  const cases = [usageOf(inputTokens, 0), usageOf(inputTokens, 0, inputTokens), usageOf(inputTokens, outputTokens)];
  const prices = await Promise.all(cases.map((usage) => priceOf(model, usage)));
  const [plain = 0, cached = 0, whole = 0] = cases.map((usage, index) => prices[index] ?? standInPrice(usage));
  return {
    inputTokens,
    outputTokens,
    inputUsd: Math.max(plain, cached),
    usdPerOutputToken: (whole - plain) / outputTokens,
    timeMs: timeoutMs,
    priced: !prices.includes(null),
  };
}

/** What an answered call counts for. Whatever the provider did not report is taken at its upper bound. */
export async function chargeFor(
  model: Model,
  quote: Quote,
  { usage, costUsd, parts }: Pick<ModelReply, 'usage' | 'costUsd' | 'parts'>,
) {
  const mostOutput = () => Math.min(mostTokensOf({ role: 'assistant', origin: '', parts }), quote.outputTokens);
  const counted = usage ?? usageOf(quote.inputTokens, mostOutput());
  const usd = costUsd ?? (await priceOf(model, counted)) ?? standInPrice(counted);
  return { usd: tidy(Math.max(usd, 0)), tokens: Math.max(counted.inputTokens + counted.outputTokens, 0) };
}

/** What a failed call counts for. Undefined if that may be its whole reservation. */
export async function chargeForFailure(model: Model, quote: Quote, { unbilled, mostOutputTokens }: ModelError) {
  if (unbilled) return { usd: 0, tokens: 0 };
  if (mostOutputTokens === null) return undefined;
  const outputTokens = Math.min(mostOutputTokens, quote.outputTokens);
  const usage = usageOf(quote.inputTokens, outputTokens, quote.inputTokens);
  return chargeFor(model, quote, { usage, costUsd: null, parts: [] });
}
