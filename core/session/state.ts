import { canonical } from '../../values/digest.ts';
import type { JsonObject } from '../../values/json.ts';
import { genesisHash } from '../events/chain.ts';
import type { EventData, EventType, SessionEvent } from '../events/index.ts';
import type { Attachment } from '../types/attachments.ts';
import type { Profile, SessionRef } from '../types/identity.ts';
import type { PrimedActor } from '../types/memory.ts';
import type { Stage, StatedFact } from '../types/policy.ts';
import type { DeadLetter, EarlierMessage, Escalation, Evidence, Usage } from '../types/resources.ts';
import type { Message } from '../types/transcript.ts';
import type { Worded } from '../wording/index.ts';
import type { Call, ProposalState, WaitingCall } from './call.ts';
import type { Manifest, ManifestTool } from './manifest.ts';
import { type Masks, newMasks } from './masks.ts';
import type { KnownProcedure } from './procedures.ts';
import type { Rulebook } from './rulebook.ts';
import { newBudget, type SessionBudget } from './spending.ts';
import type { Turn } from './turn.ts';

export interface Statement extends StatedFact {
  label: string;
  signature: string;
  /** The statement is about the moment of the call, so a later reading or any effect outdates it. */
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
  | { role: 'user' | 'assistant'; turn: Turn; peer?: string }
  | ({ role: 'earlier'; at: string } & EarlierMessage)
  | { role: 'person'; at: string; actor: string; text: string }
  | { role: 'notice'; at: string; turnId: string; text: string; about?: 'file' };

/** The fold of a session's events. Only `fold` changes it. */
export interface Session {
  readonly rulebook: Rulebook;
  readonly ref: SessionRef;
  /** The hash of the rules file that wrote its latest commit. Release 0.1.0 recorded none. */
  rulesId?: string;
  seq: number;
  hash: string;
  identity: EventData<'agent.session.requested'>;
  /** The agent that has the conversation: the identity's, until a hand-off. */
  agent: string;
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

  turn: Turn | null;
  lastTurn: Turn | null;
  lastReplied: Turn | null;
  conversation: Line[];
  /** Messages from elsewhere that the first PRIME has yet to put in the transcript. */
  imported: (EarlierMessage & { label?: string; seq: number })[];
  /** The `seq` of the latest `agent.credentials_supplied`. */
  credentialsAt: number;
  /** The attachments of the messages that the agent has been given. */
  files: Attachment[];
  messages: Message[];
  context: {
    /** An estimate, for the first `counted` messages. */
    tokens: number;
    counted: number;
    /** What the provider last counted beyond that estimate, the system prompt and the tools included. */
    unaccounted: number;
    /** The estimate and the digest as they were before the last counted message. */
    beforeLast?: { tokens: number; digest: string };
    /** The provider has refused the transcript as too long. */
    overflowed: boolean;
    compactedAt: number;
    /** A digest of the first `counted` messages. */
    digest: string;
  };
  /** The `seq` of each `agent.model_requested` that was made for other text than this release renders. */
  unfitRequests: Set<number>;
  /** One of its calls is `unexplained`. */
  hasUnexplained?: true;
  /**
   * What to tell the model once the transcript can take it. A note that may come before the first manifest is a
   * function, so that it can use that manifest's wording.
   */
  notes: (string | ((words: Worded) => string))[];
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
  /** By each value in their arguments, the effects that ran or may have. */
  actedWith: Map<string, Call[]>;
  /** The actors whose words the agent has been given. */
  directors: Set<string>;
  background: Call[];
  stagesPassed: Set<Stage>;
  /** Replies that broke the sequence since the last escalation, and the `seq` of the latest. */
  violations: { count: number; lastCause: number };
  /** By `statementKey`. */
  statements: Map<string, Statement[]>;
  conflicts: Map<string, Conflict>;
  escalations: Map<string, Escalation>;
  /** While this is set, a person has the session. */
  escalation: Escalation | null;
  labelsUsed: number;
  /**
   * `shown` is the parts of `text` that the model has seen, which alone can support a claim. `isGuidance` marks what no
   * reply can rest on: a schema, a procedure, and all of a turn that was withdrawn.
   */
  evidence: Map<string, Evidence & { text: string; shown: Set<string>; isGuidance?: boolean }>;
  /** The text of each memory that the transcript already holds. */
  primed: Map<string, string>;
  /** Those that the model can run, by the names that it was given for them. */
  procedures: Map<string, KnownProcedure>;
  /** What the model was told of the actor. Undefined until a turn has passed PRIME. */
  forActor?: PrimedActor | null;
  proposals: Map<string, ProposalState>;
  /** By `contestKey`, the proposals that its parent, its children or its predecessor have told it of. */
  contestedElsewhere: Map<string, string>;
  deadLetters: Map<string, DeadLetter>;
  /** The state of features: see `slice`. */
  slices: Map<string, unknown>;
  usage: Usage;
  backends: Map<string, { calls: number; failures: number }>;
  /** The fact that each `Idempotency-Key` led to. */
  requests: Map<string, { digest: string; event: SessionEvent }>;
  /** The latest fact that each step committed. */
  steps: Map<string, { type: EventType; hash: string }>;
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

export function newSession(rulebook: Rulebook, ref: SessionRef, identity: Session['identity'], at: string): Session {
  return {
    rulebook,
    ref,
    seq: 0,
    hash: genesisHash(ref),
    identity,
    agent: identity.agent,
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

    turn: null,
    lastTurn: null,
    lastReplied: null,
    conversation: [],
    imported: [],
    credentialsAt: 0,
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
    actedWith: new Map(),
    directors: new Set([identity.actor, ...(identity.child?.directors ?? [])]),
    background: [],
    stagesPassed: new Set(),
    violations: { count: 0, lastCause: 0 },
    statements: new Map(),
    conflicts: new Map(),
    escalations: new Map(),
    escalation: null,
    labelsUsed: 0,
    evidence: new Map(),
    primed: new Map(),
    procedures: new Map(),
    proposals: new Map(),
    contestedElsewhere: new Map(Object.entries(identity.contested ?? {})),
    deadLetters: new Map(),
    slices: new Map(),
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

/** A call's arguments, without those that the harness filled in. */
export const unboundArgs = ({ args, spec }: Pick<Call, 'args' | 'spec'>): JsonObject =>
  Object.fromEntries(Object.entries(args).filter(([name]) => !Object.hasOwn(spec?.bind ?? {}, name)));

/** A call keeps the agent that made it, after a hand-off too. */
export function profileOf(session: Session, call?: Call): Profile {
  const { audience, workRole, child, variant } = session.identity;
  const agent = call?.agent ?? session.agent;
  return {
    ...{ tenant: session.ref.tenant, agent, audience, workRole },
    ...(child && { childTools: child.tools }),
    ...(variant && agent === session.identity.agent && { variant }),
  };
}

/** The calls that have not been settled. */
export const openCallsOf = ({ turn, background }: Session): Call[] =>
  [...(turn?.round ?? []), ...background].filter(({ status }) => status !== 'settled');

export function turnIdOf(session: SessionRef, number: number): string {
  return `turn_${session.id}_${number}`;
}

export function callSignature(tool: string, args: JsonObject): string {
  return canonical([tool, args]);
}

export function statementKey({ entity, attribute }: StatedFact): string {
  return canonical([entity, attribute]);
}
