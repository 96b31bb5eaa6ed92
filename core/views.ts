import type { Sealed } from './chain.ts';
import { statusOf } from './plan.ts';
import type {
  ConversationItem,
  Evidence,
  Proposal,
  Reply,
  SessionSummary,
  SessionView,
  TurnView,
} from './resources.ts';
import { must, type ProposalState, proposalOf, type Session, type Turn } from './state.ts';

export function summaryOf(session: Session): SessionSummary {
  const { ref, identity, startedAt, updatedAt } = session;
  const { agent, actor, audience, subject } = identity;
  const status = statusOf(session);
  const usage = { ...session.usage };
  return { ...ref, status, agent, actor, audience, subjectId: subject?.id ?? null, startedAt, updatedAt, usage };
}

export function sessionView(session: Session): SessionView {
  const { routeId, entryChannel, dataPlanes, correlationId, parentSessionId, previousSessionId, subject, metadata } =
    session.identity;
  const turn = session.turn ?? session.lastTurn;
  return {
    ...summaryOf(session),
    routeId,
    entryChannel,
    dataPlanes,
    correlationId,
    parentSessionId,
    previousSessionId,
    subject,
    metadata,
    closeReason: session.closed ? session.closing : null,
    seq: session.seq,
    turn: turn && { turnId: turn.id, state: stateOf(turn), failure: turn.end?.failure },
    reply: session.lastReplied && replyOf(session, session.lastReplied),
    pendingProposals: [...session.proposals.values()].filter(({ status }) => status === 'pending').map(({ id }) => id),
    openDeadLetters: [...session.deadLetters.values()].filter(({ status }) => status === 'open').map(({ id }) => id),
  };
}

export function turnView(session: Session, turn: Turn): TurnView {
  return {
    turnId: turn.id,
    sessionId: session.ref.id,
    state: stateOf(turn),
    status: statusOf(session),
    failure: turn.end?.failure,
    reply: replyOf(session, turn),
  };
}

export function conversationOf(session: Session, turn: Turn): ConversationItem[] {
  const asked = { role: 'user', at: turn.receivedAt, turnId: turn.id, text: turn.input, state: stateOf(turn) } as const;
  const reply = replyOf(session, turn);
  return reply && turn.reply ? [asked, { role: 'assistant', at: turn.reply.at, ...reply }] : [asked];
}

export function proposalView(session: Session, { callId: _, ...proposal }: ProposalState): Proposal {
  const { agent, actor, subject } = session.identity;
  const evidence = evidenceOf(session, proposal.evidence);
  return { ...proposal, sessionId: session.ref.id, agent, proposedFor: actor, subject, evidence };
}

/** The proposals and dead letters that these events created or may have changed. */
export function reviewItemsChangedBy(session: Session, sealed: Sealed[]) {
  const proposals = new Set<string>();
  const letters = new Set<string | undefined>();
  for (const { data } of sealed.map(({ event }) => event)) {
    if ('proposalId' in data) proposals.add(data.proposalId);
    if ('deadLetterId' in data) letters.add(data.deadLetterId);
    if ('callId' in data) letters.add(session.calls.get(data.callId)?.deadLetterId);
    if ('outcome' in data) letters.add(session.turns.get(data.turnId)?.deadLetterId);
  }
  return {
    proposals: [...proposals].map((id) => proposalView(session, proposalOf(session, id))),
    deadLetters: [...letters].flatMap((id) => session.deadLetters.get(id ?? '') ?? []),
  };
}

function stateOf(turn: Turn): TurnView['state'] {
  return turn.end?.outcome ?? (turn.phase === 'queued' ? 'queued' : 'open');
}

function replyOf(session: Session, { reply }: Turn): Reply | null {
  if (!reply) return null;
  const { at: _, ...rest } = reply;
  return { ...rest, evidence: evidenceOf(session, reply.evidence) };
}

function evidenceOf(session: Session, labels: string[]): Evidence[] {
  return labels.map((label) => {
    const { text: _, ...item } = must(session.evidence.get(label), label);
    return item;
  });
}
