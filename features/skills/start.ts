import type { ApiServices } from '../../api/context.ts';
import type { StartUp } from '../feature.ts';
import { adoptBundles } from './adoption.ts';
import { watchForLostEvaluations } from './lost.ts';
import { configuredSkills } from './options.ts';
import { createSkillPath, type SkillPath } from './path.ts';
import { skillsIn } from './store.ts';

/** Resolves once the config's bundles are in force, or refused. */
export async function startSkills(
  services: ApiServices,
  { isCluster = false, onProgress, defer }: StartUp,
): Promise<SkillPath> {
  const { store, logger, settings, tenants } = services;
  const { review = isCluster } = settings.skills;
  const path = createSkillPath(services);
  defer(path.stop);
  const found = await configuredSkills(settings);
  for (const { bundle, notes } of found) for (const note of notes) onProgress?.(`${bundle.name}: ${note}`);
  const bundles = found.map(({ bundle }) => bundle);
  const adoption = { store: skillsIn(store), path, logger, review, onProgress };
  for (const tenant of tenants) await adoptBundles(adoption, tenant, bundles);
  defer(watchForLostEvaluations(store, tenants, logger));
  return path;
}
