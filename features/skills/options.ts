import { isAbsolute, relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { invalidConfig } from '../../config/extension.ts';
import type { Settings } from '../../config/settings.ts';
import { timeout } from '../../values/duration.ts';
import { messageOf } from '../../values/text.ts';

const settings = z.strictObject({
  /** One skill, or a folder of them. What changes in it is proposed and evaluated at the next start. */
  folder: z
    .string()
    .transform((path) => resolve(path))
    .optional(),
  /** Whether the folder's bundles wait for a reviewer. Default true in `bridle serve`, and false elsewhere. */
  review: z.boolean().optional(),
  /** When a version's production score has fallen far enough to return to the one before. */
  demotion: z
    .strictObject({
      automatic: z.boolean().default(true),
      minSessions: z.int().min(5).max(500).default(30),
      drop: z.number().positive().max(1).default(0.1),
      every: timeout.prefault('1m'),
    })
    .prefault({}),
});

export type SkillsOptions = string | z.input<typeof settings>;

const skills = z.preprocess(
  (given = {}) => (typeof given === 'string' ? { folder: given } : given),
  settings,
) as z.ZodType<z.output<typeof settings>, SkillsOptions | undefined>;

export const options = { top: { skills } };

declare module '../../config/extension.ts' {
  interface TopOptions {
    /** A folder of skill bundles, or that and how they are approved and demoted. */
    skills: typeof skills;
  }
}

function isWithin(inner: string, outer: string): boolean {
  const path = relative(outer, inner);
  return path.split(sep)[0] !== '..' && !isAbsolute(path);
}

/** Or else an agent could write a bundle, and the next start would load it. */
export function requireSkillsOutOfReach({ agents, skills }: Settings): void {
  const { folder } = skills;
  if (folder === undefined) return;
  for (const { spec, writesUnder } of [...agents.values()].flatMap(({ tools }) => tools)) {
    if (writesUnder === undefined || !(isWithin(folder, writesUnder) || isWithin(writesUnder, folder))) continue;
    const problem = `the tool ${spec.name} could write in ${folder}. Move one of the two folders`;
    throw invalidConfig(`skills: ${problem}`);
  }
}

/** The bundles in the config's folder, if it has one. */
export async function configuredSkills({ skills: { folder } }: Settings) {
  if (folder === undefined) return [];
  const { readSkills } = await import('./folder.ts');
  try {
    return readSkills(folder);
  } catch (error) {
    throw invalidConfig(`skills.folder: ${messageOf(error)}`);
  }
}
