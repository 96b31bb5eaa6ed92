// Skill bundles and their path to production, as the API takes and returns them.
import { z } from 'zod';
import { type SkillBundle, skillBundle, skillName, skillRef } from './bundle.ts';

export const skillStatus = z.enum([
  'proposed',
  'evaluating',
  'failed',
  'passed',
  'approved',
  'rejected',
  'active',
  'superseded',
  'demoted',
]);
export type SkillStatus = z.infer<typeof skillStatus>;

export const warningCode = z.enum([
  'no_scenarios',
  'threshold_lowered',
  'scenarios_dropped',
  'scenarios_changed',
  'scenarios_broken',
  'guardrails_removed',
  'tools_widened',
  'budgets_raised',
  'reach_changed',
  'failed_before',
]);

export const skillWarning = z.object({ code: warningCode, detail: z.string() });
export type SkillWarning = z.infer<typeof skillWarning>;

export const skillScenarioResult = z.object({
  skill: z.string().describe('The bundle that the scenario belongs to'),
  name: z.string(),
  origin: z
    .enum(['own', 'dropped', 'changed', 'other'])
    .describe("'dropped' and 'changed' are as the earlier version had them, and 'other' is another bundle's"),
  passed: z.boolean(),
  passedBefore: z.boolean().nullable().describe('With the bundles that were in force. Null if it was not run so'),
  problems: z.array(z.string()).describe('The checks that failed'),
});
export type SkillScenarioResult = z.infer<typeof skillScenarioResult>;

export const skillEvaluation = z.object({
  id: z.int(),
  run: z.string().nullable().describe('The eval run that has every trial. Null if there was nothing to play'),
  passed: z.boolean(),
  score: z.number().nullable().describe('The share of its own scenarios that passed. Null if it has none'),
  threshold: z.number(),
  refusals: z.array(z.string()).describe('Why it did not pass'),
  broke: z.array(z.string()).describe('The scenarios that pass without this version and fail with it, as skill/name'),
  warnings: z.array(skillWarning).describe('An approval must acknowledge each'),
  baseline: z.int().nullable().describe('The version that it was compared with'),
  against: z
    .array(skillRef)
    .describe('The version of it that was in force, and the bundles that can share a session with it'),
  scenarios: z.array(skillScenarioResult),
});
export type SkillEvaluation = z.infer<typeof skillEvaluation>;

export const productionScore = z.object({
  sessions: z.int().describe('The latest that loaded it. A subject counts once'),
  score: z.number().nullable().describe('The share with no failed turn, unverified reply or bad rating'),
  failed: z.int(),
  unverified: z.int(),
  ratedUp: z.int(),
  ratedDown: z.int(),
});
export type ProductionScore = z.infer<typeof productionScore>;

export const skillStep = z.object({
  seq: z.int(),
  type: z.enum(['proposed', 'evaluating', 'evaluated', 'interrupted', 'approved', 'rejected', 'promoted', 'demoted']),
  name: z.string(),
  version: z.int(),
  actor: z.string(),
  at: z.string(),
  note: z.string().optional().describe("A person's reason, or the harness's"),
  acknowledged: z.array(warningCode).optional(),
  restored: z.int().nullable().optional().describe('The version that a demotion returned to'),
});
export type SkillStep = z.infer<typeof skillStep>;

export const skillVersionSummary = skillRef.extend({
  description: z.string(),
  status: skillStatus,
  score: z.number().nullable(),
  threshold: z.number(),
  proposedBy: z.string(),
  proposedAt: z.string(),
});
export type SkillVersionSummary = z.infer<typeof skillVersionSummary>;

export const skillVersion = skillVersionSummary.extend({
  bundle: z
    .custom<SkillBundle>()
    .meta({ type: 'object', description: 'As it was proposed, with its defaults filled in' }),
  evaluation: skillEvaluation.nullable().describe('The latest'),
  isStale: z
    .boolean()
    .describe('It has passed, but the bundles in force have changed since, so it needs another evaluation'),
  fallback: z
    .int()
    .nullable()
    .describe('Of the version in force: what a demotion returns to. If null, it unloads the bundle'),
  production: productionScore,
  steps: z.array(skillStep),
});
export type SkillVersion = z.infer<typeof skillVersion>;

export const skillSummary = z.object({
  name: z.string(),
  active: skillVersionSummary.nullable(),
  latest: skillVersionSummary,
});
export type SkillSummary = z.infer<typeof skillSummary>;

export const skillDetail = skillSummary.extend({
  versions: z.array(skillVersionSummary).describe('Newest first'),
  steps: z.array(skillStep),
});
export type SkillDetail = z.infer<typeof skillDetail>;

const note = z.string().trim().min(1).max(2000);

export const skillParams = z.object({ name: skillName });
export const skillVersionParams = skillParams.extend({ version: z.coerce.number().int().min(1) });

export const newSkill = z.strictObject({ bundle: skillBundle, note: note.optional() });
export type NewSkill = z.input<typeof newSkill>;

export const skillEvaluationRequest = z.strictObject({ wait: z.boolean().default(false) });
export type SkillEvaluationRequest = z.input<typeof skillEvaluationRequest>;

export const skillDecision = z.discriminatedUnion('decision', [
  z.strictObject({
    decision: z.literal('approve'),
    evaluation: z.int().describe('The id of the evaluation that you read'),
    acknowledge: z.array(warningCode).default([]),
    reason: note.optional(),
  }),
  z.strictObject({ decision: z.literal('reject'), reason: note.optional() }),
]);
export type SkillDecision = z.input<typeof skillDecision>;

export const skillDemotion = z.strictObject({ reason: note });
export type SkillDemotion = z.input<typeof skillDemotion>;
