import { type Sealed, type Stamp, seal } from '../events/chain.ts';
import { type Draft, FROM_RULE, HARNESS_ACTOR, type SessionEvent } from '../events/index.ts';
import { fold } from '../fold/index.ts';
import type { Consequences, Manifests } from '../session/rulebook.ts';
import type { Session } from '../session/state.ts';
import { originOf } from '../types/transcript.ts';
import { admit } from './admit.ts';
import { detectConflicts } from './conflicts.ts';
import { fallBack } from './escalation.ts';
import {
  afterFederalRefusal,
  afterLateResult,
  afterModelFailure,
  afterResolution,
  afterToolFailure,
} from './failures.ts';
import { addCalls, askedIn, gate } from './gate.ts';
import { afterApproval, afterAssessment, afterResult, queueFailedUndo } from './mediation.ts';
import { receiveMessage } from './modalities.ts';
import { reportMadeUp } from './placeholders.ts';
import { progress } from './progress.ts';
import { verify } from './verify.ts';

export interface Recorder extends Stamp {
  manifests: Manifests;
  /** Gives the signature that an event should carry, if any. Signatures are outside the chain. */
  sign(event: SessionEvent): string | undefined;
  /** In a replay: adds to an event what an earlier release derived, and no rule does now. */
  complete?(draft: Draft, seq: number): Draft;
}

/**
 * Adds a fact to the session, with all that follows from it. This is the only way that a log grows, live or in a
 * replay. If the session cannot take the fact, this throws a `BridleError` and leaves the session unchanged.
 */
export function applyFact(session: Session, fact: Draft, recorder: Recorder): Sealed[] {
  admit(session, fact, recorder.at);
  const sealed: Sealed[] = [];
  const { features, events } = session.rulebook;
  const derived = { ...recorder, source: FROM_RULE, rules: undefined };
  const append = (draft: Draft, stamp: Stamp) => {
    const next = seal(recorder.complete?.(draft, session.seq + 1) ?? draft, events[draft.type], session, stamp);
    const signature = recorder.sign(next.event);
    if (signature) next.event.signature = signature;
    sealed.push(next);
    const previousOrigin = session.lastOrigin;
    fold(session, next.event, recorder.manifests);
    for (const feature of features)
      for (const consequence of feature.react?.(session, next.event) ?? []) append(consequence, derived);
    for (const consequence of react(session, next.event, previousOrigin)) append(consequence, derived);
  };
  const wasClosed = session.closed;
  append(fact, recorder);
  // A rating or a late outcome can follow the close, and the head must still be a signed one.
  if (wasClosed) append({ type: 'agent.session.checkpoint', data: {} }, derived);
  for (const consequence of progress(session)) append(consequence, derived);
  return sealed;
}

const MODEL_CALLS_PER_CHECKPOINT = 25;

function* react(session: Session, event: SessionEvent, previousOrigin: string | null): Consequences {
  switch (event.type) {
    case 'agent.session.requested':
      return yield { type: 'agent.session.started', data: {} };
    case 'agent.message_received':
      return yield* receiveMessage(event.data);

    case 'agent.model_requested': {
      const { provider, model, bypass: reason } = event.data;
      if (!reason || session.bypassed.has(`${originOf(event.data)} ${reason}`)) return;
      return yield { type: 'agent.anonymization_bypassed', data: { provider, model, reason } };
    }
    case 'agent.federal_mode_routing_refused':
      return yield* afterFederalRefusal(session, event.data);
    case 'agent.budget_exhausted':
      yield* fallBack(session, 'failed');
      return yield { type: 'agent.session.suspended', data: { actor: HARNESS_ACTOR, reason: 'budget_exhausted' } };
    case 'agent.model_responded': {
      yield* reportMadeUp(event.data);
      const to = originOf(event.data);
      if (previousOrigin && previousOrigin !== to) {
        yield { type: 'agent.model_switched', data: { from: previousOrigin, to } };
      }
      if (session.usage.modelCalls % MODEL_CALLS_PER_CHECKPOINT === 0) {
        yield { type: 'agent.session.checkpoint', data: {} };
      }
      if (session.turn?.driver.loop) return;
      return yield* session.turn?.phase === 'verify' ? verify(session) : gate(session, askedIn(session, event.data));
    }
    case 'agent.judged':
      if (session.turn?.phase === 'verify') yield* verify(session);
      return;
    case 'agent.leads_followed':
      yield* addCalls(session, event.data.calls);
      return;
    case 'agent.model_failed':
      yield* reportMadeUp(event.data);
      return yield* afterModelFailure(session, event.data);
    case 'agent.tool_failed':
      return yield* afterToolFailure(session, event.data);
    case 'agent.dead_letter_resolved':
      return yield* afterResolution(session, event.data);
    case 'openclaw.action_approved':
      return yield* afterApproval(session, event.data);
    case 'openclaw.action_assessed':
      return yield* afterAssessment(session, event.data);
    case 'agent.person_replied':
      for (const { id: turnId } of session.queue.filter(({ outcomeOf }) => !outcomeOf)) {
        yield { type: 'agent.turn.completed', data: { turnId, outcome: 'handed_over' } };
      }
      return;
    case 'agent.tool_returned':
      yield* detectConflicts(session, event.data);
      yield* afterResult(session, event.data);
      return yield* queueFailedUndo(session, event.data);
    case 'agent.tool_returned_late':
      return yield* afterLateResult(session, event.data);
    case 'agent.turn.completed':
    case 'agent.session.suspended':
      return yield { type: 'agent.session.checkpoint', data: {} };
  }
}
