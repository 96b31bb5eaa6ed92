// The config as users write it.

import type { z } from 'zod';
import type { CredentialResolver, Guardrail, Instructions } from '../activities/agents.ts';
import type { SessionAudience } from '../core/types/identity.ts';
import type { Tool, ToolSource } from '../core/types/tool.ts';
import type { memoryOptions } from '../memory/options.ts';
import type { Schema } from '../tools/schema.ts';
import type { Duration } from '../values/duration.ts';
import type { consoleOptions, customerOptions, oidcOptions } from './access-options.ts';
import type { AgentOptions, Given, TopOptions } from './extension.ts';
import type { audiencesOptions, egressOptions, tenantOptions } from './governance-options.ts';
import type { ingressOptions } from './ingress-options.ts';
import type { budgetsOptions, modelsOptions as models, privacyOptions } from './model-options.ts';

export interface TurnLimits {
  /** Default 200. */
  modelCallsPerTurn?: number;
  /** Default 1,000. */
  toolCallsPerTurn?: number;
  /** Calls of any tool that is not a read. Default 25. */
  writesPerTurn?: number;
  /** Default 64, which is also the most. With 1, the model sees each result before its next call. */
  callsPerReply?: number;
}

export interface AgentConfig extends Given<AgentOptions> {
  /** A function is called at the start of each turn, with its subject and context, and what it gives is recorded. */
  instructions?: string | Instructions;
  /**
   * `fetch` does the work. `reason`, which defaults to it, takes over for analysis and when a turn goes wrong.
   * With false, the agent serves only MCP clients.
   */
  models?: z.input<typeof models> | false;
  /** Near a cap, the `reason` model's work goes to `fetch` if that is cheaper. Default true. */
  costElastic?: boolean;
  tools?: (Tool | ToolSource)[];
  /** The final reply must be JSON that fits this schema. */
  output?: Schema;
  /** Checks on each message and each final reply. Those at the top level apply to every agent. */
  guardrails?: { input?: Guardrail[]; output?: Guardrail[] };
  /** A folder of Markdown files that the agent is primed from, and can read. */
  topics?: string;
  /** How much PRIME may show for one message. Default 2,500. With 0 the agent recalls nothing. */
  primeTokens?: number;
  /** Default true. */
  learn?: boolean;
  /** The harness makes a further read where a result, or a miss, shows which one the request needs. Default true. */
  followLeads?: boolean;
  /** Have the model look over each reply that passes, once more, before it is delivered. */
  doubleCheck?: boolean;
  /** Each that a named agent leaves out is the top level's. */
  limits?: TurnLimits;

  /** The audiences that may have sessions with this agent. Default: all. */
  serves?: SessionAudience[];
}

export interface Config extends AgentConfig, Given<TopOptions> {
  /** Named agents. Each uses the top-level `models` unless it has its own. */
  agents?: Record<string, AgentConfig>;
  audiences?: z.input<typeof audiencesOptions>;
  tenants?: Record<string, z.input<ReturnType<typeof tenantOptions>>>;
  /** Identity providers, for the console's sign-in and for bearer tokens, each under a name that starts its actors' ids. */
  oidc?: z.input<typeof oidcOptions>;
  /** By name: how to get a user's credential when a tool needs one that the session was not given. */
  credentials?: Record<string, CredentialResolver>;
  /** The pages that may use customer tokens, and how fast a customer may write. */
  customers?: z.input<typeof customerOptions>;
  /** The origins, besides loopback, under which a reverse proxy serves the console. */
  console?: z.input<typeof consoleOptions>;
  /** The addresses or CIDR ranges of the reverse proxies whose `X-Forwarded-For` tells who is calling. */
  trustedProxies?: string[];

  /** Whom tools may reach, and how often. Nobody, unless this says so. */
  egress?: z.input<typeof egressOptions>;
  /** A listener for webhooks and calls from the world. There is none unless this is set. */
  ingress?: z.input<ReturnType<typeof ingressOptions>>;
  /** What is masked for model providers. A tenant's own `privacy` overrides it, and adds terms. */
  privacy?: z.input<typeof privacyOptions>;
  /** Caps on spend, for each tenant. Default $50 a session and $1,000 a day. */
  budgets?: z.input<typeof budgetsOptions>;

  /** Embeddings, or an external AWM server. Recall needs neither. */
  memory?: z.input<typeof memoryOptions>;

  /** Record what would be proposed or written, and run none of it. */
  shadow?: boolean;
  /** The IANA zone in which agents are told the time. A tenant or a session can set its own. Default UTC. */
  timeZone?: string;
  /** How long a session may wait for a message before it closes. Default 24h. */
  idleTimeout?: Duration;
  limits?: TurnLimits & {
    /** For each actor, in each API process. Default 2,000. */
    requestsPerSecond?: number;
    /** Requests with no key, and those whose key is not valid, for each address in each API process. Default 50. */
    keylessPerSecond?: number;
    /** For each tenant, in all processes together. Past it, new work gets 429. Default 1,000. */
    runningSessions?: number;
    /** With several tenants, a worker that is busy with this many workflow tasks leaves new ones queued. Default 2. */
    busyTasksPerWorker?: number;
    /** A session's workflow continues as new after this many steps. Default 500. */
    stepsPerRun?: number;
  };
}

/** Gives `config` its types. It is checked when a harness starts. */
export function defineConfig(config: Config): Config {
  return config;
}
