// Eval runs and the gradeboard, as the API takes and returns them.
import { z } from 'zod';
import { replaySummary } from '../../../resources/replays.ts';
import { sessionQuery } from '../../../resources/requests.ts';
import { jsonObject } from '../../../values/json.ts';
import { EVAL_LIMITS, endState, scenario } from './scenario.ts';

const name = z.string().min(1).max(200);

export const check = z.object({
  grader: z.enum([
    ...['calls', 'reply', 'grounding', 'state', 'cost', 'latency', 'function', 'model_judge'],
    ...['script', 'hook', 'evidence_conflict'],
  ] as const),
  name: z.string(),
  passed: z.boolean(),
  detail: z.string().optional(),
  turn: z.int().optional().describe('From 1. Absent for a check of the whole session'),
  judgedBy: z.string().optional().describe('The model whose opinion this is'),
});
export type Check = z.infer<typeof check>;

export const observedCall = z.object({
  tool: z.string(),
  args: jsonObject,
  status: z.enum(['refused', 'waiting', 'rejected', 'failed', 'succeeded']).describe("'refused' is by the gate"),
});

export const trial = z.object({
  scenario: z.string(),
  variant: z.string(),
  repeat: z.int(),
  status: z.enum(['passed', 'failed', 'error']).describe("'error': it could not be run or judged"),
  error: z.string().optional(),
  checks: z.array(check),
  state: endState.nullable(),
  reply: z.string().nullable(),
  calls: z.array(observedCall),
  costUsd: z.number().nullable().describe("The agent's. Null if a model has no price"),
  judgeCostUsd: z.number(),
  latencyMs: z.number(),
});
export type Trial = z.infer<typeof trial>;

export const interval = z.object({ value: z.number(), low: z.number(), high: z.number() }).describe('95% confidence');
export type Interval = z.infer<typeof interval>;

export const tally = z.object({
  scenario: name,
  digest: z.string().max(64).describe('Of the scenario. One that has changed is not compared with a stored run'),
  passed: z.int().min(0).max(EVAL_LIMITS.repeats),
  failed: z.int().min(0).max(EVAL_LIMITS.repeats),
  errors: z.int().min(0).max(EVAL_LIMITS.repeats),
});
export type Tally = z.infer<typeof tally>;

export const variantScore = z.object({
  name: z.string(),
  models: z.array(z.string()).describe('Those that answered'),
  promptVersions: z.array(z.string()),
  bundles: z.array(z.string()).describe('Each as name@version'),
  altered: z.boolean().describe('It changes more than bundles, so its score is no score of theirs'),
  score: interval.describe("The mean of the scenarios' pass rates. An error is not a pass"),
  bundleScores: z
    .record(z.string(), interval)
    .optional()
    .describe('Of the bundles that it puts to the test, which the board shows. Those beside them are left out'),
  passed: z.int(),
  failed: z.int(),
  errors: z.int(),
  costUsd: z.number().nullable(),
  judgeCostUsd: z.number(),
  medianLatencyMs: z.number(),
});
export type VariantScore = z.infer<typeof variantScore>;

export const comparison = z.object({
  against: z.string().describe('The first variant, or the stored run'),
  paired: z.int().describe('How many scenarios both sides ran'),
  unpaired: z.array(z.string()).describe('Those that the other side lacks, or has in another form'),
  difference: interval,
  broke: z.array(z.string()),
  fixed: z.array(z.string()),
  regression: z.boolean(),
});
export type Comparison = z.infer<typeof comparison>;

export const evalVerdict = z.enum(['running', 'passed', 'failed', 'regressed', 'error']);

export const evalSummary = z.object({
  id: z.string(),
  label: z.string().optional(),
  experiment: z.boolean().describe('The variant that is judged is not the agent as it is configured'),
  verdict: evalVerdict,
  reason: z.string().optional().describe('Why it did not pass'),
  actor: z.string(),
  createdAt: z.string(),
  updatedAt: z.string(),
  scenarios: z.int(),
  repeats: z.int(),
  progress: z.object({ done: z.int(), total: z.int() }).describe('In trials'),
  variants: z.array(variantScore).describe('The last is the one that is judged. Empty until the run ends'),
  comparison: comparison.nullable(),
  suppressedConflicts: z.int().describe('Trials in which a federal session suppressed an evidence conflict'),
});
export type EvalSummary = z.infer<typeof evalSummary>;

export const evalRun = evalSummary.extend({
  tallies: z.array(z.array(tally)).describe('For each variant, by scenario'),
  trials: z.array(trial).describe('Without those that have been erased'),
});
export type EvalRun = z.infer<typeof evalRun>;

export const variantOptions = z.strictObject({
  name: name.optional(),
  model: name.optional().describe("A configured 'provider/model', a purpose such as 'reason', or 'production'"),
  instructions: z.string().max(200_000).optional().describe("In place of the agent's, the tenant's and the role's"),
  tools: z.array(name).max(1000).optional().describe('Only these'),
  memory: z.boolean().optional(),
  skills: z
    .array(name.regex(/^[^@]+@[1-9]\d*$/, 'expected name@version'))
    .max(200)
    .optional()
    .describe('Stored bundles, each in place of the version in force. An empty list means no bundle at all'),
});
export type VariantOptions = z.infer<typeof variantOptions>;

export const newEval = z.strictObject({
  label: name.optional(),
  scenarios: z.array(scenario).max(EVAL_LIMITS.scenarios).default([]),
  sessions: z.array(name).max(EVAL_LIMITS.scenarios).default([]).describe('Recorded sessions to run as scenarios'),
  variants: z.array(variantOptions).min(1).max(2).default([{}]).describe('Of two, the first is the baseline'),
  baseline: z
    .union([name, z.object({ id: name, tallies: z.array(z.array(tally).max(EVAL_LIMITS.scenarios)).min(1).max(2) })])
    .optional()
    .describe(
      "A stored run's id, 'latest' for the last that passed and was no experiment, or a run that was saved elsewhere",
    ),
  repeats: z.int().min(1).max(EVAL_LIMITS.repeats).default(1),
  threshold: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe('The least score. Default 1, which in a comparison holds only for unpaired scenarios'),
  concurrency: z.int().min(1).max(EVAL_LIMITS.concurrency).default(4),
});
export type NewEval = z.input<typeof newEval>;

const paging = sessionQuery.pick({ limit: true, cursor: true });

export const evalQuery = paging.extend({ verdict: evalVerdict.optional(), bundle: name.optional() });
export type EvalQuery = z.input<typeof evalQuery>;

/** What the hooks, and the check for suppressed conflicts, made of part of a production session. */
export const grade = z.object({
  sessionId: z.string(),
  seq: z.int().describe('The end of the turn, or the close'),
  at: z.string(),
  agent: z.string(),
  bundles: z.array(z.string()),
  passed: z.boolean(),
  suppressedConflict: z.boolean(),
  checks: z.array(check),
});
export type Grade = z.infer<typeof grade>;

export const gradeQuery = paging.extend({ sessionId: name.optional(), only: z.literal('failed').optional() });
export type GradeQuery = z.input<typeof gradeQuery>;

export const boardQuery = z.strictObject({ days: z.coerce.number<number>().int().min(1).max(3650).default(30) });
export type BoardQuery = z.input<typeof boardQuery>;

const production = z.object({ graded: z.int(), passed: z.int() });

export const board = z.object({
  passed: z.boolean(),
  failures: z.array(z.string()).describe('Why it has not passed'),
  since: z.string(),
  latest: evalSummary.nullable().describe('The last run that ended, and was no experiment'),
  regressions: z.array(evalSummary).describe('The latest 20'),
  bundles: z.array(
    z.object({
      bundle: z.string().describe('name@version'),
      runs: z.int(),
      latest: z.object({ runId: z.string(), at: z.string(), score: interval }).nullable(),
      production,
    }),
  ),
  production: production.extend({ suppressedConflicts: z.int() }),
  replays: z.array(replaySummary.pick({ mode: true, verdict: true }).extend({ sessions: z.int() })),
  diverged: z
    .array(replaySummary)
    .describe("The latest 20 replays that diverged and are their session's last in that mode"),
});
export type Board = z.infer<typeof board>;
