// The closed sets of values that events and the API use.

import { z } from 'zod';
import { modelPreprocessor } from './attachments.ts';

export const intent = z.enum(['chat', 'lookup', 'analysis', 'action', 'correction', 'instruction']);
export type Intent = z.infer<typeof intent>;

/** Why a call went to its tier. */
export const routeReason = z.enum([
  'routine',
  'known_procedure',
  'compaction',
  'analysis',
  'corrected',
  'calls_refused',
  'calls_failing',
  'evidence_conflict',
  'near_budget',
  'preprocessing',
  'judging',
]);
export type RouteReason = z.infer<typeof routeReason>;

export const refusalCode = z.enum([
  'unknown_tool',
  'invalid_arguments',
  'reply_cut_off',
  'too_many_calls',
  'missing_binding',
  'unknown_evidence',
  'sequence_violation',
  'policy_denied',
  'recipient_not_allowed',
  'insufficient_evidence',
  'tool_disabled',
  'no_structured_output',
  'unsupported_claim',
  'budget_exhausted',
  'breaker_open',
  'shadow_mode',
  'awaiting_approval',
  'unmapped_placeholder',
  'modality_mismatch',
  'look_up_first',
  'wrong_unit',
  'cannot_hand_off',
  'in_doubt',
]);
export type RefusalCode = z.infer<typeof refusalCode>;

export const deadLetterReason = z.enum(['retries_exhausted', 'outcome_unknown', 'permanent_failure']);

export const turnOutcome = z.enum(['replied', 'cut_short', 'stopped', 'failed', 'handed_over', 'served']);

/** The first limit that kept a call of the turn from running. */
export const cutShort = z.object({
  limit: z.enum(['toolCallsPerTurn', 'writesPerTurn', 'maxCallsPerTurn', 'toolBudget', 'toolFailuresInARow']),
  max: z.number(),
  tool: z.string().describe('Of the call that was refused'),
  measure: z.string().optional().describe("What a 'toolBudget' caps"),
});
export type CutShort = z.infer<typeof cutShort>;

export function describeCut({ limit, max, tool, measure }: CutShort): string {
  if (limit === 'toolFailuresInARow') return `${tool} failed ${max} times in a row`;
  if (limit === 'toolBudget') return `${tool} used up its budget.${measure} of ${max}`;
  return `it reached ${limit === 'maxCallsPerTurn' ? `${tool}'s ` : 'limits.'}${limit} (${max})`;
}

export const turnFailure = z.enum([
  'step_limit',
  'repeated_refusals',
  'model_skipped',
  'guardrail',
  'unmapped_placeholder',
  'call_as_text',
  'content_filter',
  'instructions',
]);

export const holdReason = z.enum([
  'no_rule',
  'rule_not_met',
  'rule_error',
  'repeat',
  'confirmation',
  'auto_approval_off',
  'dry_run_failed',
  'evidence_conflict',
  'ungrounded',
]);

/** Who rejected a proposal, or which bound it broke. */
export const rejectionCode = z.enum([
  'reviewer',
  'subject',
  'policy_denied',
  'recipient_not_allowed',
  'insufficient_evidence',
  'tool_disabled',
]);

export const escalationReason = z.enum([
  'agent',
  'sequence_violations',
  'evidence_conflict',
  'taken_over',
  'late_effect',
]);

/** The checks that need the judge for every reply, and so can be turned off. */
export const judgedCheck = z.enum(['actions', 'meaning']);
export type JudgedCheck = z.infer<typeof judgedCheck>;
export const replyCheck = z.enum(['form', 'look_up', 'evidence', ...judgedCheck.options]);
export type ReplyCheck = z.infer<typeof replyCheck>;

export const grounding = z.enum(['cited', 'session_context', 'not_needed']);

/** Why the harness itself suspended a session. */
export const suspendReason = z.enum([
  'agent_not_configured',
  'workflow_cancelled',
  'budget_exhausted',
  'events_lost',
  'worker_crashed',
]);

export const closeReason = z.enum(['requested', 'idle_timeout', 'replaced']);

/** Whether a conversation goes on, in another session, after a close for this reason. */
export const leadsOn = (reason: z.infer<typeof closeReason> | null) =>
  reason === 'idle_timeout' || reason === 'replaced';

/** What a paused call may need from the user. */
export const awaitedInput = z.enum(['result', 'credentials']);
/** What a paused call waits for. */
export const awaited = z.enum([...awaitedInput.options, 'time', 'event']);

export const resolution = z.enum(['retry', 'skip', 'supply']);

export const erasureReason = z.enum(['redaction', 'subject', 'retention']);
/** What a model is called for. */
export const modelTier = z.enum(['fetch', 'reason', 'compaction', 'judge']);
export const isTier = (purpose: string): purpose is ModelTier => purpose in modelTier.enum;
export const modelPurpose = z.enum([...modelTier.options, ...modelPreprocessor.options]);
export type ModelPurpose = z.infer<typeof modelPurpose>;

/** True holds a session to the version that first answers. A list names the versions that may. */
export const pin = z.union([z.boolean(), z.array(z.string().min(1).max(200)).min(1).max(20)]);

export type ModelTier = z.infer<typeof modelTier>;
