import type { Json, JsonObject } from '../../values/json.ts';
import type { ArgumentCheck } from '../events/fields.ts';
import type { EventData } from '../events/index.ts';
import type { RefusalCode } from '../types/codes.ts';
import type { Lesson } from '../types/lessons.ts';
import type { Proposal } from '../types/resources.ts';
import type { Child } from './children.ts';
import type { Manifest, ManifestTool } from './manifest.ts';

/** One call that a model, a client or an external loop asked for. */
export interface Call {
  /** The harness's own id, never the model's. It keys approvals, idempotency and replay. */
  id: string;
  turnId: string;
  /** The id and the name that stand in the transcript. */
  wire: { id: string; name: string };
  status: 'new' | 'assessing' | 'proposed' | 'ready' | 'started' | 'delegated' | 'dead' | 'settled';
  /** The agent that made it, once the gate has let it through. */
  agent?: string;
  /** These three are set once the gate has let the call through. */
  tool: string;
  label: string;
  args: JsonObject;
  raw?: JsonObject;
  /** The tool as the gate saw it, and the manifest that it stood in. A built-in tool has neither. */
  spec?: ManifestTool;
  manifestId?: string;
  justification?: { rationale: string; evidence: string[] };
  dryRun?: NonNullable<Proposal['dryRun']>;
  snapshot?: Json;
  /** Set for a call from outside. Its result goes back to the caller, and not into the transcript. */
  from?: 'client' | 'loop';
  /** Set for a call that another call made. Its result goes to that call's `program`, and no model sees it. */
  madeBy?: Call;
  program?: Program;
  /** What the turn was told in place of the result, when the call moved to the background. */
  interim?: Call['result'];
  /** Set if the harness made the call: its arguments as the transcript has them. */
  added?: string;
  /** The harness made the look-ups that this call lacked, and left it to the model to make it again. */
  deferred?: true;
  refusedAs?: RefusalCode;
  /** Set while it waits for the user, a time or an event. A delegated call shows what its child waits for. */
  pause?: Omit<EventData<'agent.call_paused'>, 'callId' | 'tool'>;
  /** The credentials that were rejected, once for each time, since any were last supplied. */
  rejected?: string[];
  /** It got the result of an earlier, identical effect, and did not run. */
  recalled?: true;
  /** The call has left its turn, which went on without it. */
  background?: true;
  /** It reverses an earlier call instead of running the tool. */
  undo?: { undoneId: string; snapshot: Json; result: Json; review?: Proposal['review'] };
  /** The `seq` of the event that made it ready to run. */
  cause: number;
  failures: number;
  /** When its intent was committed. */
  startedAt?: string;
  /** The earlier call whose idempotency key it takes. */
  repeats?: string;
  /** It failed, and nothing showed that it had no effect. */
  unexplained?: true;
  /** See `agent.effect_started`. */
  records?: string[];
  /** How many times `agent.effect_started` has been committed for the call. */
  intents?: number;
  /** The running totals that it was assessed with. */
  totals?: EventData<'openclaw.action_assessed'>['totals'];
  /** What its look-ups gave when they were made again, by their labels. */
  refreshed?: Omit<EventData<'agent.look_ups_refreshed'>, 'callId'>;
  /** A last check refused it, so the tool is known not to have run. */
  neverRan?: true;
  /** The `seq` of the result of an effect that ran, or may have. */
  actedAt?: number;
  child?: Child;
  proposalId?: string;
  /** When its proposal began to wait for a reviewer. */
  heldAt?: string;
  deadLetterId?: string;
  /** A masked model wrote its arguments with placeholders. */
  restored?: true;
  /** `page` is the part of a piece of evidence that `text` shows, after its label. */
  result?: { text: string; isError: boolean; refused?: boolean; page?: { label: string; start: number; end: number } };
  /** What the tool drew from its result or its error. */
  lessons?: Lesson[];
}

/** The state of a call that makes calls of its own. Those stand before it in the round until they are settled. */
export interface Program {
  /** Its calls that have been settled, in that order. */
  answered: Call[];
  /** How many of those it has been given. */
  seen: number;
  /** It can go on without another answer. */
  hasMore: boolean;
}

/** A call from outside that the gate has yet to see. */
export interface WaitingCall {
  call: Call;
  actor: string;
  arguments: string;
  check: ArgumentCheck;
  manifest: Manifest;
  traceparent?: string;
}

export interface ProposalState
  extends Omit<Proposal, 'evidence' | 'sessionId' | 'agent' | 'subject' | 'proposedFor' | 'provenance' | 'canUndo'> {
  callId: string;
  evidence: string[];
  predecessors: string[];
  policyVersion: string;
  model: string;
  /** The `seq` of the event that made the proposal. */
  seq: number;
}
