import {
  type Model,
  type ModelCallOptions,
  ModelError,
  type ModelReply,
  type ModelRequest,
  type RelayOptions,
  type TokenUsage,
} from '../core/types/model.ts';
import { originOf } from '../core/types/transcript.ts';
import { targetOf } from './access.ts';
import { loadPricer, type Pricer } from './cost.ts';
import type { Dialect } from './dialect.ts';
import { Draft } from './draft.ts';
import { exchange } from './exchange.ts';
import { refusesReasoning, withoutSecrets } from './failures.ts';
import type { Unopened } from './inline-reasoning.ts';
import { bodyWriter } from './request-body.ts';
import { requireFit, type ServedWindow, servedWindow } from './served-window.ts';
import { type ModelSettings, outputLimitOf, samplingOf } from './settings.ts';

export interface Adapter {
  model: Model & { readonly contextWindow: number };
  /** For a compatible endpoint: lowers the model's window to the server's. Rejects if the server cannot be asked now. */
  learnWindow?(): Promise<ServedWindow | null>;
}

/** Counts that do not add up are no better than none, and must not lower a session's spend. */
function isCredible(usage: TokenUsage): boolean {
  const areCounts = Object.values(usage).every((count) => Number.isSafeInteger(count) && count >= 0);
  return areCounts && usage.inputTokens > 0 && usage.cacheReadTokens + usage.cacheWriteTokens <= usage.inputTokens;
}

/** A provider's API as a `Model`, with what is learnt of it from one call to the next. */
export function createAdapter(settings: ModelSettings, dialect: Dialect): Adapter {
  const origin = originOf(settings);
  const isCompatible = settings.provider === 'openai-compatible';
  const writer = bodyWriter(dialect, origin);
  const route = { ...dialect.route, headers: { 'content-type': 'application/json', ...dialect.route.headers } };
  const { secretAccessKey, sessionToken } = settings.credentials ?? {};
  let pricing: Promise<Pricer> | undefined;
  /** Whether the latest whole text started inside its reasoning. Null before there is one. */
  let wasUnopened: boolean | null = null;
  /** `unreachable` if the server was asked, and is to be asked again. */
  let served: ServedWindow | 'unreachable' | null = null;

  const contextWindow = () =>
    Math.min(settings.contextWindow, served && served !== 'unreachable' ? served.tokens : Infinity);

  function unopened(): Unopened {
    if (!isCompatible) return 'impossible';
    if (wasUnopened) return 'expected';
    // A server that tells its window runs the model's own chat template, which may write the opening tag.
    return wasUnopened === null && served && served !== 'unreachable' ? 'suspected' : 'possible';
  }

  async function learnWindow() {
    served = 'unreachable';
    served = await servedWindow(settings);
    return served;
  }

  async function price(usage: TokenUsage) {
    pricing ??= loadPricer(settings);
    return (await pricing)(usage);
  }

  async function attempt(bodyOf: () => Buffer, options: ModelCallOptions | RelayOptions): Promise<ModelReply> {
    const secrets = [secretAccessKey, sessionToken].filter((secret) => secret !== undefined);
    // A relayed reply is recorded as the external loop received it.
    const draft = 'onText' in options ? new Draft(options.onText, unopened()) : new Draft(() => {}, null);
    try {
      const target = await targetOf(settings, route);
      secrets.push(...target.secrets);
      const stop = await exchange(settings, dialect, { target, body: bodyOf(), draft, options });
      const parts = draft.finish();
      // The server answers calls but not the question about its window, so asking again would only delay them.
      if (served === 'unreachable') served = null;
      if (stop === 'complete') wasUnopened = draft.wasUnopened ?? wasUnopened;
      const usage = draft.usage && isCredible(draft.usage) ? draft.usage : null;
      return { parts, stop, version: draft.version, usage, costUsd: usage && (await price(usage)) };
    } catch (error) {
      throw error instanceof ModelError ? withoutSecrets(error, origin, secrets) : error;
    }
  }

  async function call(request: ModelRequest, options: ModelCallOptions): Promise<ModelReply> {
    // If it is still down, the call itself says why.
    if (served === 'unreachable') await learnWindow().catch(() => {});
    const bodyOf = () => {
      if (served !== 'unreachable' && served?.truncates) requireFit(request, served);
      return writer.write(request, outputLimitOf(settings, contextWindow()));
    };
    try {
      return await attempt(bodyOf, options);
    } catch (error) {
      // The refusal cost nothing, and would recur for the rest of the session unless the reasoning is dropped.
      if (refusesReasoning(error) && writer.dropReasoning(request)) return attempt(bodyOf, options);
      throw error;
    }
  }

  return {
    learnWindow: isCompatible ? learnWindow : undefined,
    model: {
      provider: settings.provider,
      model: settings.model,
      privacy: settings.privacy,
      get sampling() {
        return samplingOf(settings, contextWindow());
      },
      get contextWindow() {
        return contextWindow();
      },
      price,
      call,
      ...(isCompatible && { relay: (body, options) => attempt(() => Buffer.from(body), options) }),
    },
  };
}
