import { isAbsolute, relative, sep } from 'node:path';
import type { Settings } from '../../config/settings.ts';
import { BridleError } from '../../values/errors.ts';
import { adoptBundles } from './adoption.ts';
import type { SkillServices } from './evaluation.ts';
import { createSkillPath, type SkillPath } from './path.ts';

interface Surroundings {
  tenants: ReadonlySet<string>;
  onProgress?(message: string): void;
  defer(cleanUp: () => unknown): void;
}

function isWithin(inner: string, outer: string): boolean {
  const path = relative(outer, inner);
  return path.split(sep)[0] !== '..' && !isAbsolute(path);
}

/** Or else an agent could write a bundle, and the next start would load it. */
export function requireSkillsOutOfReach({ agents, skills }: Settings): void {
  const folder = skills.folder?.path;
  if (folder === undefined) return;
  for (const { spec, writesUnder } of [...agents.values()].flatMap(({ tools }) => tools)) {
    if (writesUnder === undefined || !(isWithin(folder, writesUnder) || isWithin(writesUnder, folder))) continue;
    const problem = `the tool ${spec.name} could write in ${folder}. Move one of the two folders`;
    throw new BridleError('invalid_config', `The config is not valid. skills: ${problem}`);
  }
}

/** Resolves once the config's bundles are in force, or refused. */
export async function startSkills(
  settings: Settings,
  services: SkillServices,
  { tenants, onProgress, defer }: Surroundings,
): Promise<SkillPath> {
  const { store, logger } = services;
  const { folder, review = false } = settings.skills;
  const path = createSkillPath(services);
  defer(path.stop);
  const found = folder?.skills ?? [];
  for (const { bundle, notes } of found) for (const note of notes) onProgress?.(`${bundle.name}: ${note}`);
  const bundles = found.map(({ bundle }) => bundle);
  const adoption = { store: store.skills, path, logger, review, onProgress };
  for (const tenant of tenants) await adoptBundles(adoption, tenant, bundles);
  return path;
}
