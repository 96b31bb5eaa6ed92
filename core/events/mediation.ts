import { z } from 'zod';
import { json, jsonObject } from '../../values/json.ts';
import { holdReason, rejectionCode } from '../types/codes.ts';
import { reviewPolicy, totals } from '../types/policy.ts';
import { dryRun } from '../types/resources.ts';
import { by, call, decided, decider, event, id, keyed, proposal, text, toolArgs } from './fields.ts';

export const MEDIATION_EVENTS = {
  'openclaw.action_requested': event(
    { ...call, label: z.string(), evidence: z.array(z.string()) },
    { ...toolArgs, rationale: text },
  ),
  /** What the mediator needs from outside the session. `twin` is a proposal for the same record, which `waits` or was approved. */
  'openclaw.action_assessed': event(
    {
      ...call,
      disabled: z.boolean(),
      autoApproveOff: z.boolean(),
      repeatOf: id.nullable(),
      twin: z.object({ proposalId: id, waits: z.boolean() }).optional(),
    },
    { totals, dryRun: dryRun.optional() },
  ),
  'openclaw.action_proposed': event(
    {
      ...proposal,
      callId: id,
      evidence: z.array(z.string()),
      predecessors: z.array(z.string()),
      ledBy: z.array(id),
      policyVersion: z.string(),
      expiresAt: z.string().nullable(),
    },
    { args: jsonObject, rationale: text, digest: z.string() },
  ),
  'openclaw.action_held': event({ ...proposal, reason: holdReason, background: z.boolean() }, { detail: text }),
  /** It has waited too long for a reviewer. One row stands for all the pending rows of a batch. */
  'openclaw.action_reminded': event(proposal),
  'openclaw.action_escalated': event(proposal),
  /** Without a `reason`, a rule would have approved the proposal. */
  'openclaw.action_shadowed': event({ ...proposal, reason: holdReason.optional() }, { detail: text.optional() }),
  'openclaw.action_confirmed': event({ ...proposal, ...by }, { digest: z.string(), ...keyed }),
  'openclaw.action_revised': event(decider, {
    ...toolArgs,
    replaces: z.string(),
    digest: z.string(),
    dryRun: dryRun.optional(),
  }),
  /** An approval that does not yet complete the quorum. */
  'openclaw.action_endorsed': event(decider, decided),
  'openclaw.action_approved': event(decider, decided),
  'openclaw.action_rejected': event({ ...decider, code: rejectionCode }, decided),
  'openclaw.action_expired': event(proposal),
  'openclaw.action_withdrawn': event(proposal),
  'openclaw.action_executed': event(proposal),
  'openclaw.action_failed': event(proposal),
  /** Starts a session of its own, as the one that made the proposal `undoneId` may have closed. */
  'openclaw.undo_requested': event(
    {
      undoneId: id,
      tool: z.string(),
      manifestId: id,
      ...by,
      /** The review policy of the undone proposal. If set, a failed undo waits in the queue for such a reviewer. */
      review: reviewPolicy.optional(),
    },
    { ...toolArgs, snapshot: json, result: json, reason: text.optional(), ...keyed },
  ),
  'openclaw.action_undone': event({ undoneId: id, tool: z.string(), ok: z.boolean() }),
};
