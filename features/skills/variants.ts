// Agents with other bundles than those in force, for evals.

import type { AgentSettings } from '../../activities/agents.ts';
import { BridleError } from '../../values/errors.ts';
import type { BundleSource } from '../evals/bundles.ts';
import type { LoadedSkill } from './bundle.ts';
import { asLoaded } from './bundle.ts';
import { replacing } from './compose.ts';
import { versionOf } from './history.ts';
import { configuredSkills } from './options.ts';
import { skillsIn } from './store.ts';

declare module '../../activities/agents.ts' {
  interface AgentSettings {
    /** In place of the tenant's bundles that are in force. */
    skills?: readonly LoadedSkill[];
  }
}

export const withSkills = (settings: AgentSettings, skills: readonly LoadedSkill[]): AgentSettings => ({
  ...settings,
  skills,
});

export const bundles: BundleSource = {
  async named(store, tenant, labels) {
    const history = await skillsIn(store).history(tenant);
    const named = labels.map((label) => {
      const [name = '', version] = label.split('@');
      return versionOf(history, { name, version: Number(version) });
    });
    if (new Set(named.map(({ name }) => name)).size < named.length)
      throw new BridleError('invalid_request', 'skills: name each bundle once');
    const chosen = await Promise.all(named.map((each) => skillsIn(store).read(tenant, each)));
    const skills = chosen.length > 0 ? replacing(await skillsIn(store).inForce(tenant), chosen) : [];
    return (settings) => withSkills(settings, skills);
  },

  async asConfigured(store, tenant, settings) {
    const inForce = await skillsIn(store).inForce(tenant);
    const changed = (await configuredSkills(settings))
      .map(({ bundle }) => asLoaded(bundle))
      .filter(({ digest }) => !inForce.some((each) => each.digest === digest));
    return (settings) => withSkills(settings, replacing(inForce, changed));
  },
};
