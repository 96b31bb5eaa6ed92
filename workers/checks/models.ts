// What start-up and `doctor` find out about the configured models.

import type { Settings } from '../../config/settings.ts';
import type { Logger } from '../../core/logger.ts';
import { originOf } from '../../core/types/transcript.ts';
import type { ConfiguredModel } from '../../models/options.ts';
import { quoteFor } from '../../models/quote.ts';
import { messageOf } from '../../values/text.ts';

export type { ConfiguredModel };

interface ModelNotice {
  detail: string;
  fix: string;
}

/** Every text model that any agent, audience or tenant may call. */
export function modelsIn(settings: Settings): ConfiguredModel[] {
  const tenants = [...settings.tenants.values()];
  const all = [
    ...settings.agents.values(),
    ...Object.values(settings.audiences),
    ...tenants,
    ...tenants.flatMap(({ audiences }) => Object.values(audiences)),
  ].flatMap((each) => Object.values(each.models ?? {}).flat());
  return [...new Set(all.filter((each): each is ConfiguredModel => 'call' in each.model))];
}

export async function priceNotice(configured: ConfiguredModel): Promise<ModelNotice | undefined> {
  if ((await quoteFor(configured, 1)).priced) return undefined;
  const { provider, model } = configured.model;
  const line = `{ provider: '${provider}', model: '${model}', price: { input: …, output: … } }`;
  return {
    detail: `${originOf(configured.model)} has no known price. It counts at a stand-in price, and is not called under a cap on money that you set.`,
    fix:
      configured.endpoint === null
        ? 'Give it a price(usage) method.'
        : `Add its price in USD per million tokens, or 0 if it is free: ${line}`,
  };
}

/** Lowers the model's window to its server's, and says so if that changed it or could not be done. */
export async function windowNotice(configured: ConfiguredModel): Promise<ModelNotice | undefined> {
  const [name, assumed] = [originOf(configured.model), configured.contextWindow];
  try {
    const served = await configured.learnWindow?.();
    if (!served || served.tokens >= assumed) return undefined;
    return {
      detail: `${name} is served with a window of ${served.tokens} tokens, so sessions keep within that and not ${assumed}.`,
      fix: served.remedy,
    };
  } catch (error) {
    return {
      detail: `${name} could not be asked for its window, so ${assumed} tokens are assumed. ${messageOf(error)}`,
      fix: 'Start its server first, or set contextWindow to what the server gives it.',
    };
  }
}

/** Run this before any manifest is built, because a manifest records its models' windows. */
export async function checkModels(settings: Settings, logger: Logger): Promise<void> {
  const found = await Promise.all(modelsIn(settings).flatMap((each) => [priceNotice(each), windowNotice(each)]));
  const lines = found.flatMap((notice) => (notice ? `${notice.detail} ${notice.fix}` : []));
  for (const line of new Set(lines)) logger.warn({}, line);
}
