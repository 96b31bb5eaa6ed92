import { z } from 'zod';
import { holdReason } from '../../core/types/codes.ts';
import { celRule } from '../../tools/options.ts';
import { jsonObject } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';

export const reviewedTool = z.object({
  tool: z.string(),
  rule: z.string().nullable().optional().describe("Today's, or null if it has none. Absent if the tool is gone"),
  proposals: z.int().describe(`Its latest, up to ${LIMITS.whatIfProposals}. The other counts are of these`),
  byRule: z.int().describe('Approved by a rule'),
  reviewed: z.int().describe('Decided or edited by a reviewer'),
  rejected: z.int(),
  edited: z.int().describe('Edited, and not rejected'),
});
export type ReviewedTool = z.infer<typeof reviewedTool>;

export const whatIfRequest = z.strictObject({
  tool: z.string().regex(/^[ -~]{1,200}$/, "is not a tool's name"),
  rule: z.string().min(1).max(4000).pipe(celRule('approval')).describe('In CEL, as for autoApprove'),
  limit: z.int().min(1).max(LIMITS.whatIfProposals).default(LIMITS.whatIfProposals).describe('Of its latest proposals'),
});

const letThrough = z.object({
  id: z.string(),
  sessionId: z.string(),
  createdAt: z.string(),
  verdict: z.enum(['rejected', 'edited']),
  by: z.array(z.string()),
  reason: z.string().optional(),
  args: jsonObject.describe('As the agent proposed them, and as they would have run'),
  editedTo: jsonObject.optional(),
});
export type LetThrough = z.infer<typeof letThrough>;

export const whatIf = z.object({
  tool: z.string(),
  rule: z.string(),
  proposals: z.int().describe('How many it was tried on'),
  skipped: z.int().describe('Those that could not be read, or that there was no time for'),
  reviewed: z.int().describe('Those that a reviewer decided or edited'),
  saved: z.int().describe('Those of the reviewed that the rule would have approved'),
  letThrough: z.array(letThrough).describe('Each of the saved that its reviewer rejected or edited'),
  added: z.int().describe('Those that a rule approved, and that this one would have held'),
  undecided: z.int().describe('Those that nobody decided, and that the rule would have approved'),
  held: z.partialRecord(holdReason, z.int()).describe('Those that it would have held, by reason'),
  error: z.string().optional().describe('The first failure to evaluate it'),
});
export type WhatIf = z.infer<typeof whatIf>;
