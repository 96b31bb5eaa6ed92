import type { SessionEvent } from '../events/index.ts';
import { labelled, outcomeNotice } from '../prompt/text.ts';
import type { Call, ProposalState } from '../session/call.ts';
import type { Folds } from '../session/rulebook.ts';
import { callOf, must, nextLabel, proposalOf, type Session, specOf, toolOf, turnOf } from '../session/state.ts';
import { say } from '../wording/index.ts';
import { leaveTurn, notePassed, settle, tallyOutcome } from './calls.ts';
import { addEvidence } from './evidence.ts';

type AboutProposal = { data: { proposalId: string } };

const becomes =
  (status: ProposalState['status']) =>
  (session: Session, { data }: AboutProposal) => {
    proposalOf(session, data.proposalId).status = status;
  };

const fallsOverdue =
  (overdue: ProposalState['overdue']) =>
  (session: Session, { data }: AboutProposal) => {
    const named = proposalOf(session, data.proposalId);
    const rows = named.batchId ? [...session.proposals.values()] : [named];
    for (const row of rows) if (row.batchId === named.batchId && row.status === 'pending') row.overdue = overdue;
  };

/** Ends a proposal whose tool will not run. */
function drop(
  session: Session,
  { data }: AboutProposal,
  status: ProposalState['status'],
  text: string,
  refused = false,
): void {
  const proposal = proposalOf(session, data.proposalId);
  const call = callOf(session, proposal.callId);
  proposal.status = status;
  tallyOutcome(session, call, true, text);
  settle(session, call, { text, isError: true, refused });
}

function endorse(
  session: Session,
  { data, at, signature }: SessionEvent<'openclaw.action_endorsed' | 'openclaw.action_approved'>,
) {
  const proposal = proposalOf(session, data.proposalId);
  proposal.approvals = [
    ...proposal.approvals,
    {
      actor: data.actor,
      via: data.via,
      at,
      reason: data.reason,
      role: data.role,
      expertise: data.expertise,
      signature,
    },
  ];
  return proposal;
}

export const proposalFolds = {
  'openclaw.action_requested'(session, { data, seq }) {
    const call = callOf(session, data.callId);
    notePassed(session, call, data);
    const justification = { rationale: data.rationale, evidence: data.evidence };
    Object.assign(call, { status: 'assessing', cause: seq, justification } satisfies Partial<Call>);
  },

  'openclaw.action_assessed'(session, { data }) {
    const call = callOf(session, data.callId);
    call.status = 'proposed';
    call.dryRun = data.dryRun;
    call.totals = data.totals;
    if (call.proposalId)
      Object.assign(proposalOf(session, call.proposalId), { held: null, dryRun: data.dryRun ?? null });
  },

  'openclaw.action_proposed'(session, { data: { proposalId: id, ...data }, at, seq }) {
    const call = callOf(session, data.callId);
    call.status = 'proposed';
    call.proposalId = id;
    session.proposals.set(id, {
      id,
      ...data,
      seq,
      model: session.lastOrigin ?? '',
      review: specOf(call).review,
      dryRun: call.dryRun ?? null,
      revision: 1,
      status: 'pending',
      held: null,
      confirmedBy: null,
      approvals: [],
      decision: null,
      createdAt: at,
    });
  },

  'openclaw.action_held'(session, { data: { proposalId, reason, detail, background }, seq, at }) {
    const proposal = proposalOf(session, proposalId);
    proposal.held = { reason, detail };
    proposal.status = reason === 'confirmation' ? 'awaiting_confirmation' : 'pending';
    const call = callOf(session, proposal.callId);
    if (reason !== 'confirmation') call.heldAt = at;
    if (background && !call.background) awaitInBackground(session, call, proposal, seq);
  },

  'openclaw.action_reminded': fallsOverdue('reminded'),
  'openclaw.action_escalated': fallsOverdue('escalated'),

  'openclaw.action_shadowed'(session, event) {
    const { proposalId, reason, detail = '' } = event.data;
    proposalOf(session, proposalId).held = reason ? { reason, detail } : null;
    drop(session, event, 'shadowed', say(session, 'shadowed'));
  },

  'openclaw.action_confirmed'(session, { data, seq }) {
    const proposal = proposalOf(session, data.proposalId);
    proposal.status = 'confirmed';
    proposal.confirmedBy = data.actor;
    Object.assign(callOf(session, proposal.callId), { status: 'assessing', cause: seq } satisfies Partial<Call>);
  },

  'openclaw.action_revised'(session, { data: { proposalId, actor, args, raw, digest, dryRun = null } }) {
    const proposal = proposalOf(session, proposalId);
    const { by, from } = proposal.edited ?? { by: [], from: proposal.args };
    proposal.edited = { by: [...new Set([...by, actor])], from };
    Object.assign(proposal, { args, digest, dryRun, approvals: [], revision: proposal.revision + 1 });
    Object.assign(callOf(session, proposal.callId), { args, raw });
  },

  'openclaw.action_endorsed': endorse,

  'openclaw.action_approved'(session, event) {
    const { data, at, signature } = event;
    const proposal = endorse(session, event);
    proposal.status = 'approved';
    proposal.decision = { verdict: 'approve', actor: data.actor, via: data.via, at, reason: data.reason, signature };
  },

  'openclaw.action_rejected'(session, event) {
    const { data, at, signature } = event;
    const { code, actor, via, reason } = data;
    proposalOf(session, data.proposalId).decision = { verdict: 'reject', code, actor, via, at, reason, signature };
    const phrase =
      code === 'reviewer' ? 'rejectedByReviewer' : code === 'subject' ? 'rejectedBySubject' : 'rejectedByRule';
    const text = say(session, phrase, { code, reason: reason || say(session, 'noReason') });
    drop(session, event, 'rejected', text, phrase === 'rejectedByRule');
  },

  'openclaw.action_expired'(session, event) {
    drop(session, event, 'expired', say(session, 'expired'));
  },

  'openclaw.action_withdrawn': becomes('withdrawn'),
  'openclaw.action_executed': becomes('executed'),
  'openclaw.action_failed': becomes('failed'),

  'openclaw.undo_requested'(
    session,
    { data: { undoneId, tool, manifestId, args, raw, snapshot, result, review }, seq },
    manifests,
  ) {
    session.manifest = manifests(manifestId);
    session.closing = 'requested';
    const id = `call_${seq}_0`;
    const call: Call = {
      id,
      turnId: '',
      wire: { id, name: tool },
      status: 'ready',
      tool,
      label: nextLabel(session),
      args,
      raw,
      // A tool's `idempotent` and `generates` describe its `run`, and not its `undo`.
      spec: { ...must(toolOf(session, tool), tool), idempotent: false, generates: false },
      background: true,
      undo: { undoneId, snapshot, result, review },
      cause: seq,
      failures: 0,
    };
    session.calls.set(id, call);
    session.background.push(call);
  },

  'openclaw.action_undone'() {},
} satisfies Partial<Folds>;

function awaitInBackground(session: Session, call: Call, { id, status }: ProposalState, seq: number): void {
  const label = nextLabel(session);
  session.labelsUsed += 1;
  const notice = outcomeNotice(session, call, id);
  const text = say(session, status === 'awaiting_confirmation' ? 'awaitsSubject' : 'awaitsReviewer', { notice });
  addEvidence(session, { label, kind: 'proposal', seq, tool: call.tool, args: call.args }, text);
  const told = call.from === 'loop' ? `${text} ${say(session, 'endTurn')}` : text;
  if (call.from === 'loop') turnOf(session).proposed = true;
  leaveTurn(session, call, { text: labelled(label, told), isError: false }, label);
}
