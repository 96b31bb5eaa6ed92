import type { Masking } from '../../privacy/schema.ts';
import type { JsonObject } from '../../values/json.ts';
import type { EventData } from '../events/index.ts';
import type { Attachment } from '../types/attachments.ts';
import type { CutShort, Intent, ModelTier } from '../types/codes.ts';
import type { Question } from '../types/questions.ts';
import type { Message } from '../types/transcript.ts';
import type { Call } from './call.ts';
import type { Driver, Preparation } from './driver.ts';
import type { ProcedureRun } from './procedures.ts';

export interface Turn {
  id: string;
  input: string;
  attachments?: Attachment[];
  context?: JsonObject;
  /** What its reply must fit, in place of the agent's own schema. */
  outputSchema?: JsonObject;
  /** The agents that it was handed to. The last has the session once the round has ended. */
  handOffs: string[];
  /** Why it failed at PRIME, if not for a guardrail. */
  failure?: EventData<'agent.turn.completed'>['failure'];
  /** Its input was in the transcript before its latest PRIME. */
  isResumed?: boolean;
  /** Its input came from another system, and not from a person. */
  isEvent?: boolean;
  /** Ids that the harness put in its input, and that name no record. */
  ownIds?: string[];
  /** Null until the turn starts. */
  label: string | null;
  receivedAt: string;
  traceparent?: string;
  /** The `seq` of the event that queued the turn. */
  seq: number;
  actor: string;
  phase:
    | 'queued'
    | 'prime'
    | 'blocked'
    | 'prepare'
    | 'act'
    | 'tools'
    | 'verify'
    | 'judge'
    | 'waiting'
    | 'dead'
    | 'learn'
    | 'ending'
    | 'done';
  /** The `seq` of the event that began the phase. */
  cause: number;
  stopping: boolean;
  /** The background call whose outcome is this turn's input. */
  outcomeOf?: string;
  /** The turn that had to give up a wait for this one, which takes its work over. */
  continues?: string;
  /** Set in the `prepare` phase. */
  preparation?: Preparation;
  /** The native model, until the turn is ready to act under a manifest that names another. */
  driver: Driver;
  /** The `seq` at which the open run of an external loop started. */
  run?: number;
  /** A proposal of an external loop has been held, which ends the turn's calls. */
  proposed?: true;
  fellBack?: true;

  tally: Tally;
  cutShort?: CutShort;
  inferenceNotes: string[];
  modelCalls: number;
  /** Failed attempts at the model call that is due. */
  failures: number;
  retryAfterMs: number | null;
  /** How many models of each tier's list have been given up on. */
  fallbacks: Partial<Record<ModelTier, number>>;
  corrections: number;
  /** Consecutive rounds in which every call was refused. */
  refusedRounds: number;
  /** Counts for the whole turn, which decide its route. */
  setbacks: { refusedRounds: number; failedRounds: number; conflicts: number };
  lastFailure?: ModelFailure;
  /** Set from when the turn's attempts at a model run out until a model answers. */
  outage?: Outage;
  wasToldOfDelay?: true;
  /** Undefined until the judge is asked, which it may never be. */
  intent?: Intent;
  /** The latest reply that the model has offered. */
  draft?: ReplyDraft;
  /** The question that the judge is to answer, the phase that waits for it, and how its latest request was masked. */
  judging?: { question: Question; resumes: Turn['phase']; spans?: Masking['spans'] };
  /** The turn's local time, as the model was told it. */
  moment?: string;
  /** The next request demands a call. */
  mustCall?: true;
  /** The latest request forced a call. The model did not choose to act, so no call with an effect runs. */
  callForced?: true;
  /**
   * The harness has made the model look something up, and has yet to remind it of the request and the `intended` tool.
   */
  detour?: { intended?: string };
  /** The input as it stands in the transcript. */
  message?: Message & { role: 'user' };
  primed: EventData<'agent.context_primed'>['memories'];
  /** The latest procedure that it ran, and those that the harness tried in vain. */
  procedure?: ProcedureRun;
  missed?: ProcedureRun[];
  /** Where the request does not declare every tool: the aliases of those that bear on the turn. */
  wanted?: string[];
  doubleChecked?: true;
  learned?: EventData<'agent.memory_learned'>;
  /** `round` holds the calls of the latest reply, and `calls` all those of the turn. */
  round: Call[];
  calls: Call[];
  deadLetterId?: string;
  reply?: EventData<'agent.replied'> & { at: string };
  end?: EventData<'agent.turn.completed'>;
  /** Of its reply: each actor's latest. */
  ratings?: Map<string, EventData<'agent.feedback_received'>['rating']>;
}

/** What the budgets and the breakers count. */
export interface Tally {
  /** Calls that the gate has let through. */
  passed: number;
  passedByTool: Map<string, number>;
  writes: number;
  /** Consecutive refusals of calls from outside. */
  refusedInARow: number;
  failuresInARow: Map<string, number>;
  /** By `callSignature`: how often in a row the call has ended the same way. */
  repeats: Map<string, { times: number; failed: boolean; text: string }>;
}

/** A reply that has yet to pass VERIFY, with the judge's answers about it by `keyOf`. */
export interface ReplyDraft
  extends Pick<EventData<'agent.model_responded'>, 'parts' | 'stop' | 'output' | 'blocked' | 'unrestored'> {
  verdicts: Map<string, Pick<EventData<'agent.judged'>, 'answer' | 'detail'>>;
}

interface ModelFailure {
  tier: EventData<'agent.model_failed'>['tier'];
  model: string;
  cause: EventData<'agent.model_failed'>['code'];
  retryAfterMs: number | null;
  isBilled: boolean;
}

interface Outage extends Omit<EventData<'agent.model_waiting'>, 'turnId'> {
  since: string;
  /** Epoch milliseconds. */
  retryAt: number;
  billedTries: number;
  /** The index, in the tier's list, of the model that the turn was last allowed to try. */
  allowed?: number;
}
