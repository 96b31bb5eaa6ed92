// Replay runs, as the API takes and returns them.
import { z } from 'zod';
import { json } from '../values/json.ts';
import { sessionQuery } from './requests.ts';

export const replayMode = z.enum(['full_replay', 'model_replay', 'tool_replay']);
export type ReplayMode = z.infer<typeof replayMode>;

export const replayVerdict = z.enum(['identical', 'diverged', 'divergence_explained']);

/** Each but `tampering` explains a divergence. */
export const divergenceCause = z.enum(['model', 'prompt', 'bundle', 'policy', 'harness', 'erasure', 'tampering']);
export type DivergenceCause = z.infer<typeof divergenceCause>;

export const changedPath = z.object({
  path: z.string().describe("Such as 'data.args.cents'"),
  recorded: json.optional().describe('Absent if only the replay has it'),
  replayed: json.optional().describe('Absent if only the record has it'),
});
export type ChangedPath = z.infer<typeof changedPath>;

export const difference = z.object({
  seq: z.int(),
  detail: z.string(),
  cause: divergenceCause.nullable().describe('Null if nothing that is known accounts for it'),
  paths: z.array(changedPath).describe('Where the two events differ, if both are there'),
  recorded: json.describe('The event in the log, or null'),
  replayed: json.describe('The event that the replay produced, or null'),
});
export type Difference = z.infer<typeof difference>;

export const replaySummary = z.object({
  id: z.string(),
  sessionId: z.string(),
  mode: replayMode,
  verdict: replayVerdict,
  cause: divergenceCause.nullable().describe('Of the first divergence that is not explained, else of the first'),
  events: z.int().describe('How many events were reproduced before the first divergence'),
  recordedEvents: z.int().describe('How many the log had'),
  harnessVersion: z.string().describe('Of the harness that replayed'),
  note: z.string().optional().describe('What the replay did not run again'),
  live: z
    .object({ models: z.array(z.string()), costUsd: z.number().nullable() })
    .optional()
    .describe('What a tool_replay called'),
  actor: z.string(),
  createdAt: z.string(),
});
export type ReplaySummary = z.infer<typeof replaySummary>;

export const replay = replaySummary.extend({ diff: z.array(difference).describe('The first divergence comes first') });
export type Replay = z.infer<typeof replay>;

export const newReplay = z
  .strictObject({
    mode: replayMode.default('full_replay'),
    model: z
      .string()
      .min(1)
      .max(200)
      .optional()
      .describe("For tool_replay: a configured 'provider/model', or a purpose such as 'eval'"),
  })
  .refine(({ mode, model }) => !model || mode === 'tool_replay', {
    path: ['model'],
    error: 'only tool_replay calls a model',
  });

export const replayQuery = sessionQuery.pick({ limit: true, cursor: true }).extend({
  sessionId: z.string().min(1).max(200).optional(),
  mode: replayMode.optional(),
  verdict: replayVerdict.optional(),
});
export type ReplayQuery = z.input<typeof replayQuery>;
