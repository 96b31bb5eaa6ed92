// What a feature adds to the config. A feature declares its options in these interfaces, with `declare module`.

import type { z } from 'zod';
import type { AgentSettings } from '../activities/agents.ts';
import type { Profile } from '../core/types/identity.ts';
import type { Tool } from '../core/types/tool.ts';
import { BridleError } from '../values/errors.ts';
import type { Settings } from './settings.ts';
// biome-ignore-start lint/suspicious/noEmptyInterface: features fill them
export interface TopOptions {}
export interface AgentOptions {}
export interface TenantOptions {}
export interface IngressOptions {}
// biome-ignore-end lint/suspicious/noEmptyInterface: features fill them

/** An interface of schemas, as zod takes one. */
export type Shape<Options> = { [Name in keyof Options]: Options[Name] };

export type Given<Options> = { [Name in keyof Options]?: z.input<Options[Name]> };

interface Places {
  top: TopOptions;
  agent: AgentOptions;
  tenant: TenantOptions;
  ingress: IngressOptions;
}

export interface ConfigExtension {
  options?: { [Place in keyof Places]?: Partial<Places[Place]> };
  /** Throws for options that do not fit together. */
  check?(settings: Settings): void;
  /** Changes an agent once it has been narrowed to its profile. */
  adjustAgent?(agent: AgentSettings, settings: Settings, profile: Profile): AgentSettings;
  /** Every tool that `adjustAgent` may add, so that rules can name them. */
  tools?(settings: Settings): Tool[];
}

export function optionsAt<Place extends keyof Places>(
  extensions: readonly ConfigExtension[],
  place: Place,
): Shape<Places[Place]> {
  return Object.assign({}, ...extensions.map(({ options }) => options?.[place]));
}

export function invalidConfig(problem: string): BridleError {
  return new BridleError('invalid_config', `The config is not valid. ${problem}`);
}
