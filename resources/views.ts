import { statusOf } from '../core/rules/plan.ts';
import { effectsOfTurn } from '../core/rules/reports.ts';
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
    ending: endingOf(session),
    exhausted,
    outage,
  };
}

function endingOf({ closed, closing, turn }: Session): SessionSummary['ending'] {
  if (closed) return undefined;
  if (closing) return 'closing';
  return turn?.stopping ? 'stopping' : undefined;
}

/** The cap that keeps the session paused, if one does. */
export function exhaustedOf({ suspended, suspendReason, budget }: Session): SessionSummary['exhausted'] {
  return (suspended && suspendReason === 'budget_exhausted' && budget.exhausted) || undefined;
}

export function sessionView(session: Session): SessionView {
  const { routeId, entryChannel, dataPlanes, correlationId, parentSessionId, previousSessionId, subject, metadata } =
    session.identity;
  const turn = session.turn ?? session.lastTurn;
  const underWay = openCallsOf(session).filter(({ status, spec }) => status === 'started' && spec?.tier !== 'read');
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
    effectsUnderWay: underWay.length > 0 ? underWay.map(({ tool }) => tool) : undefined,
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

/** `reader` is the actor whose ratings are shown. */
export function lineView(session: Session, line: Line, reader: string): ConversationItem {
  if (!('turn' in line)) return line;
  const { role, turn, peer } = line;
  const { id: turnId, input: text, attachments } = turn;

  if (role === 'user') {
    const unreportedEffects = unreportedEffectsOf(session, turn);
    return { role, at: turn.receivedAt, turnId, text, attachments, peer, state: stateOf(turn), unreportedEffects };
  }
  const rating = turn.ratings?.get(reader);
  return { role, at: must(turn.reply, 'reply').at, ...must(replyOf(session, turn), 'reply'), rating };
}

/** A call that went on in the background is reported by a later turn, which has no message of its own to show it. */
function unreportedEffectsOf(session: Session, turn: Turn): Reply['effects'] | undefined {
  const hasLeftCalls = turn.calls.some(({ id }) => session.calls.get(id)?.background);
  const later = hasLeftCalls
    ? [...session.turns.values()].filter(({ outcomeOf = '' }) => session.calls.get(outcomeOf)?.turnId === turn.id)
    : [];
  const effects = [turn, ...later].flatMap((each) => (each.end && !each.reply ? effectsOfTurn(session, each) : []));
  return effects.length > 0 ? effects : undefined;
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
