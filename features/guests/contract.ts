// The contract between the harness and a third-party agent that runs its own loop inside a turn.
import type { z } from 'zod';
import type { RetryPolicy } from '../../core/types/tool.ts';
import type { Json } from '../../values/json.ts';
import type { guestFailure } from './events.ts';

/** All that the rules know of a guest. It stands in the manifest. */
export interface GuestPolicy {
  runtime: string;
  /** Such as `bio`, `goal` and `style`. */
  persona: Record<string, string>;
  /** Both bound one run. */
  timeoutMs: number;
  maxIterations: number;
  /** Of runs that crash before the turn has written or proposed anything. */
  retry: RetryPolicy;
}

/** What a guest's programs may do on a worker. It is never in the manifest, so today's config decides. */
export interface Confinement {
  /** They run with the worker's rights, and in no sandbox. */
  trusted: boolean;
  /** Absolute paths that they may read, besides the system's programs and their own installation. */
  readable: string[];
  /** The worker's own folders, which stay out of sight even inside one that is readable. */
  hidden(): string[];
}

export interface GuestSettings {
  adapter: GuestAdapter;
  confinement: Confinement;
  policy: GuestPolicy;
}

/** The token is a bearer token, and holds only until the run ends. */
export interface GuestEndpoint {
  url: string;
  token: string;
}

/** All that a guest is given. It holds no key of a provider, a tool or the API. */
export interface GuestSetup {
  agent: string;
  sessionId: string;
  persona: GuestPolicy['persona'];
  /** The agent's instructions, and how to cite and to propose. */
  system: string;
  /** The Tool Bridge, an MCP server over Streamable HTTP, with the names of the tools that it lists. */
  bridge: GuestEndpoint & { tools: string[] };
  /** The Model Proxy, an OpenAI-compatible base URL. Routing chooses the model, whatever a request names. */
  model: GuestEndpoint & { name: string; contextWindow: number; maxOutputTokens: number };
  limits: Pick<GuestPolicy, 'timeoutMs' | 'maxIterations'>;
  confinement: Confinement;
  /** Aborts when the run ends, as on a stop, at the timeout and at shutdown. */
  signal: AbortSignal;
}

export interface GuestAdapter {
  /** Names the runtime in events. A snapshot goes back only to an adapter of the same name. */
  readonly runtime: string;
  /** The name under which the guest offers its model a tool of the bridge, if that is not the tool's own. */
  toolName?(name: string): string;
  /** For `bridle doctor`: says what is installed, or rejects with what is missing. */
  check?(confinement: Confinement): Promise<string>;
  /** Makes a guest as `snapshot` left it, or with null a new one. Any worker may be asked, for any session. */
  restore(snapshot: Json | null, setup: GuestSetup): Promise<Guest>;
}

/** A guest lives for one run. */
export interface Guest {
  /** Runs its loop to the end, and gives its final text. */
  runTurn(prompt: string): Promise<string>;
  /** Answers a question about itself, of which nothing is kept. Without it, `runTurn` is asked. */
  probe?(question: string): Promise<string>;
  /** All that `restore` needs, in at most `LIMITS.guestSnapshotBytes` of JSON. */
  snapshot(): Promise<Json>;
  /** Ends its processes and removes its files. It is called however the run ends, even while `runTurn` is pending. */
  close(): Promise<void>;
}

/** Says why a run failed. Any other error counts as `crashed`. */
export class GuestError extends Error {
  override readonly name = 'GuestError';
  readonly code: z.infer<typeof guestFailure>;

  constructor(code: GuestError['code'], message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
