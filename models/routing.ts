// Which models a tenant's calls may go to, and which of them see the real values.
import type { Audience } from '../core/identity.ts';
import type { BypassReason } from '../core/privacy/schema.ts';
import { originOf } from '../core/transcript.ts';
import type { ConfiguredModel } from './options.ts';

export interface RoutingPolicy {
  privacyMode: 'auto' | 'proxy_required' | 'native';
  /** True for the default list, else the providers and `provider/model`s that are allowed. */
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

interface Destination {
  provider: string;
  model: string;
  privacy: 'partial' | 'full';
}

/** Their own APIs, which are not the tenant's to run or to clear. */
export const HOSTED_PROVIDERS = ['anthropic', 'openai', 'gemini'];

function isFederallyCleared(destination: Destination, list: true | string[]): boolean {
  const { provider, privacy } = destination;
  if (list !== true) return list.includes(provider) || list.includes(originOf(destination));
  return provider === 'bedrock' || (privacy === 'full' && !HOSTED_PROVIDERS.includes(provider));
}

function bypassOf({ privacy }: Destination, { privacyMode, sovereign }: RoutingPolicy): BypassReason | null {
  if (privacyMode === 'proxy_required') return null;
  if (sovereign) return 'tenant_sovereign';
  if (privacy === 'full') return 'provider_privacy_full';
  return privacyMode === 'native' ? 'tenant_native' : null;
}

export function clearanceOf(destination: Destination, policy: RoutingPolicy, audience?: Audience): Clearance {
  return {
    bypass: audience === 'tier_0_public' ? null : bypassOf(destination, policy),
    refused: policy.federal !== false && !isFederallyCleared(destination, policy.federal),
  };
}

export function routeTo(configured: ConfiguredModel, policy: RoutingPolicy, audience: Audience): Route {
  const { provider, model } = configured.model;
  return { ...configured, ...clearanceOf({ provider, model, privacy: configured.privacy }, policy, audience) };
}
