import { resolve } from 'node:path';
import { z } from 'zod';
import { timeout } from '../../values/duration.ts';
import { messageOf } from '../../values/text.ts';
import { readSkills } from './folder.ts';

const folder = z.string().transform((path, context) => {
  try {
    return { path: resolve(path), skills: readSkills(path) };
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});

const options = z.strictObject({
  /** One skill, or a folder of them. What changes in it is proposed and evaluated at the next start. */
  folder: folder.optional(),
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

export type SkillsOptions = string | z.input<typeof options>;

export const skillsOptions = z.preprocess(
  (given = {}) => (typeof given === 'string' ? { folder: given } : given),
  options,
);
