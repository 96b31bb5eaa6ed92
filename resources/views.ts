import { statusOf } from '../core/rules/plan.ts';
import { type Line, must, openCallsOf, type Session } from '../core/session/state.ts';
import type { Turn } from '../core/session/turn.ts';
import { awaitedEventOf, evidenceOf } from '../core/session/views.ts';
import type {
  ConversationItem,
  PendingInput,
  Reply,
  SessionSummary,
  SessionView,
  TurnView,
  Undo,
} from '../core/types/resources.ts';
import type { Wait } from '../core/types/waits.ts';

export function summaryOf(session: Session): SessionSummary {
  const { ref, identity, startedAt, updatedAt } = session;
  const { agent, actor, audience, subject } = identity;
  const status = statusOf(session);
  const usage = { ...session.usage };
  const exhausted = exhaustedOf(session);
  const waited = status === 'waiting' ? session.turn?.outage : undefined;
  const outage = waited && { model: waited.model, cause: waited.cause, since: waited.since, until: waited.until };
  return {
    ...ref,
    status,
    agent,
    actor,
    audience,
    subjectId: subject?.id ?? null,
    startedAt,
    updatedAt,
    usage,
    exhausted,
    outage,
  };
}

/** The cap that keeps the session paused, if one does. */
export function exhaustedOf({ suspended, suspendReason, budget }: Session): SessionSummary['exhausted'] {
  return (suspended && suspendReason === 'budget_exhausted' && budget.exhausted) || undefined;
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
    drivenBy: session.identity.drivenBy,
    parentSessionId,
    previousSessionId,
    subject,
    metadata,
    closeReason: session.closed ? session.closing : null,
    suspendReason: session.suspended ? session.suspendReason : undefined,
    seq: session.seq,
    backends: Object.fromEntries(session.backends),
    turn: turn && { turnId: turn.id, state: stateOf(turn), failure: turn.end?.failure, cutShort: turn.end?.cutShort },
    reply: session.lastReplied && replyOf(session, session.lastReplied),
    pendingProposals: [...session.proposals.values()]
      .filter(({ status }) => status === 'pending' || status === 'awaiting_confirmation')
      .map(({ id }) => id),
    pendingInputs: pendingInputsOf(session),
    waits: waitsOf(session),
    currentAgent: session.agent,
    forkOf: session.identity.forkOf,
    escalationId: session.closed ? null : (session.escalation?.id ?? null),
    openDeadLetters: [...session.deadLetters.values()].filter(({ status }) => status === 'open').map(({ id }) => id),
  };
}

export const pendingInputsOf = (session: Session): PendingInput[] =>
  openCallsOf(session).flatMap(({ id: callId, tool, args, pause }) => {
    if (pause?.awaits !== 'result' && pause?.awaits !== 'credentials') return [];
    return { callId, tool, ...pause, awaits: pause.awaits, args: pause.awaits === 'result' ? args : undefined };
  });

export const waitsOf = (session: Session): Wait[] =>
  openCallsOf(session).flatMap((call) =>
    call.pause && call.spec?.pauses ? { callId: call.id, event: awaitedEventOf(call), until: call.pause.until } : [],
  );

export function turnView(session: Session, turn: Turn): TurnView {
  return {
    turnId: turn.id,
    sessionId: session.ref.id,
    state: stateOf(turn),
    status: statusOf(session),
    failure: turn.end?.failure,
    cutShort: turn.end?.cutShort,
    reply: replyOf(session, turn),
    pendingInputs: pendingInputsOf(session),
    waits: waitsOf(session),
  };
}

export function lineView(session: Session, line: Line): ConversationItem {
  if (!('turn' in line)) return line;
  const { role, turn, peer } = line;
  const { id: turnId, input: text, attachments } = turn;

  if (role === 'user') return { role, at: turn.receivedAt, turnId, text, attachments, peer, state: stateOf(turn) };
  return { role, at: must(turn.reply, 'reply').at, ...must(replyOf(session, turn), 'reply') };
}

/** Of a session that was opened to undo a proposal. */
export function undoView(session: Session): Undo {
  const { status, label, result, deadLetterId = '' } = must([...session.calls.values()][0], 'undo');
  const letter = session.deadLetters.get(deadLetterId);
  const about = { sessionId: session.ref.id, deadLetterId: null };
  if (letter?.status === 'open') {
    const status = letter.reason === 'outcome_unknown' ? 'unknown' : 'failed';
    return { ...about, status, detail: letter.detail, deadLetterId };
  }
  if (status !== 'settled') return { ...about, status: 'running', detail: '' };
  const returned = session.evidence.get(label);
  if (returned) return { ...about, status: 'undone', detail: returned.text };
  return { ...about, status: 'failed', detail: letter?.detail ?? result?.text ?? '' };
}

function stateOf(turn: Turn): TurnView['state'] {
  return turn.end?.outcome ?? (turn.phase === 'queued' ? 'queued' : 'open');
}

function replyOf(session: Session, { reply, inferenceNotes }: Turn): Reply | null {
  if (!reply) return null;
  const { at: _, checks = [], effects = [], ...rest } = reply;
  return { ...rest, checks, effects, inferenceNotes, evidence: evidenceOf(session, reply.evidence) };
}
