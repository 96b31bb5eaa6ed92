import type { Evidence, Proposal } from '../types/resources.ts';
import type { Wait } from '../types/waits.ts';
import type { Call, ProposalState } from './call.ts';
import { callOf, must, type Session, specOf } from './state.ts';
import type { Turn } from './turn.ts';

/** The event that a pausing call's arguments name, if they name one. A model may leave the key blank. */
export function awaitedEventOf({ args: { name, key } }: Call): Wait['event'] {
  return typeof name === 'string' ? { name, key: String(key ?? '') || undefined } : undefined;
}

/** The turns that do what the first message asked: its own, those that report a background call, and those that continue one. */
export function turnsOfFirstTask({ turns }: Session): Turn[] {
  const own = new Map<string, Turn>();
  for (const turn of turns.values())
    if (own.size === 0 || turn.outcomeOf || (turn.continues && own.has(turn.continues))) own.set(turn.id, turn);
  return [...own.values()];
}

export function proposalView(session: Session, state: ProposalState): Proposal {
  const { callId, seq: _, model, policyVersion, predecessors, ...proposal } = state;
  const { actor, subject } = session.identity;
  const call = callOf(session, callId);
  return {
    ...proposal,
    sessionId: session.ref.id,
    agent: call.agent ?? session.agent,
    proposedFor: actor,
    subject,
    evidence: evidenceOf(session, proposal.evidence),
    provenance: { turnId: call.turnId, model, policyVersion, predecessors: evidenceOf(session, predecessors) },
    failure: proposal.status === 'failed' ? call.result?.text : undefined,
    ...deadLettersOf(session, call, proposal.status),
    canUndo: proposal.status === 'executed' && specOf(call).canUndo,
  };
}

/** A retry that fails, a skip and a stop all leave it open whether an earlier attempt took effect. */
export function deadLettersOf(
  { deadLetters }: Session,
  call: Call,
  status: Proposal['status'],
): Pick<Proposal, 'deadLetter' | 'outcomeUnknown'> {
  const latest = deadLetters.get(call.deadLetterId ?? '');
  if (!latest) return {};
  const { id, detail, resolution } = latest;
  const isInDoubt = [...deadLetters.values()].some(
    (each) =>
      each.callId === call.id && each.reason === 'outcome_unknown' && each.resolution?.action !== 'late_outcome',
  );
  return {
    deadLetter: { id, detail, isOpen: latest.status === 'open', resolution },
    outcomeUnknown: (isInDoubt && status !== 'executed') || undefined,
  };
}

export function evidenceOf(session: Session, labels: string[]): Evidence[] {
  return labels.map((label) => {
    const { text: _, shown: __, isGuidance: ___, ...item } = must(session.evidence.get(label), label);
    return item;
  });
}
