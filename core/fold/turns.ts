import type { SessionEvent } from '../events/index.ts';
import { outcomeMessage } from '../prompt/text.ts';
import { describeWanted } from '../prompt/undeclared.ts';
import { pausedBefore } from '../session/outside.ts';
import type { Folds } from '../session/rulebook.ts';
import { callOf, must, type Session, turnOf } from '../session/state.ts';
import type { Turn } from '../session/turn.ts';
import { originOf } from '../types/transcript.ts';
import { say } from '../wording/index.ts';
import { noteAnswer, noteVersion, settleAttempt } from './attempts.ts';
import { retract } from './context.ts';
import { openCall } from './native-reply.ts';
import { enterPhase } from './phase.ts';

export function queueTurn(
  session: Session,
  { at, seq }: SessionEvent,
  about: Pick<
    Turn,
    | 'id'
    | 'input'
    | 'actor'
    | 'outcomeOf'
    | 'attachments'
    | 'isEvent'
    | 'ownIds'
    | 'traceparent'
    | 'context'
    | 'outputSchema'
  >,
): Turn {
  const turn: Turn = {
    ...about,
    label: null,
    receivedAt: at,
    seq,
    phase: 'queued',
    cause: seq,
    stopping: false,
    driver: session.rulebook.nativeDriver,
    tally: {
      passed: 0,
      passedByTool: new Map(),
      writes: 0,
      refusedInARow: 0,
      failuresInARow: new Map(),
      repeats: new Map(),
    },
    handOffs: [],
    inferenceNotes: [],
    modelCalls: 0,
    failures: 0,
    retryAfterMs: null,
    fallbacks: {},
    corrections: 0,
    refusedRounds: 0,
    setbacks: { refusedRounds: 0, failedRounds: 0, conflicts: 0 },
    primed: [],
    round: [],
    calls: [],
  };
  session.turns.set(turn.id, turn);
  session.queue.push(turn);
  session.lastTurn = turn;
  return turn;
}

/** A client's turns share one tally until the client pauses, so that it cannot evade a limit by calling singly. */
function startClientTurn(session: Session, event: SessionEvent<'agent.turn.started'>): void {
  const carried = pausedBefore(session, event.at) ? undefined : session.lastTurn?.tally;
  const about = { id: event.data.turnId, actor: session.identity.actor, traceparent: session.inbox[0]?.traceparent };
  const turn = queueTurn(session, event, { ...about, input: '' });
  session.queue.pop();
  session.turn = turn;
  turn.tally = carried ?? turn.tally;
  enterPhase(turn, 'tools', event.seq);
}

export function tellNotes(session: Session): void {
  describeWanted(session);
  const notes = session.notes.splice(0).map((note) => (typeof note === 'string' ? note : note(session)));
  if (notes.length > 0) session.messages.push({ role: 'user', text: notes.join('\n') });
}

export const turnFolds = {
  'agent.message_received'(session, event) {
    const { turnId: id, text: input, actor, attachments, modality, traceparent, context, outputSchema } = event.data;
    const turn = queueTurn(session, event, {
      id,
      input,
      actor,
      attachments,
      isEvent: modality === 'event',
      traceparent,
      context,
      outputSchema,
    });
    session.conversation.push({ role: 'user', turn });
  },

  'agent.input_received'() {},

  'agent.outcome_received'(session, event) {
    const call = callOf(session, event.data.callId);
    session.background = session.background.filter((other) => other !== call);
    const input = outcomeMessage(session, call, must(call.result, 'result').text);
    const { actor, traceparent, context, outputSchema } = must(session.turns.get(call.turnId), call.turnId);
    queueTurn(session, event, {
      id: event.data.turnId,
      input,
      actor,
      outcomeOf: call.id,
      traceparent,
      context,
      outputSchema,
    });
  },

  'agent.turn.started'(session, event) {
    const { label, intent } = event.data;
    if (label === undefined) return startClientTurn(session, event);
    const turn = must(session.queue.shift(), 'queued message');
    session.turn = turn;
    session.labelsUsed += 1;
    session.directors.add(turn.actor);
    turn.label = label;
    turn.intent = intent;
    enterPhase(turn, 'prime', event.seq);
  },

  'agent.model_responded'(session, event) {
    const turn = turnOf(session);
    const { attempt } = session.budget;
    noteAnswer(session, event);
    noteVersion(session, event);
    session.lastOrigin = originOf(event.data);
    turn.modelCalls += 1;

    turn.driver.noteReply(session, event, attempt);
  },

  'agent.leads_followed'(session, { data, seq }) {
    const turn = turnOf(session);
    Object.assign(turn, { round: [], mustCall: undefined, callForced: undefined } satisfies Partial<Turn>);
    if (data.procedure) turn.procedure?.rounds.push(turn.round);
    enterPhase(turn, 'tools', seq);
  },

  'agent.call_added'(session, { data, seq }) {
    const part = { type: 'call', id: '', name: data.name, arguments: data.arguments } as const;
    openCall(session, part, seq, false);
    must(turnOf(session).round.at(-1), 'call').added = data.arguments;
  },

  'agent.model_failed'(session, event) {
    const turn = turnOf(session);
    const { data } = event;
    noteAnswer(session, event);
    turn.failures += 1;
    // Some endpoints reject a request that demands a call.
    if (data.code === 'request_rejected' && turn.callForced) turn.mustCall = undefined;
    if (data.code === 'context_too_long' && !turn.judging) session.context.overflowed = true;
    const { tier, code: cause, retryAfterMs, notSent, charged } = data;
    turn.retryAfterMs = retryAfterMs;
    turn.lastFailure = {
      tier,
      model: originOf(data),
      cause,
      retryAfterMs,
      isBilled: !notSent && charged?.tokens !== 0,
    };
  },

  'agent.model_switched'() {},

  'agent.verification_failed'(session, { data, seq }) {
    const turn = turnOf(session);
    turn.corrections += 1;
    turn.mustCall = data.mustCall;
    if (data.mustCall) turn.detour = { intended: data.intended ?? turn.detour?.intended };
    if (data.retracted) retract(session);
    session.messages.push({ role: 'user', kind: 'correction', text: data.correction });
    enterPhase(turn, 'act', seq);
  },

  'agent.reminded'(session, { data, seq }) {
    const turn = turnOf(session);
    Object.assign(turn, { round: [], detour: undefined } satisfies Partial<Turn>);
    session.messages.push({ role: 'user', kind: 'correction', text: data.text });
    enterPhase(turn, 'act', seq);
  },

  'agent.completion_check_requested'(session, { seq }) {
    const turn = turnOf(session);
    turn.doubleChecked = true;
    session.messages.push({ role: 'user', text: say(session, 'completionCheck') });
    enterPhase(turn, 'act', seq);
  },

  'agent.replied'(session, { data, at, seq }) {
    const turn = turnOf(session);
    turn.reply = { ...data, at };
    session.lastReplied = turn;
    session.conversation.push({ role: 'assistant', turn });
    enterPhase(turn, 'learn', seq);
  },

  'agent.fallback_sent'(session, { data: { turnId, kind, text }, at }) {
    if (kind === 'failed') turnOf(session).fellBack = true;
    if (kind === 'delayed') turnOf(session).wasToldOfDelay = true;
    session.conversation.push({ role: 'notice', at, turnId, text });
  },

  'agent.memory_learned'(session, { data, seq }) {
    const turn = turnOf(session);
    turn.learned = data;
    enterPhase(turn, 'ending', seq);
  },

  'agent.feedback_received'({ turns }, { data: { turnId, actor, rating } }) {
    const turn = turns.get(turnId);
    if (turn) turn.ratings = (turn.ratings ?? new Map()).set(actor, rating);
  },

  'agent.turn.completed'(session, { data, at, seq }) {
    const turn = must(session.turns.get(data.turnId), data.turnId);
    if (turn.phase === 'queued') session.queue = session.queue.filter((other) => other !== turn);
    else {
      session.turn = null;
      settleAttempt(session, at);
    }
    const letter = turn.deadLetterId && session.deadLetters.get(turn.deadLetterId);
    if (letter && letter.status === 'open') letter.status = 'withdrawn';
    turn.end = data;
    turn.draft = turn.judging = turn.outage = undefined;
    enterPhase(turn, 'done', seq);
    session.activeAt = { at, seq };
  },
} satisfies Partial<Folds>;
