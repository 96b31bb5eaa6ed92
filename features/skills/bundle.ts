// A skill bundle: what an agent is told, and what it is held to. It is plain data, and holds no code.
import { z } from 'zod';
import { tenantAudience } from '../../core/types/identity.ts';
import { digestOf } from '../../values/digest.ts';
import { duration } from '../../values/duration.ts';
import { cleanText } from '../../values/text.ts';
import { scenario } from '../evals/schema/scenario.ts';
import { MAIN_FILE } from './compose.ts';
import { checkPattern } from './patterns.ts';

export const SKILL_LIMITS = {
  promptChars: 100_000,
  fileChars: 200_000,
  files: 200,
  /** Of all the files together. */
  filesChars: 1_000_000,
  examples: 50,
  guardrails: 50,
  scenarios: 300,
  scenarioNameChars: 120,
  /** For each tenant. */
  names: 200,
  versions: 1000,
} as const;

export const skillName = z
  .string()
  .max(64)
  .regex(
    /^[\p{Ll}\p{Lo}\p{N}]+(?:[.-][\p{Ll}\p{Lo}\p{N}]+)*$/u,
    'expected lowercase letters and digits, with single hyphens or dots between them',
  );

const text = (max: number) => z.string().overwrite(cleanText).trim().max(max);
const names = z.array(z.string().min(1).max(200)).max(500);
const count = z.int().positive();

const guardrail = z.strictObject({
  on: z.enum(['input', 'output']),
  pattern: z
    .string()
    .max(1000)
    .superRefine((pattern, context) => {
      const message = pattern.length <= 1000 && checkPattern(pattern);
      if (message) context.addIssue({ code: 'custom', message });
    })
    .describe('RE2 syntax, matched without regard to case. Text that matches is blocked'),
  reason: text(500).min(1),
});
export type PatternGuardrail = z.infer<typeof guardrail>;

const budgets = z.strictObject({
  session: z
    .strictObject({
      usd: z.number().positive(),
      tokens: count,
      steps: count,
      time: z.union([z.number(), z.string()]).pipe(duration),
    })
    .partial()
    .prefault({}),
  turn: z
    .strictObject({ modelCalls: count, toolCalls: count, writes: z.int().min(0) })
    .partial()
    .prefault({}),
});

const files = z
  .record(z.string().min(1).max(300), z.string().overwrite(cleanText).max(SKILL_LIMITS.fileChars))
  .refine((all) => Object.keys(all).length <= SKILL_LIMITS.files, `at most ${SKILL_LIMITS.files} files`)
  .refine(
    (all) => Object.values(all).reduce((sum, each) => sum + each.length, 0) <= SKILL_LIMITS.filesChars,
    `at most ${SKILL_LIMITS.filesChars} characters in all`,
  )
  .refine((all) => !Object.hasOwn(all, MAIN_FILE), `${MAIN_FILE} is the prompt`);

export const skillFields = z.strictObject({
  name: skillName,
  description: text(1024).min(1),
  prompt: text(SKILL_LIMITS.promptChars).default(''),
  load: z
    .enum(['always', 'on_demand'])
    .default('always')
    .describe("With 'on_demand' the model sees the description, and reads the prompt if it needs it"),
  appliesTo: z
    .strictObject({ roles: names.min(1), agents: names.min(1), audiences: z.array(tenantAudience).min(1) })
    .partial()
    .prefault({})
    .describe('A list that is left out means all'),
  tools: names.optional().describe("Which of the agent's tools it uses. It cannot add one"),
  examples: z
    .array(z.strictObject({ input: text(4000).min(1), reply: text(4000).min(1) }))
    .max(SKILL_LIMITS.examples)
    .default([]),
  guardrails: z.array(guardrail).max(SKILL_LIMITS.guardrails).default([]),
  budgets: budgets.prefault({}),
  threshold: z.number().min(0).max(1).default(1).describe('The share of its scenarios that it must pass'),
  files: files.default({}).describe('By path. The model reads one when it needs it'),
  scenarios: z.array(scenario).max(SKILL_LIMITS.scenarios).default([]),
});

export const skillBundle = skillFields.superRefine(({ scenarios, appliesTo }, context) => {
  for (const [index, { name, session, role, agent, audience = 'operator' }] of scenarios.entries()) {
    const refuse = (field: string, message: string) =>
      context.addIssue({ code: 'custom', path: ['scenarios', index, field], message: `"${name}" ${message}` });
    if (scenarios.findIndex((other) => other.name === name) < index) refuse('name', 'is the name of two scenarios');
    if (name.length > SKILL_LIMITS.scenarioNameChars)
      refuse('name', `is over ${SKILL_LIMITS.scenarioNameChars} characters`);
    if (session) {
      refuse(
        'session',
        "was made from a session, and a bundle is never erased. Take out people's data, and this field",
      );
    }
    // It would pass without the bundle having any part in it.
    const reach = {
      role: [role, appliesTo.roles],
      agent: [agent, appliesTo.agents],
      audience: [audience, appliesTo.audiences],
    } as const;
    for (const [field, [given, allowed]] of Object.entries(reach)) {
      if (given && allowed?.every((each) => each !== given))
        refuse(field, `would not load the bundle. Set it to ${allowed.join(' or ')}`);
    }
  }
});
export type SkillBundle = z.output<typeof skillBundle>;
export type SkillBundleInput = z.input<typeof skillBundle>;

export const skillRef = z.object({
  name: z.string(),
  version: z.int(),
  digest: z.string().describe('SHA-256 of the whole bundle'),
});
export type SkillRef = z.infer<typeof skillRef>;

export interface LoadedSkill extends SkillRef {
  bundle: SkillBundle;
}

/** Version 0 is for a bundle that has not been stored. */
export function asLoaded(bundle: SkillBundle, version = 0): LoadedSkill {
  return { name: bundle.name, version, digest: digestOf(bundle), bundle };
}

export const labelOf = ({ name, version }: Pick<SkillRef, 'name' | 'version'>) => `${name}@${version}`;
