// OpenClaw, the mediator: the only way from a model's request to a privileged effect.

import { withoutCitations } from '../../grounding/citations.ts';
import { specificsIn, unsupported } from '../../grounding/index.ts';
import { canonical, digestOf } from '../../values/digest.ts';
import { type JsonObject, stringsIn } from '../../values/json.ts';
import type { EventData } from '../events/index.ts';
import { POLICY_ACTOR } from '../events/index.ts';
import type { Call, ProposalState } from '../session/call.ts';
import { contestKey, isContested, targetOf } from '../session/ledger.ts';
import type { Consequences } from '../session/rulebook.ts';
import { callOf, manifestOf, must, nextId, proposalOf, type Session, specOf, turnOf } from '../session/state.ts';
import type { ToolSpec } from '../types/tool.ts';
import { holdersOf, recordsOf } from './attribution.ts';
import { evaluateRule } from './cel.ts';
import { unsupportedBy } from './claims.ts';
import { openConflicts } from './conflicts.ts';
import { type Denial, denialOf, policyInput } from './denial.ts';
import { guessesRecipients } from './egress.ts';
import { predecessorsOf } from './sequence.ts';

type Assessment = EventData<'openclaw.action_assessed'>;

export function proposalDigest(
  session: Session,
  proposalId: string,
  tool: string,
  { args, raw }: { args: JsonObject; raw?: JsonObject },
): string {
  return digestOf([session.identity.nonce, proposalId, tool, args, raw ?? null]);
}

/** Takes a call that has passed the gate. Unless it is denied outright, a step assesses it next. */
export function* request(
  session: Session,
  call: Call,
  tool: ToolSpec,
  asked: Omit<EventData<'openclaw.action_requested'>, 'callId' | 'tool'>,
): Consequences {
  yield { type: 'openclaw.action_requested', data: { callId: call.id, tool: tool.name, ...asked } };
  const denial = denialOf(session, manifestOf(session), tool, call.args) ?? insufficiency(session, asked.evidence);
  if (denial) yield* deny(yield* propose(session, call), denial);
}

/** The evidence of a proposal that names none: the request, the look-ups that it requires, and the records that hold its values. */
export function supportOf(session: Session, { from, madeBy }: Call, tool: ToolSpec, args: JsonObject): string[] {
  const required = predecessorsOf(session, tool, args).map(({ label }) => label);
  const request = from === 'client' ? [] : (turnOf(session).label ?? []);
  // No model saw the records of a program, and there may be thousands. Its latest look-up stands for them.
  if (madeBy) return [request, required.length > 0 ? required : latestLookUpOf(madeBy)].flat();
  const values = specificsIn(stringsIn(args).join('\n')).filter(({ kind }) => kind !== 'count');
  const holders = holdersOf(session, values, [...required, ...recordsOf(session)]).values();
  return [...new Set([request, ...required, ...holders].flat())];
}

const latestLookUpOf = ({ program }: Call) =>
  program?.answered.findLast(({ spec, result }) => spec?.tier === 'read' && !result?.isError)?.label ?? [];

function insufficiency(session: Session, evidence: string[]): Denial | null {
  const mode = manifestOf(session).audience.evidence;
  // A model could cite the user's message, but a client has no labelled message to cite.
  if (session.identity.drivenBy && mode === 'session_context') return null;
  const strict = mode === 'strict';
  if (
    evidence.some(
      (label) =>
        !strict || ['tool_result', 'supplied_result', 'memory'].includes(session.evidence.get(label)?.kind ?? ''),
    )
  )
    return null;
  const what = strict ? 'something that you retrieved' : 'what supports it';
  return { code: 'insufficient_evidence', detail: `Give the label of ${what} in evidence.` };
}

function* propose(session: Session, call: Call): Consequences<ProposalState> {
  const { id: callId, tool, args, raw } = call;
  const spec = specOf(call);
  const proposalId = nextId(session, 'proposal');
  const expiresAt = spec.expiresAfterMs === null ? null : new Date(Date.parse(session.updatedAt) + spec.expiresAfterMs);
  yield {
    type: 'openclaw.action_proposed',
    data: {
      proposalId,
      callId,
      tool,
      args,
      ...must(call.justification, 'justification'),
      predecessors: predecessorsOf(session, spec, args).map(({ label }) => label),
      ledBy: [...session.directors],
      policyVersion: manifestOf(session).policyVersion,
      expiresAt: expiresAt?.toISOString() ?? null,
      digest: proposalDigest(session, proposalId, tool, { args, raw }),
    },
  };
  return proposalOf(session, proposalId);
}

function* deny({ id: proposalId, tool, digest }: ProposalState, { code, detail }: Denial): Consequences {
  yield {
    type: 'openclaw.action_rejected',
    data: { proposalId, tool, actor: POLICY_ACTOR, code, digest, reason: detail },
  };
}

/** A proposal that the subject must confirm is assessed twice, so that an auto-approval sees the totals of the moment. */
export function* afterAssessment(session: Session, assessment: Assessment): Consequences {
  const call = callOf(session, assessment.callId);
  const spec = specOf(call);
  const proposal = call.proposalId ? proposalOf(session, call.proposalId) : yield* propose(session, call);
  const about = { proposalId: proposal.id, tool: proposal.tool };
  if (assessment.disabled)
    return yield* deny(proposal, { code: 'tool_disabled', detail: 'An admin has switched this off.' });

  const held = withTwin(reasonToHold(session, call, proposal, assessment), assessment);
  if (spec.shadow) return yield { type: 'openclaw.action_shadowed', data: { ...about, ...held } };
  if (!held)
    return yield { type: 'openclaw.action_approved', data: { ...about, actor: POLICY_ACTOR, digest: proposal.digest } };
  const leavesTurn = !call.madeBy && manifestOf(session).audience.approval === 'background';
  const background = call.background || call.from !== undefined || leavesTurn;
  yield { type: 'openclaw.action_held', data: { ...about, ...held, background } };
}

/** Tells the reviewer of a held proposal that there is another like it, whatever the reason for the hold. */
function withTwin(held: ProposalState['held'], { twin }: Assessment): ProposalState['held'] {
  if (!held || !twin || held.reason === 'confirmation') return held;
  const repeats = held.detail.endsWith(twin.proposalId) ? '' : `. It repeats ${twin.proposalId}`;
  return { ...held, detail: `${held.detail}${repeats}, which ${twin.waits ? 'is waiting too' : 'was approved'}` };
}

/** Null if the rule approves. Give another `tool` than the call's own to learn what another rule would do. */
export function reasonToHold(
  session: Session,
  call: Call,
  proposal: ProposalState,
  assessment: Assessment,
  tool: ToolSpec = specOf(call),
): ProposalState['held'] {
  const rule = tool.autoApprove;
  if (tool.confirm && !proposal.confirmedBy)
    return { reason: 'confirmation', detail: 'The customer must confirm it first' };
  if (rule === null) return { reason: 'no_rule', detail: `A person decides every call of ${tool.name}` };
  if (guessesRecipients(tool))
    return { reason: 'no_rule', detail: `No rule approves ${tool.name}, as it sets no recipients` };
  if (assessment.autoApproveOff)
    return { reason: 'auto_approval_off', detail: 'An admin has switched auto-approval off' };
  const { holds, error } = evaluateRule(rule, { ...policyInput(session, tool, call.args), totals: assessment.totals });
  if (error) return { reason: 'rule_error', detail: `${rule} could not be evaluated: ${error}` };
  if (!holds) return { reason: 'rule_not_met', detail: `${rule} does not hold` };
  const ofFeature = session.rulebook.features.map((feature) => feature.reasonToHold?.(session, call)).find(Boolean);
  if (ofFeature) return ofFeature;
  if (call.dryRun?.ok === false) return { reason: 'dry_run_failed', detail: 'Its dry run failed' };
  if (openConflicts(session).length > 0) return { reason: 'evidence_conflict', detail: 'The evidence is in conflict' };

  const earlier = tool.autoApproveRepeats ? null : (assessment.repeatOf ?? earlierInSession(session, tool, proposal));
  if (earlier) return { reason: 'repeat', detail: `It repeats ${earlier}` };
  const figures = specificsIn(withoutCitations(proposal.rationale)).filter(({ kind }) => kind !== 'count');
  const beyondArguments = unsupported(figures, [JSON.stringify(call.args)]);
  const [invented] = unsupportedBy(session, beyondArguments, [...proposal.evidence, ...proposal.predecessors]);
  return invented
    ? { reason: 'ungrounded', detail: `The rationale's "${invented.text}" is not in its evidence` }
    : null;
}

/** An earlier proposal for the same target that a person has rejected or has yet to decide. The ledger lacks these. */
function earlierInSession(session: Session, tool: ToolSpec, { id, args }: ProposalState): string | undefined {
  const target = canonical(targetOf(tool, args));
  const counts = (other: ProposalState) => other.id !== id && other.tool === tool.name && isContested(other);
  const own = [...session.proposals.values()].find(
    (other) => counts(other) && canonical(targetOf(tool, other.args)) === target,
  );
  return own?.id ?? session.contestedElsewhere.get(contestKey(tool, args));
}

export function* afterApproval(session: Session, { proposalId }: EventData<'openclaw.action_approved'>): Consequences {
  const { id: callId, tool, label, args, raw } = callOf(session, proposalOf(session, proposalId).callId);
  yield { type: 'agent.tool_called', data: { callId, tool, label, args, raw } };
}

export function* afterResult(session: Session, { callId, tool, ok }: EventData<'agent.tool_returned'>): Consequences {
  const { proposalId, undo } = callOf(session, callId);
  if (proposalId)
    yield { type: ok ? 'openclaw.action_executed' : 'openclaw.action_failed', data: { proposalId, tool } };
  if (undo) yield { type: 'openclaw.action_undone', data: { undoneId: undo.undoneId, tool, ok } };
}

/** No model hears that an undo has failed, so it waits in the queue until a person tries again or gives it up. */
export function* queueFailedUndo(session: Session, returned: EventData<'agent.tool_returned'>): Consequences {
  const { callId, tool, ok, source, text: detail } = returned;
  if (ok || source === 'person' || !callOf(session, callId).undo?.review) return;
  yield {
    type: 'agent.tool_dead_lettered',
    data: { callId, tool, deadLetterId: nextId(session, 'letter'), reason: 'permanent_failure', detail },
  };
}
