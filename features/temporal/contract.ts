// What passes between a caller's workflow and Bridle. Workflow bundles hold this file, so it imports only types.
import type { Reply, TurnView } from '../../core/types/resources.ts';
import type { NewSession } from '../../resources/requests.ts';
import type { ErrorCode } from '../../values/errors.ts';

export const TURN_WORKFLOW = 'bridleTurn';
export const TURN_ENDED_SIGNAL = 'turnEnded';
/** The `type` of the `ApplicationFailure` of a call that has no reply, or was cut short. Its one detail is a `FailureDetail`. */
export const FAILURE_TYPE = 'AgentFailure';

/** All that it takes to find a call's turn again. */
export interface TurnKey {
  /** Calls on one task queue that share it, and their `sessionId`, share a turn. */
  key: string;
  /** The session to go on with. Without it, the turn opens one. */
  sessionId?: string;
}

/** Beside `input`, `context` and `output`, these describe a new session, and cannot come with a `sessionId`. */
export interface TurnRequest
  extends TurnKey,
    Pick<
      NewSession,
      'context' | 'output' | 'agent' | 'subject' | 'metadata' | 'timeZone' | 'correlationId' | 'pin' | 'budget'
    > {
  input: string;
}

export interface AgentResult<Output = unknown> extends Omit<Reply, 'output'> {
  /** After an idle timeout, that of the session which follows the one that was named. */
  sessionId: string;
  /** Parsed by the agent's `output` schema. A reply that is not `verified` may have none. */
  output?: Output;
}

export interface FailureDetail {
  /** Why the turn failed, how else it ended, or why the request was refused. */
  code: NonNullable<TurnView['failure']> | Exclude<TurnView['state'], 'queued' | 'open' | 'replied'> | ErrorCode;
  /** Neither is set if the request was refused. */
  sessionId?: string;
  turnId?: string;
  /** What the agent said of a turn that was `cut_short`. Its `cutShort` names the limit. */
  reply?: Reply;
}

export interface TurnActivities {
  startTurn(request: TurnRequest): Promise<void>;
  /** Null while the turn is open, and then the workflow is signalled when it ends. */
  readTurn(turn: TurnKey): Promise<AgentResult | null>;
  /** Does nothing to a turn that has ended, or was never started. */
  abandonTurn(turn: TurnKey): Promise<void>;
}
