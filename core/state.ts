import { genesisHash } from './chain.ts';
import type { EventData, EventType, SessionEvent } from './events.ts';
import type { SessionRef } from './identity.ts';
import type { JsonObject } from './json.ts';
import type { Manifest, ManifestTool } from './manifest.ts';
import type { DeadLetter, Evidence, Proposal, Usage } from './resources.ts';
import type { Message } from './transcript.ts';

/** One call that a model asked for. */
export interface Call {
  /** Ours, never the model's: it keys approvals, idempotency and replay. */
  id: string;
  turnId: string;
  /** The id and the name that stand in the transcript. */
  wire: { id: string; name: string };
  status: 'new' | 'proposed' | 'ready' | 'started' | 'dead' | 'settled';
  /** These three are set once the gate has let the call through. */
  tool: string;
  label: string;
  args: JsonObject;
  raw?: JsonObject;
  /** The `seq` of the event that made it ready to run. */
  cause: number;
  failures: number;
  /** When its intent was committed. */
  startedAt?: string;
  proposalId?: string;
  deadLetterId?: string;
  result?: { text: string; isError: boolean; refused?: boolean };
}

export interface Turn {
  id: string;
  input: string;
  /** Null until the turn starts. */
  label: string | null;
  receivedAt: string;
  actor: string;
  phase: 'queued' | 'prime' | 'model' | 'tools' | 'verify' | 'dead' | 'learn' | 'ending' | 'done';
  /** The `seq` of the event that began the phase. */
  cause: number;
  stopping: boolean;
  modelCalls: number;
  /** Of the model call that is due. */
  failures: number;
  retryAfterMs: number | null;
  corrections: number;
  refusedRounds: number;
  /** The calls of the latest reply, and then all of the turn's. */
  round: Call[];
  calls: Call[];
  deadLetterId?: string;
  reply?: EventData<'agent.replied'> & { at: string };
  end?: EventData<'agent.turn.completed'>;
}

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
  closing: EventData<'agent.session.closed'>['reason'] | null;
  closed: boolean;
  manifest: Manifest | null;
  turns: Map<string, Turn>;
  queue: Turn[];
  turn: Turn | null;
  lastTurn: Turn | null;
  lastReplied: Turn | null;
  messages: Message[];
  lastOrigin: string | null;
  wireIds: Set<string>;
  calls: Map<string, Call>;
  /** Calls that succeeded, by tool. */
  succeeded: Map<string, Call[]>;
  labelsUsed: number;
  evidence: Map<string, Evidence & { text: string }>;
  /** The text of each memory that the transcript already holds. */
  primed: Map<string, string>;
  proposals: Map<string, ProposalState>;
  deadLetters: Map<string, DeadLetter>;
  usage: Usage;
  /** The fact that each `Idempotency-Key` led to. */
  requests: Map<string, { digest: string; event: SessionEvent }>;
  /** The latest fact that each step committed. */
  steps: Map<string, { type: EventType; hash: string }>;
}

export interface ProposalState extends Omit<Proposal, 'evidence' | 'sessionId' | 'agent' | 'subject' | 'proposedFor'> {
  callId: string;
  evidence: string[];
}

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
    turn: null,
    lastTurn: null,
    lastReplied: null,
    messages: [],
    lastOrigin: null,
    wireIds: new Set(),
    calls: new Map(),
    succeeded: new Map(),
    labelsUsed: 0,
    evidence: new Map(),
    primed: new Map(),
    proposals: new Map(),
    deadLetters: new Map(),
    usage: {
      modelCalls: 0,
      toolCalls: 0,
      inputTokens: 0,
      outputTokens: 0,
      cacheReadTokens: 0,
      cacheWriteTokens: 0,
      costUsd: 0,
      unpricedCalls: 0,
    },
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
export const manifestOf = (session: Session): Manifest => must(session.manifest, 'manifest');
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
export function nextId(session: Session, kind: 'proposal' | 'letter'): string {
  return `${kind}_${session.ref.id}_${session.seq + 1}`;
}

export function idempotencyKeyOf(session: Session, call: Call): string {
  return `${session.ref.id}_${call.id}`;
}
