import { z } from 'zod';
import { type AgentSettings, distinctTools, type Guardrail } from '../activities/agents.ts';
import { checkRequirements } from '../core/rules/sequence.ts';
import { type SessionAudience, sessionAudience } from '../core/types/identity.ts';
import { timeZone } from '../core/types/moment.ts';
import type { Tool, ToolSource } from '../core/types/tool.ts';
import { a2aOptions, peersOptions } from '../features/a2a/options.ts';
import { gradeboardOptions } from '../features/evals/options.ts';
import type { Grading } from '../features/evals/schema/hooks.ts';
import { guestOptions } from '../features/guests/options.ts';
import { ocrOptions } from '../features/inputs/readers/jobs.ts';
import { type SkillsOptions, skillsOptions } from '../features/skills/options.ts';
import { telnyxOptions, voiceOptions } from '../features/telephony/options.ts';
import { webhooksOptions } from '../features/webhooks/outbound/options.ts';
import { memoryOptions } from '../memory/options.ts';
import { loadTopics } from '../memory/topics.ts';
import { modelsFromEnvironment } from '../models/environment.ts';
import { type Duration, duration } from '../values/duration.ts';
import { BridleError } from '../values/errors.ts';
import { describeIssues, jsonSchemaOf } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { messageOf } from '../values/text.ts';
import {
  consoleOptions,
  customerOptions,
  mcpOptions,
  oidcOptions,
  pinProblem,
  trustedProxies,
} from './access-options.ts';
import { audiencesOptions, configName, egressOptions, tenantOptions } from './governance-options.ts';
import { ingressOptions } from './ingress-options.ts';
import { budgetsOptions, type Models, modelsOptions as models, privacyOptions } from './model-options.ts';

export interface AgentConfig {
  instructions?: string;
  /**
   * `fetch` does the work. `reason`, which defaults to it, takes over for analysis and when a turn goes wrong.
   * With false, the agent serves only MCP clients.
   */
  models?: z.input<typeof models> | false;
  /** Near a cap, the `reason` model's work goes to `fetch` if that is cheaper. Default true. */
  costElastic?: boolean;
  tools?: (Tool | ToolSource)[];
  /** The final reply must be JSON that fits this schema. */
  output?: z.ZodType;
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
  /** A third-party agent that runs each turn in its own loop, on these models and tools. */
  guest?: z.input<typeof guestOptions>;
  /** The audiences that may have sessions with this agent. Default: all. */
  serves?: SessionAudience[];
}

export interface Config extends AgentConfig {
  /** Named agents. Each uses the top-level `models` unless it has its own. */
  agents?: Record<string, AgentConfig>;
  audiences?: z.input<typeof audiencesOptions>;
  tenants?: Record<string, z.input<typeof tenantOptions>>;
  /** Identity providers whose tokens serve in place of API keys, each under a name that starts its actors' ids. */
  oidc?: z.input<typeof oidcOptions>;
  /** The pages that may use customer tokens, and how fast a customer may write. */
  customers?: z.input<typeof customerOptions>;
  /** The origins, besides loopback, under which a reverse proxy serves the console. */
  console?: z.input<typeof consoleOptions>;
  /** The addresses or CIDR ranges of the reverse proxies whose `X-Forwarded-For` tells who is calling. */
  trustedProxies?: string[];
  /** Under which names, and for which audiences, `/mcp` is served. */
  mcp?: z.input<typeof mcpOptions>;
  /** Whom tools may reach, and how often. Nobody, unless this says so. */
  egress?: z.input<typeof egressOptions>;
  /** Endpoints that hear of the default tenant's proposals, replies, dead letters and escalations. */
  webhooks?: z.input<typeof webhooksOptions>;
  /** How this installation answers other agents. */
  a2a?: z.input<typeof a2aOptions>;
  /** The other agents that the default tenant knows. */
  peers?: z.input<typeof peersOptions>;
  /** The languages of scans, and by name the schemas that an attached document can be extracted into. */
  inputs?: { ocr?: z.input<typeof ocrOptions>; extract?: Record<string, z.ZodType> };
  /** A listener for webhooks and calls from the world. There is none unless this is set. */
  ingress?: z.input<typeof ingressOptions>;
  /** The phone numbers at which agents take texts and calls. It needs `ingress`. */
  telnyx?: z.input<typeof telnyxOptions>;
  /** What callers are told, by phone or at the console's microphone. Without it there are no calls. */
  voice?: z.input<typeof voiceOptions>;
  /** What is masked for model providers. A tenant's own `privacy` overrides it, and adds terms. */
  privacy?: z.input<typeof privacyOptions>;
  /** Caps on spend, for each tenant. Default $50 a session and $1,000 a day. */
  budgets?: z.input<typeof budgetsOptions>;
  /** A folder of skill bundles, or that and how they are approved and demoted. */
  skills?: SkillsOptions;
  /** Embeddings, or an external AWM server. Recall needs neither. */
  memory?: z.input<typeof memoryOptions>;
  /** Your functions that grade scenarios and, after each turn, production sessions. */
  gradeboard?: Partial<Grading>;
  /** Record what would be proposed or written, and run none of it. */
  shadow?: boolean;
  /** The IANA zone in which agents are told the time. A tenant or a session can set its own. Default UTC. */
  timeZone?: string;
  /** How long a session may wait for a message before it closes. Default 24h. */
  idleTimeout?: Duration;
  limits?: {
    /** Default 200. */
    modelCallsPerTurn?: number;
    /** Default 1,000. */
    toolCallsPerTurn?: number;
    /** Calls of any tool that is not a read. Default 25. */
    writesPerTurn?: number;
    /** Default 64, which is also the most. With 1, the model sees each result before its next call. */
    callsPerReply?: number;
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

export const DEFAULT_AGENT = 'default';

const has = (value: unknown, key: string) => typeof value === 'object' && value !== null && key in value;
const isTool = (value: unknown): value is Tool => has(value, 'spec');
const isSource = (value: unknown): value is ToolSource => has(value, 'list');

const output = z.instanceof(z.ZodType, { error: 'expected a zod 4 schema' }).transform((schema, context) => {
  try {
    return { schema, jsonSchema: jsonSchemaOf(schema) };
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});

const tools = z
  .array(z.custom<Tool | ToolSource>((value) => isTool(value) || isSource(value), 'expected tool(…) or mcp(…)'))
  .transform((all, context) => {
    const own = all.filter(isTool);
    const sources = all.filter(isSource);
    const specs = own.map(({ spec }) => spec);
    const problems = [...distinctTools(own).problems, ...checkRequirements(specs, () => sources.length > 0)];
    for (const message of problems) context.addIssue({ code: 'custom', message });
    return { tools: own, sources };
  });

const topics = z.string().transform((folder, context) => {
  try {
    return loadTopics(folder);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});

const guardrails = z
  .array(z.custom<Guardrail>((value) => typeof value === 'function', 'expected a function'))
  .default([]);

const agent = z.strictObject({
  instructions: z.string().optional(),
  models: z.preprocess((given) => (given === false ? null : given), models.nullish()),
  costElastic: z.boolean().default(true),
  tools: tools.optional(),
  output: output.optional(),
  guardrails: z.strictObject({ input: guardrails, output: guardrails }).prefault({}),
  topics: topics.optional(),
  primeTokens: z.int().min(0).max(100_000).default(2500),
  learn: z.boolean().default(true),
  followLeads: z.boolean().default(true),
  doubleCheck: z.boolean().default(false),
  guest: guestOptions.optional(),
  serves: z.array(sessionAudience).default(sessionAudience.options),
});

const config = agent.extend({
  agents: z.record(configName, agent).default({}),
  audiences: audiencesOptions.prefault({}),
  tenants: z.record(configName, tenantOptions).default({}),
  oidc: oidcOptions.default({}),
  customers: customerOptions.prefault({}),
  console: consoleOptions.prefault({}),
  trustedProxies,
  mcp: mcpOptions.prefault({}),
  egress: egressOptions.prefault({}),
  webhooks: webhooksOptions,
  a2a: a2aOptions,
  peers: peersOptions,
  ingress: ingressOptions,
  inputs: z
    .strictObject({
      ocr: ocrOptions.prefault({}),
      extract: z
        .record(configName, output)
        .default({})
        .transform((all) => new Map(Object.entries(all))),
    })
    .prefault({}),
  telnyx: telnyxOptions,
  voice: voiceOptions,
  privacy: privacyOptions,
  budgets: budgetsOptions,
  skills: skillsOptions,
  memory: memoryOptions.prefault({}),
  gradeboard: gradeboardOptions,
  shadow: z.boolean().default(false),
  timeZone: timeZone.default('UTC'),
  idleTimeout: duration.prefault('24h'),
  limits: z
    .strictObject({
      modelCallsPerTurn: z.int().min(1).default(200),
      toolCallsPerTurn: z.int().min(1).default(1000),
      writesPerTurn: z.int().min(0).default(25),
      callsPerReply: z.int().min(1).max(LIMITS.callsPerReply).default(LIMITS.callsPerReply),
      requestsPerSecond: z.int().min(1).default(2000),
      keylessPerSecond: z.int().min(1).default(50),
      runningSessions: z.int().min(1).default(1000),
      busyTasksPerWorker: z.int().min(1).max(500).default(2),
      stepsPerRun: z.int().min(1).max(2000).default(500),
    })
    .prefault({}),
});

type ConfiguredAgent = Pick<
  AgentSettings,
  | 'instructions'
  | 'tools'
  | 'sources'
  | 'costElastic'
  | 'output'
  | 'guardrails'
  | 'doubleCheck'
  | 'topics'
  | 'guest'
  | 'primeTokens'
  | 'learns'
  | 'followsLeads'
> & { serves: SessionAudience[]; models: Models };

export interface Settings
  extends Omit<z.output<typeof config>, keyof AgentConfig | 'agents' | 'tenants' | 'idleTimeout'> {
  agents: Map<string, ConfiguredAgent>;
  tenants: Map<string, z.output<typeof tenantOptions>>;
  idleTimeoutMs: number;
}

function invalid(problem: string): BridleError {
  return new BridleError('invalid_config', `The config is not valid. ${problem}`);
}

export const NO_MODEL =
  "No model is configured. Set models.fetch in the config, for example to 'anthropic/<model>', or set " +
  'ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, or BRIDLE_MODEL_URL and BRIDLE_MODEL.';

/** Checks a config and fills in its defaults. An error names each field that is wrong. */
export function resolveConfig(given: unknown, env: NodeJS.ProcessEnv): Settings {
  const parsed = config.safeParse(given);
  if (!parsed.success) throw invalid(describeIssues(parsed.error.issues));
  const top = parsed.data;
  const { agents: named, tenants, idleTimeout: idleTimeoutMs } = top;
  const unknownPin = pinProblem(top.oidc, Object.keys(tenants));
  if (unknownPin) throw invalid(unknownPin);

  const described = Object.entries(named);
  if (top.instructions !== undefined || top.tools || top.output || top.guest || described.length === 0) {
    if (DEFAULT_AGENT in named) throw invalid(`agents.${DEFAULT_AGENT}: the top level already describes this agent`);
    described.unshift([DEFAULT_AGENT, top]);
  }
  const agents = described.map(([name, each]): [string, ConfiguredAgent] => {
    const guardsOf = (side: 'input' | 'output') => [...new Set([...top.guardrails[side], ...each.guardrails[side]])];
    return [
      name,
      {
        instructions: each.instructions ?? '',
        ...(each.tools ?? { tools: [], sources: [] }),
        models: modelsOf(each, top, env),
        costElastic: each.costElastic,
        output: each.output ?? null,
        guardrails: { input: guardsOf('input'), output: guardsOf('output') },
        serves: each.serves,
        doubleCheck: each.doubleCheck,
        topics: each.topics,
        guest: each.guest,
        primeTokens: each.primeTokens,
        learns: each.learn,
        followsLeads: each.followLeads,
      },
    ];
  });
  return { ...top, agents: new Map(agents), tenants: new Map(Object.entries(tenants)), idleTimeoutMs };
}

const NO_MODELS: Models = {
  fetch: [],
  reason: [],
  compaction: [],
  eval: [],
  judge: [],
  vision: [],
  transcription: [],
  speech: [],
};

/** An agent that is only tools needs no model: MCP clients bring their own. */
function modelsOf(own: z.output<typeof agent>, top: z.output<typeof agent>, env: NodeJS.ProcessEnv): Models {
  const configured = own.models === undefined ? top.models : own.models;
  if (configured === null && own.guest) throw invalid('guest: it needs models, which the Model Proxy calls for it');
  if (configured !== undefined) return configured ?? NO_MODELS;
  const options = modelsFromEnvironment(env);
  const isOnlyTools = own.tools && own.instructions === undefined && !own.output && !own.guest;
  if (!options && isOnlyTools) return NO_MODELS;
  if (!options) throw new BridleError('invalid_config', NO_MODEL);
  const parsed = models.safeParse(options);
  if (parsed.success) return parsed.data;
  throw new BridleError('invalid_config', `The model in the environment: ${describeIssues(parsed.error.issues)}`);
}
