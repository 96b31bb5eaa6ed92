import type { Mark } from '../../privacy/schema.ts';
import type { Json, JsonObject, Parsed } from '../../values/json.ts';
import type { Lane } from '../loop.ts';
import type { Attachment, FileModality } from './attachments.ts';
import type { Caps } from './budget.ts';
import type { SessionAudience, Subject } from './identity.ts';
import type { Lesson } from './lessons.ts';
import type { ReviewPolicy, Stage, StatedFact } from './policy.ts';

export type Tier = 'read' | 'write' | 'egress' | 'irreversible';

/** A privileged tool runs only through an approved proposal. */
/** The harness leaves a call that costs money, or has a cap, to the model. */
export const isFree = ({ priceUsd, maxCallsPerTurn, budget }: ToolSpec) =>
  priceUsd === 0 && maxCallsPerTurn === null && Object.values(budget).every((cap) => cap === undefined);

export function isPrivileged(tier: Tier): boolean {
  return tier === 'egress' || tier === 'irreversible';
}

export interface RetryPolicy {
  attempts: number;
  initialDelayMs: number;
  maxDelayMs: number;
  /** For a model: how long a turn waits for its provider once the attempts have run out. */
  outageMs?: number;
}

/** A successful earlier call of one of these tools, in which each pair of arguments was equal. */
export interface Requirement {
  anyOf: string[];
  same: [own: string, theirs: string][];
  /** A look-up counts even after the session has acted on what it looked up. */
  allowStale?: boolean;
}

/** All that the rules know of a tool. It is plain data, so that it can be recorded and replayed. */
export interface ToolSpec {
  name: string;
  description: string;
  tier: Tier;
  inputSchema: JsonObject;
  requires: Requirement[];
  /** Argument name to a path such as `subject.id`. */
  bind: Record<string, string>;
  autoApprove: string | null;
  idempotent: boolean;
  lane: Lane;
  timeoutMs: number;
  retry: RetryPolicy;
  audiences: SessionAudience[];
  /** The stage that a read passes. Null for a read that looks only into memory. */
  stage: Stage | null;
  /** CEL rules that must all hold. */
  policy: { rule: string; reason: string }[];
  /** CEL rules that a read's result must meet, or nobody sees it. */
  resultPolicy: ToolSpec['policy'];
  /** The arguments that say whom a call reaches. */
  recipients: string[] | null;
  maxCallsPerTurn: number | null;
  /** Caps on the tool's calls in one session. */
  budget: Caps;
  priceUsd: number;
  /** The fields of its arguments and results that no masked model may see. */
  private: Mark[];
  autoApproveRepeats: boolean;
  confirm: boolean;
  review: ReviewPolicy;
  expiresAfterMs: number | null;
  /** Both count from when a proposal is held for a reviewer. */
  remindAfterMs?: number;
  escalateAfterMs?: number;
  shadow: boolean;
  /** The result must be cited claims. */
  generates: boolean;
  /** The argument that must be cited claims. */
  claims: string | null;
  /** The arguments that take a file, each with the kinds that it takes. All others take none. */
  modality?: Record<string, FileModality[]>;
  statesFacts: boolean;
  canUndo: boolean;
  /** The other agent that the tool talks with. The tool's result then counts only as input, and not as a record. */
  peer?: string;
  /** The name of the server that runs it, if one does. */
  backend?: string;
  /** The user's own client runs it. Its result counts only as input too. */
  inClient?: true;
  /** What a call waits for. A feature's `attendCall` answers it. An event counts only as input too. */
  pauses?: 'time' | 'event';
  /** A named agent answers it, in a child session. */
  delegates?: true;
  /** The agent that a call hands the conversation to. */
  handsTo?: string;
  /** The kind of step that runs it in place of `tool`. That step can make calls of its own: see `Call.program`. */
  step?: string;
  /** The harness's search among the agent's own tools. It reads only the config. */
  findsTools?: true;
}

/** Whether a tool's result is only somebody's word. It is then no record, and meets no `requires`. */
export const givesHearsay = ({ peer, inClient, pauses }: ToolSpec) =>
  peer !== undefined || inClient === true || pauses === 'event';

export interface ToolContext {
  tenant: string;
  sessionId: string;
  actor: string;
  subject: Subject | undefined;
  metadata: JsonObject;
  /** What came with the message of this turn. */
  context: JsonObject;
  /** The user's credentials that this tool names, and no others. */
  credentials: Record<string, string>;
  audience: SessionAudience;
  /** The session's own zone, if it was given one. */
  timeZone?: string;
  /** The planes of documents that the session may read. */
  dataPlanes: string[];
  /** The files that came with the session's messages. A `reference` is what the model passes: `attachment:1`. */
  artifacts: {
    list(): (Attachment & { reference: string })[];
    read(reference: string): Promise<Attachment & { content: Buffer }>;
  };
  /**
   * Whether the tenant's allowlist has this address, phone number or URL. Use it for one that is not in the arguments.
   */
  mayReach(recipient: string): boolean;
  /** Keeps a value, or a field of this call's JSON result, from masked models. `kind` starts its placeholder. */
  markPrivate(mark: { kind: string; value: string | number } | { kind: string; field: string }): void;
  /** The same for every attempt at this effect, and for no other. */
  idempotencyKey: string;
  /** Aborts at the tool's timeout and, for a read, when the session is stopped. */
  signal: AbortSignal;
}

export type { Parsed };

export type Reconciled = { happened: true; result?: unknown } | { happened: false };

type Awaitable<T> = T | Promise<T>;

/** How `run` ended: with what it returned, or with the ordinary error that it threw. */
export type ToolOutcome<Args, Result = unknown> =
  | { args: Args; ok: true; result: Result; error?: undefined }
  | { args: Args; ok: false; result?: undefined; error: unknown };

export interface ToolHooks<Args, Result = unknown> {
  /** What a result says about the world, so that contradictions between results are caught. */
  facts?(result: Result, args: Args): StatedFact[];
  /** What the call teaches later sessions. If this throws or is slow, only the lessons are lost. */
  lessons?(outcome: ToolOutcome<Args, Result>, context: ToolContext): Awaitable<Lesson[]>;
  /** Checked just before each attempt. `false`, or a string giving the reason, refuses the call. */
  precondition?(args: Args, context: ToolContext): Awaitable<boolean | string>;
  /** Reads the system again after `run`, and says whether the change is there. */
  readBack?(args: Args, result: Result, context: ToolContext): Awaitable<boolean>;
  /** Says whether an error of `run` shows that nothing has changed, as a `ToolRefusal` does. */
  isRefusal?(error: Error): boolean;
  /** Finds out whether an attempt that was cut short took effect. Throw if you cannot tell: a person is asked. */
  reconcile?(args: Args, context: ToolContext): Awaitable<Reconciled>;
  /** Says what the call would do, without doing it. The reviewer sees the answer. */
  dryRun?(args: Args, context: ToolContext): unknown;
  /** Reads what `undo` will need. It is stored before `run` starts. */
  snapshot?(args: Args, context: ToolContext): unknown;
  /** Reverses a call, when a reviewer asks. `snapshot` and `result` come back as JSON. */
  undo?(args: Args, done: { snapshot: unknown; result: unknown }, context: ToolContext): unknown;
}

export interface Tool extends ToolHooks<unknown> {
  readonly spec: ToolSpec;
  /** If set, a child session answers each call, in place of `run`. */
  readonly children?: ChildPolicy;
  /** If set, the session waits for the user's client to answer each call, in place of `run`. */
  readonly client?: ClientPolicy;
  /** The names of the user's credentials that it needs. */
  readonly credentials?: string[];
  /** The schemas of its system as they are now, for PRIME to show before any call. */
  schemas?(context: ToolContext): Promise<Lesson[]>;
  /** The folder of this machine in which it can change files. */
  readonly writesUnder?: string;
  parse(args: JsonObject): Promise<Parsed<unknown>>;
  /** What it returns is the result. What it throws is a refusal, a fault, or an error of unknown outcome. */
  run(args: unknown, context: ToolContext): unknown;
}

export interface ToolListing {
  tools: Tool[];
  /** What is missing from `tools` and why, without secrets. */
  problems: string[];
}

/** Tools that are discovered at run time. */
export interface ToolSource {
  /** Safe to log and to record: it holds no secret. */
  readonly name: string;
  /**
   * Called at the start of every turn. It never rejects, and answers from memory once it has tried to connect. It
   * returns the same object until the tools or the problems change.
   */
  list(): Promise<ToolListing>;
  /** Releases connections. A later `list` connects again. */
  close(): Promise<void>;
  /** Only if a person must log in to it. */
  readonly login?: Login;
}

/** Secrets that all processes of an installation share, encrypted at rest. */
export interface Vault {
  read(name: string): Promise<Json | undefined>;
  write(name: string, value: Json): Promise<void>;
  remove(name: string): Promise<void>;
  /** Runs `work` while nothing else, in any process, runs work for this secret. */
  exclusively<Result>(name: string, work: () => Promise<Result>): Promise<Result>;
}

export interface LoginOptions {
  /** The loopback port that the browser is redirected to. */
  port: number;
  /** Receives the URL that the person must open. */
  onUrl(url: string): void;
  signal: AbortSignal;
}

export interface Login {
  /** The same for sources that share one login. It holds no secret. */
  readonly account: string;
  /** Call it before anything else here, and before the source's first `list`. */
  keepIn(vault: Vault): void;
  /** `renews` says whether the login can outlast its first token. */
  logIn(options: LoginOptions): Promise<{ renews: boolean }>;
  logOut(): Promise<void>;
}

/** Throw this from a tool when the other system could not be reached, or its answer was lost. */
export class TransportError extends Error {
  override readonly name = 'TransportError';
  /** False promises that nothing reached the other system, so that even an effect may be tried again. */
  readonly sent: boolean;

  constructor(message: string, options: ErrorOptions & { sent?: boolean } = {}) {
    super(message, options);
    this.sent = options.sent ?? true;
  }
}

/** Throw this from a tool to say no. It promises that nothing has changed, so its message goes to the model. */
export class ToolRefusal extends Error {}

/** Throw this from a tool when the other system refuses a credential. It promises that nothing has changed. */
export class CredentialRejected extends Error {
  override readonly name = 'CredentialRejected';
  readonly credential: string;

  constructor(credential: string, options?: ErrorOptions) {
    super(`The credential "${credential}" was rejected`, options);
    this.credential = credential;
  }
}

export interface ClientPolicy {
  /** Default: the session's idle timeout. */
  waitMs?: number;
  parse(result: Json): Promise<Parsed<unknown>>;
}

export interface ChildPolicy {
  /** The agent that the child is. Default: the caller. */
  agent?: string;
  /** The child's message. Default: the argument `task`. */
  taskOf?(args: JsonObject): string;
  /** What the child's reply must fit. */
  outputSchema?: JsonObject;
  /** Generations below the root. */
  maxDepth: number;
  /** Children of one session at a time. */
  fanOut: number;
  /** The share of the parent's remaining budget that goes to the children it starts together. */
  share: number;
}
