import type { PeerTask } from '../../features/a2a/tasks.ts';
import { type Chat, newChat } from '../../features/guests/chat/conversation.ts';
import type { Reading } from '../../features/inputs/state.ts';
import type { SkillRef } from '../../features/skills/bundle.ts';
import type { SmsThread, VoiceCall } from '../../features/telephony/fold.ts';
import type { Masking } from '../../privacy/schema.ts';
import type { PrimedActor } from '../../resources/actors.ts';
import { canonical } from '../../values/digest.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import { genesisHash } from '../events/chain.ts';
import type { ArgumentCheck, EventData, EventType, SessionEvent } from '../events/index.ts';
import { newBudget, type SessionBudget } from '../fold/attempts.ts';
import { type Masks, newMasks } from '../fold/privacy.ts';
import type { Attachment } from '../types/attachments.ts';
import type { Intent, RefusalCode } from '../types/codes.ts';
import type { Profile, SessionRef } from '../types/identity.ts';
import type { Lesson } from '../types/lessons.ts';
import type { Stage, StatedFact } from '../types/policy.ts';
import type { Question } from '../types/questions.ts';
import type { DeadLetter, Escalation, Evidence, Proposal, Usage } from '../types/resources.ts';
import type { Message } from '../types/transcript.ts';
import type { Child } from './children.ts';
import type { Manifest, ManifestTool, ModelTier } from './manifest.ts';

/** One call that a model, a client or a guest asked for. */
export interface Call {
  /** Ours, never the model's: it keys approvals, idempotency and replay. */
  id: string;
  turnId: string;
  /** The id and the name that stand in the transcript. */
  wire: { id: string; name: string };
  status: 'new' | 'assessing' | 'proposed' | 'ready' | 'started' | 'delegated' | 'dead' | 'settled';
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
  /** Its result goes back to whoever waits for it, and not into the transcript. */
  from?: 'client' | 'guest';
  /** What its turn was told in place of the result, when it left. */
  interim?: Call['result'];
  /** The harness made it. These are its arguments as the transcript has them. */
  added?: string;
  /** The harness made the look-ups that this call lacked, and left it to the model to make it again. */
  deferred?: true;
  refusedAs?: RefusalCode;
  /** It has left its turn, which went on without it. */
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
  /** How many intents it has had. */
  intents?: number;
  /** The running totals that it was assessed with. */
  totals?: EventData<'openclaw.action_assessed'>['totals'];
  /** What its look-ups gave when they were made again, by their labels. */
  refreshed?: Omit<EventData<'agent.look_ups_refreshed'>, 'callId'>;
  /** A last check refused it, so the tool is known not to have run. */
  neverRan?: true;
  /** Of an effect that ran, or may have: the `seq` of its result. */
  actedAt?: number;
  child?: Child;
  proposalId?: string;
  deadLetterId?: string;
  /** A masked model wrote its arguments with placeholders. */
  restored?: true;
  /** `page` is the part of a piece of evidence that `text` shows, after its label. */
  result?: { text: string; isError: boolean; refused?: boolean; page?: { label: string; start: number; end: number } };
  /** What the tool drew from its result or its error. */
  lessons?: Lesson[];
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

export interface GuestTurn {
  /** The `seq` at which the open run started. */
  run: number | null;
  /** How the last run ended. It is judged once its calls have settled. */
  ended?: SessionEvent<'agent.guest_responded' | 'agent.guest_failed'>;
  /** A proposal has been held, which ends the turn's calls. */
  proposed?: true;
  /** In a row. */
  failedRuns: number;
  /** Epoch milliseconds before which it does not run again. */
  retryAt?: number;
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
  admitted?: number;
}

export interface Turn {
  id: string;
  input: string;
  attachments?: Attachment[];
  /** Its input came from another system, and not from a person. */
  isEvent?: boolean;
  /** What preprocessors have yet to do, in order. */
  readings?: Reading[];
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
    | 'preprocess'
    | 'model'
    | 'guest'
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
  /** Set if a guest takes the place of the model. */
  guest?: GuestTurn;
  fellBack?: true;
  /** The bundles that it loaded, if any. */
  skills?: SkillRef[];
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
  admitted: number;
  admittedByTool: Map<string, number>;
  writes: number;
  /** Of calls from outside. */
  refusedInARow: number;
  failuresInARow: Map<string, number>;
  /** By `callSignature`: how often in a row the call has ended the same way. */
  repeats: Map<string, { times: number; failed: boolean; text: string }>;
}

export interface KnownFact extends StatedFact {
  label: string;
  signature: string;
  /** Said of the moment of the call, so a later reading or any effect outdates it. */
  current: boolean;
  start: number;
  end: number;
}

export interface Conflict {
  id: string;
  entity: string;
  attribute: string;
  readings: EventData<'agent.evidence_conflict_detected'>['readings'];
  open: boolean;
}

/** One line of the conversation. */
export type Line =
  | { role: 'user' | 'assistant'; turn: Turn }
  | { role: 'person'; at: string; actor: string; text: string }
  | { role: 'notice'; at: string; turnId: string; text: string; about?: 'file' };

/** The fold of a session's events. Only `fold` changes it. */
export interface Session {
  readonly ref: SessionRef;
  seq: number;
  hash: string;
  identity: EventData<'agent.session.requested'>;
  startedAt: string;
  updatedAt: string;
  /** When the idle timeout began to run, and the `seq` of that event. */
  activeAt: { at: string; seq: number };
  suspended: boolean;
  suspendReason?: EventData<'agent.session.suspended'>['reason'];
  closing: EventData<'agent.session.closed'>['reason'] | null;
  closed: boolean;
  /** A child has given its parent the result. */
  reported?: true;
  manifest: Manifest | null;
  turns: Map<string, Turn>;
  queue: Turn[];
  inbox: WaitingCall[];
  /** What the last run of a guest left for the next, and how many of the session's calls that knows of. */
  guestSnapshot: { runtime: string; state: Json; knownCalls: number } | null;
  /** What the session's guest has sent its model. */
  chat: Chat;
  turn: Turn | null;
  lastTurn: Turn | null;
  lastReplied: Turn | null;
  conversation: Line[];
  /** Those of its messages that the agent has been given. */
  files: Attachment[];
  messages: Message[];
  context: {
    /** An estimate, for the first `counted` messages. */
    tokens: number;
    counted: number;
    /** What the provider last counted beyond that estimate, the system prompt and the tools included. */
    unaccounted: number;
    /** As it was before the last message that was counted. */
    beforeLast?: { tokens: number; digest: string };
    /** The provider has refused the transcript as too long. */
    overflowed: boolean;
    compactedAt: number;
    /** Of the same messages. */
    digest: string;
  };
  /** The `seq` of each `agent.model_requested` that was made for other text than this release renders. */
  unfitRequests: Set<number>;
  /** One of its calls is `unexplained`. */
  hasUnexplained?: true;
  /** What the model is to be told at the next point where the transcript can take it. One that may come before the first manifest waits for its wording. */
  notes: (string | { phrase: 'bySms' | 'byVoice' })[];
  lastOrigin: string | null;
  /** By tier, and by `originOf`: the first model version that answered. */
  versions: Map<string, string>;
  /** The models, each with a reason, that have been sent unmasked text. */
  bypassed: Set<string>;
  masks: Masks;
  budget: SessionBudget;
  wireIds: Set<string>;
  calls: Map<string, Call>;
  /** Calls that succeeded, by tool. */
  succeeded: Map<string, Call[]>;
  /** The actors whose words the agent has been given. */
  directors: Set<string>;
  background: Call[];
  stagesPassed: Set<Stage>;
  /** Replies that broke the sequence since the last escalation, and the `seq` of the latest. */
  violations: { count: number; lastCause: number };
  /** By `factKey`. */
  facts: Map<string, KnownFact[]>;
  conflicts: Map<string, Conflict>;
  escalations: Map<string, Escalation>;
  /** While this is set, a person has the session. */
  escalation: Escalation | null;
  labelsUsed: number;
  /** `shown` is the parts of `text` that the model has seen, which alone can support a claim. Guidance says how to find out, not what is so. */
  /** `isGuidance` marks what no reply can rest on: a schema, a procedure, and all of a turn that was withdrawn. */
  evidence: Map<string, Evidence & { text: string; shown: Set<string>; isGuidance?: boolean }>;
  /** The text of each memory that the transcript already holds. */
  primed: Map<string, string>;
  /** What the model was told of the actor. Undefined until a turn has passed PRIME. */
  forActor?: PrimedActor | null;
  proposals: Map<string, ProposalState>;
  /** By `contestKey`, the proposals that its parent, its children or its predecessor have told it of. */
  contestedElsewhere: Map<string, string>;
  deadLetters: Map<string, DeadLetter>;
  /** By turn: what other agents have asked for. */
  tasks: Map<string, PeerTask>;
  openTasks: PeerTask[];
  sms?: SmsThread;
  voice?: VoiceCall;
  usage: Usage;
  backends: Map<string, { calls: number; failures: number }>;
  /** The fact that each `Idempotency-Key` led to. */
  requests: Map<string, { digest: string; event: SessionEvent }>;
  /** The latest fact that each step committed. */
  steps: Map<string, { type: EventType; hash: string }>;
}

export interface ProposalState
  extends Omit<Proposal, 'evidence' | 'sessionId' | 'agent' | 'subject' | 'proposedFor' | 'provenance' | 'canUndo'> {
  callId: string;
  evidence: string[];
  predecessors: string[];
  policyVersion: string;
  model: string;
  /** Of the event that made it. */
  seq: number;
}

export const NO_USAGE: Readonly<Usage> = {
  modelCalls: 0,
  toolCalls: 0,
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  costUsd: 0,
  unpricedCalls: 0,
};

export function newSession(ref: SessionRef, identity: Session['identity'], at: string): Session {
  return {
    ref,
    seq: 0,
    hash: genesisHash(ref),
    identity,
    startedAt: at,
    updatedAt: at,
    activeAt: { at, seq: 1 },
    suspended: false,
    closing: null,
    closed: false,
    manifest: null,
    turns: new Map(),
    queue: [],
    inbox: [],
    guestSnapshot: null,
    chat: newChat(),
    turn: null,
    lastTurn: null,
    lastReplied: null,
    conversation: [],
    files: [],
    messages: [],
    context: { tokens: 0, counted: 0, unaccounted: 0, overflowed: false, compactedAt: 0, digest: '' },
    unfitRequests: new Set(),
    notes: [],
    lastOrigin: null,
    versions: new Map(),
    bypassed: new Set(),
    masks: newMasks(),
    budget: newBudget(),
    wireIds: new Set(),
    calls: new Map(),
    succeeded: new Map(),
    directors: new Set([identity.actor, ...(identity.child?.directors ?? [])]),
    background: [],
    stagesPassed: new Set(),
    violations: { count: 0, lastCause: 0 },
    facts: new Map(),
    conflicts: new Map(),
    escalations: new Map(),
    escalation: null,
    labelsUsed: 0,
    evidence: new Map(),
    primed: new Map(),
    proposals: new Map(),
    contestedElsewhere: new Map(Object.entries(identity.contested ?? {})),
    deadLetters: new Map(),
    tasks: new Map(),
    openTasks: [],
    usage: { ...NO_USAGE },
    backends: new Map(),
    requests: new Map(),
    steps: new Map(),
  };
}

/** For what the order of events guarantees to be there. */
export function must<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new Error(`The event log is inconsistent: it has no ${what}`);
  return value;
}

export const turnOf = (session: Session): Turn => must(session.turn, 'open turn');
export const manifestOf = (session: Pick<Session, 'manifest'>): Manifest => must(session.manifest, 'manifest');
export const callOf = (session: Session, id: string): Call => must(session.calls.get(id), `call ${id}`);
export const proposalOf = (session: Session, id: string): ProposalState => must(session.proposals.get(id), id);

export function toolOf(session: Session, name: string): ManifestTool | undefined {
  return manifestOf(session).tools.find((tool) => tool.name === name);
}

/** The label that the next piece of evidence gets, or the one `ahead` places after it. */
export function nextLabel(session: Session, ahead = 0): string {
  return `e${session.labelsUsed + 1 + ahead}`;
}

/** An id for what the next event creates. It is unique across sessions, and the same in a replay. */
export function nextId(session: Session, kind: 'proposal' | 'letter' | 'escalation'): string {
  return `${kind}_${session.ref.id}_${session.seq + 1}`;
}

export function idempotencyKeyOf(session: Session, call: Call): string {
  return `${session.ref.id}_${call.repeats ?? call.id}`;
}

export const specOf = (call: Call): ManifestTool => must(call.spec, `tool for ${call.id}`);

export function profileOf({ ref: { tenant }, identity: { agent, audience, workRole, child } }: Session): Profile {
  return { tenant, agent, audience, workRole, ...(child && { childTools: child.tools }) };
}

export function turnIdOf(session: SessionRef, number: number): string {
  return `turn_${session.id}_${number}`;
}

export function callSignature(tool: string, args: JsonObject): string {
  return canonical([tool, args]);
}

export function factKey({ entity, attribute }: StatedFact): string {
  return canonical([entity, attribute]);
}
