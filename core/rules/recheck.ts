// Just before it runs, a call must pass both the configuration that it was made under and today's.

import { canonical } from '../../values/digest.ts';
import { POLICY_ACTOR } from '../events/index.ts';
import type { Call, ProposalState } from '../session/call.ts';
import type { Manifest } from '../session/manifest.ts';
import { proposalOf, type Session, specOf } from '../session/state.ts';
import { isPrivileged, type ToolSpec } from '../types/tool.ts';
import { boundValue } from './arguments.ts';
import { evaluateRule } from './cel.ts';
import { openConflicts } from './conflicts.ts';
import { denialOf, policyInput, unqualified } from './denial.ts';
import { sequenceViolation } from './sequence.ts';

/** Why a call that the gate let through may not run now. It can only refuse. */
export function recheck(session: Session, current: Manifest, tool: ToolSpec, call: Call): string | null {
  const { args, raw = args, refreshed } = call;
  const then = specOf(call);
  if (then.tier === 'read' && tool.tier !== 'read') return 'It was called as a read, and the tool now has an effect.';
  for (const [name, path] of Object.entries(tool.bind)) {
    const bound = boundValue(session.identity, path);
    if (then.bind[name] !== path && (bound === null || canonical(bound) !== canonical(raw[name] ?? null)))
      return `${name} must now be the session's ${path}${call.proposalId ? ', so its approval is void' : ''}.`;
  }
  const problem =
    sequenceViolation(session, current, tool, args) ??
    denialOf(session, current, tool, args, refreshed) ??
    (refreshed && denialOf(session, current, then, args, refreshed));
  if (problem) return refreshed ? `Another session has acted on its record. ${problem.detail}` : problem.detail;
  if (tool.tier !== 'read' && tool.shadow) return 'The tool is now in shadow mode.';
  if (!isPrivileged(tool.tier)) return null;
  if (!call.proposalId) return 'The tool now needs an approval.';
  const proposal = proposalOf(session, call.proposalId);
  if (tool.confirm && !proposal.confirmedBy) return "The tool now needs the customer's confirmation.";
  const byRule = proposal.approvals.some(({ actor }) => actor === POLICY_ACTOR);
  return byRule ? againstRule(session, tool, call) : againstReviewers(tool, proposal);
}

function againstRule(session: Session, tool: ToolSpec, call: Call): string | null {
  const { autoApprove: rule, autoApproveRepeats } = specOf(call);
  if (openConflicts(session).length > 0) return 'A rule approved it, and the evidence has since come into conflict.';
  if (rule === null || tool.autoApprove !== rule || (autoApproveRepeats && !tool.autoApproveRepeats))
    return 'The rule that approved it has changed.';
  if (!call.refreshed) return null;
  const input = { ...policyInput(session, tool, call.args, call.refreshed), totals: call.totals };
  return evaluateRule(rule, input).holds
    ? null
    : 'Another session has acted on its record, and the rule that approved it no longer holds.';
}

function againstReviewers({ review, expiresAfterMs }: ToolSpec, { approvals, ledBy, createdAt }: ProposalState) {
  const counted = approvals.filter(
    (approval) =>
      !unqualified(review, approval) &&
      (review.selfApproval || !ledBy.includes(approval.actor)) &&
      Date.parse(approval.at) - Date.parse(createdAt) <= (expiresAfterMs ?? Number.POSITIVE_INFINITY),
  );
  return counted.length >= review.quorum ? null : 'The tool now needs other approvals than it has.';
}
