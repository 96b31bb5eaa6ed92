// The driver that makes a turn's model calls, and the preparation that may come before it.

import type { Masking } from '../../privacy/schema.ts';
import type { Passage } from '../../privacy/segments.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Draft, EventData, SessionEvent } from '../events/index.ts';
import type { Command } from '../loop.ts';
import type { ModelPreprocessor } from '../types/attachments.ts';
import type { ModelRequest } from '../types/model.ts';
import type { Message } from '../types/transcript.ts';
import type { Consequences } from './rulebook.ts';
import type { Session } from './state.ts';
import { must, turnOf } from './state.ts';
import type { Turn } from './turn.ts';
export type ModelAttemptTerms = Pick<
  EventData<'agent.model_requested'>,
  'tier' | 'bypass' | 'maxOutputTokens' | 'mustCall'
>;

/** A driver says what a turn's model calls hold. The kernel routes, masks, budgets and records them. */
export interface Driver {
  /** The steps that are due in the `act` phase. */
  steps(session: Session, turn: Turn): Command[];
  /** The limit that the turn has reached, if any. */
  limitReached(session: Session, turn: Turn): EventData<'agent.turn.completed'>['failure'];
  /** The texts that have yet to be masked, in the order by which a `Masking` numbers them. */
  unmasked(session: Session): Passage[];
  mask(session: Session, masking: Masking): void;
  request(session: Session, attempt: ModelAttemptTerms): ModelRequest;
  /** An upper bound on the next request, before its masks. */
  mostInputTokens(session: Session, origin: string, masking: Masking | undefined): number;
  /** Folds a reply. `attempt` is the request that it answers. */
  noteReply(
    session: Session,
    reply: SessionEvent<'agent.model_responded'>,
    attempt: SessionEvent<'agent.model_requested'> | null,
  ): void;
  /** Set if the driver has a loop of its own. */
  loop?: ExternalLoop;
}

/**
 * A loop that runs outside the kernel, as one long step. It keeps its own conversation, its calls come in one by one as
 * `agent.call_received`, and only its final text is verified.
 */
export interface ExternalLoop {
  /** The name of the program that runs it. */
  runtime(session: Session): string;
  /** Says what a replay takes on trust. */
  replayNote: string;
  /** The latest reply of its model, if that was masked. */
  lastWritten(session: Session): Message | undefined;
  /** The loop's latest request as the loop wrote it, with these members changed. */
  relayedBody(session: Session, changes: JsonObject): JsonObject;
  /** The event that ends the open run when no model answers. */
  abandon(session: Session, why: { mayPass: boolean; detail: string }): Draft;
  /** How a run failed, if this event says so. */
  failureIn(event: SessionEvent): { kind: string; code: string; detail: string } | undefined;
  /** Runs whenever the turn's calls have all settled, and judges a run that has ended. */
  conclude(session: Session, turn: Turn): Consequences;
}

/** Work on a turn's input that comes between PRIME and ACT. Its model calls have purposes that are no tier. */
export interface Preparation {
  steps(session: Session, turn: Turn): Command[];
  request(session: Session, purpose: ModelPreprocessor, masked: boolean): ModelRequest;
  afterFailure(session: Session, failure: EventData<'agent.model_failed'>): Consequences;
  afterRefusal(session: Session, refused: EventData<'agent.federal_mode_routing_refused'>): Consequences;
}

export const preparationOf = (session: Session): Preparation => must(turnOf(session).preparation, 'preparation');
