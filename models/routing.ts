// Which models a tenant's calls may go to, and which of them see the real values.
import type { Audience } from '../core/types/identity.ts';
import { originOf } from '../core/types/transcript.ts';
import type { BypassReason } from '../privacy/schema.ts';
import type { ConfiguredModel } from './options.ts';

export interface RoutingPolicy {
  privacyMode: 'auto' | 'proxy_required' | 'native';
  /** True for the default list, else the providers, `provider/model`s and origins that are allowed. */
  federal: boolean | string[];
  sovereign: boolean;
}

export interface Clearance {
  /** Null if what it is sent must be masked. */
  bypass: BypassReason | null;
  /** Federal mode does not allow it. */
  refused: boolean;
}

export type Route = ConfiguredModel & Clearance;

/** All that one attempt needs of a route. */
export type Callable = Pick<Route, 'model' | 'timeoutMs' | 'endpoint'> & Partial<Pick<Route, 'retry'>> & Clearance;

interface Destination {
  provider: string;
  model: string;
  privacy: 'partial' | 'full';
  endpoint?: string | null;
}

/** Providers whose APIs a tenant cannot run itself, so `privacy: 'full'` does not clear them. */
const HOSTED_PROVIDERS = ['anthropic', 'openai', 'gemini', 'vertex'];

function isFederallyCleared(destination: Destination, list: true | string[]): boolean {
  const { provider, privacy, endpoint } = destination;
  if (list === true) return provider === 'bedrock' || (privacy === 'full' && !HOSTED_PROVIDERS.includes(provider));
  if (list.some((entry) => URL.canParse(entry) && /^http/.test(entry) && new URL(entry).origin === endpoint))
    return true;
  // A model's name clears nothing here, as any host may serve a model of that name.
  if (provider === 'openai-compatible' && privacy !== 'full') return false;
  return list.includes(provider) || list.includes(originOf(destination));
}

function bypassOf({ privacy }: Destination, { privacyMode, sovereign }: RoutingPolicy): BypassReason | null {
  if (privacyMode === 'proxy_required') return null;
  if (sovereign) return 'tenant_sovereign';
  if (privacy === 'full') return 'provider_privacy_full';
  return privacyMode === 'native' ? 'tenant_native' : null;
}

export function clearanceOf(destination: Destination, policy: RoutingPolicy, audience?: Audience): Clearance {
  return {
    bypass: audience === 'tier_0_public' || audience === 'partner' ? null : bypassOf(destination, policy),
    refused: policy.federal !== false && !isFederallyCleared(destination, policy.federal),
  };
}

export function routeTo<
  To extends Omit<Destination, 'provider' | 'model'> & { model: Pick<Destination, 'provider' | 'model'> },
>(configured: To, policy: RoutingPolicy, audience: Audience): To & Clearance {
  const { provider, model } = configured.model;
  return { ...configured, ...clearanceOf({ ...configured, provider, model }, policy, audience) };
}
