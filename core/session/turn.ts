import type { Masking } from '../../privacy/schema.ts';
import type { EventData } from '../events/index.ts';
import type { Attachment } from '../types/attachments.ts';
import type { Intent, ModelTier } from '../types/codes.ts';
import type { Question } from '../types/questions.ts';
import type { Message } from '../types/transcript.ts';
import type { Call } from './call.ts';
import type { Driver, Preparation } from './driver.ts';

export interface Turn {
  id: string;
  input: string;
  attachments?: Attachment[];
  /** Its input came from another system, and not from a person. */
  isEvent?: boolean;
  /** Ids that the harness put in its input, and that name no record. */
  ownIds?: string[];
  /** Null until the turn starts. */
  label: string | null;
  receivedAt: string;
  traceparent?: string;
  /** Of the event that queued it. */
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
  inferenceNotes: string[];
  modelCalls: number;
  /** Of the model call that is due. */
  failures: number;
  retryAfterMs: number | null;
  /** How many models of each tier's list have been given up on. */
  fallbacks: Partial<Record<ModelTier, number>>;
  corrections: number;
  /** In a row. */
  refusedRounds: number;
  /** In the whole turn. */
  setbacks: { refusedRounds: number; failedRounds: number; conflicts: number };
  lastFailure?: ModelFailure;
  /** Set from when its attempts at a model run out until one answers. */
  outage?: Outage;
  wasToldOfDelay?: true;
  /** Undefined until the judge is asked, which it may never be. */
  intent?: Intent;
  /** The latest reply that the model has offered. */
  draft?: ReplyDraft;
  /** The question that the judge is to answer, the phase that waits for it, and how its latest request was masked. */
  judging?: { question: Question; resumes: Turn['phase']; spans?: Masking['spans'] };
  /** When it takes place, as the model was told. */
  moment?: string;
  /** The next request demands a call. */
  mustCall?: true;
  /** The latest request did. The model then did not choose to act, so no call with an effect runs. */
  demanded?: true;
  /** The harness has put a look-up before the request, and has yet to bring the model back to it and to the tool that it `intended`. */
  detour?: { intended?: string };
  /** The input as it stands in the transcript. */
  message?: Message & { role: 'user' };
  primed: EventData<'agent.context_primed'>['memories'];
  doubleChecked?: true;
  learned?: EventData<'agent.memory_learned'>;
  /** The calls of the latest reply, and then all of the turn's. */
  round: Call[];
  calls: Call[];
  deadLetterId?: string;
  reply?: EventData<'agent.replied'> & { at: string };
  end?: EventData<'agent.turn.completed'>;
}

/** What the budgets and the breakers count. */
export interface Tally {
  /** Calls that the gate has let through. */
  passed: number;
  passedByTool: Map<string, number>;
  writes: number;
  /** Of calls from outside. */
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
  /** The model of the tier's list that it was last given leave to try. */
  allowed?: number;
}
