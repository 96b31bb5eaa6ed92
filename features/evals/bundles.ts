// Evals compare versions of skill bundles, which are another feature's. This is all that they know of them.

import type { Agent, AgentSettings } from '../../activities/agents.ts';
import type { Services } from '../../activities/step.ts';
import type { Settings } from '../../config/settings.ts';
import type { Store } from '../../store/index.ts';
import { canonical } from '../../values/digest.ts';
export type AgentChange = (settings: AgentSettings) => AgentSettings;

export interface BundleSource {
  /** The agent with these versions, each as `name@version`, in place of those in force. */
  named(store: Store, tenant: string, labels: string[]): Promise<AgentChange>;
  /** The agent with the config's folder as it stands, whether or not a harness has loaded that yet. */
  asConfigured(store: Store, tenant: string, settings: Settings): Promise<AgentChange>;
}

declare module '../../activities/extension.ts' {
  interface StepExtension {
    bundles?: BundleSource;
  }
}

export const bundleSourceOf = ({ extensions }: Services) => extensions.find(({ bundles }) => bundles)?.bundles;

export function withAgentsChanged(services: Services, change: AgentChange): Services {
  const made = new Map<string, Agent>();
  return {
    ...services,
    agents(profile) {
      const agent = made.get(canonical(profile)) ?? services.agents(profile).vary(change);
      made.set(canonical(profile), agent);
      return agent;
    },
  };
}
