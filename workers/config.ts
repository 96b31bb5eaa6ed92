import { z } from 'zod';
import { type AgentSettings, distinctTools } from '../activities/agents.ts';
import { type Duration, duration } from '../core/duration.ts';
import { BridleError } from '../core/errors.ts';
import { describeIssues, type JsonObject } from '../core/json.ts';
import { checkRequirements } from '../core/rules/sequence.ts';
import { messageOf } from '../core/text.ts';
import type { Tool, ToolSource } from '../core/tool.ts';
import { modelsFromEnvironment } from '../models/environment.ts';
import { type ModelOptions, modelOptions } from '../models/options.ts';

export interface AgentConfig {
  instructions?: string;
  /** `fetch` does the work. `reason`, which defaults to it, takes over when a turn goes wrong. */
  models?: { fetch: ModelOptions; reason?: ModelOptions };
  tools?: (Tool | ToolSource)[];
  /** The final reply must be JSON that fits this schema. */
  output?: z.ZodType;
}

export interface Config extends AgentConfig {
  /** Named agents. Each uses the top-level `models` unless it has its own, and inherits nothing else. */
  agents?: Record<string, AgentConfig>;
  /** How long a session may wait for a message before it closes. Default 24h. */
  idleTimeout?: Duration;
  limits?: {
    /** Default 200. */
    modelCallsPerTurn?: number;
    /** For each actor, in each API process. Default 2,000. */
    requestsPerSecond?: number;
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

const models = z.strictObject({ fetch: modelOptions, reason: modelOptions.optional() });

const output = z.instanceof(z.ZodType, { error: 'expected a zod 4 schema' }).transform((schema, context) => {
  try {
    const { $schema: _, ...jsonSchema } = z.toJSONSchema(schema, { io: 'input' }) as JsonObject;
    return { schema, jsonSchema };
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
    const problems = [...distinctTools(own).problems, ...checkRequirements(specs, { complete: sources.length === 0 })];
    for (const message of problems) context.addIssue({ code: 'custom', message });
    return { tools: own, sources };
  });

const agent = z.strictObject({
  instructions: z.string().optional(),
  models: models.optional(),
  tools: tools.optional(),
  output: output.optional(),
});

const config = agent.extend({
  agents: z
    .record(z.string().regex(/^[\w.-]{1,64}$/, 'expected up to 64 letters, digits and _ . -'), agent)
    .default({}),
  idleTimeout: duration.prefault('24h'),
  limits: z
    .strictObject({
      modelCallsPerTurn: z.int().min(1).default(200),
      requestsPerSecond: z.int().min(1).default(2000),
      stepsPerRun: z.int().min(1).max(2000).default(500),
    })
    .prefault({}),
});

export interface Settings {
  agents: Map<string, AgentSettings>;
  idleTimeoutMs: number;
  limits: z.output<typeof config>['limits'];
}

function invalid(problem: string): BridleError {
  return new BridleError('invalid_config', `The config is not valid. ${problem}`);
}

export const NO_MODEL =
  "No model is configured. Set models.fetch in the config, for example to 'anthropic/<model>', or set " +
  'ANTHROPIC_API_KEY, OPENAI_API_KEY, or BRIDLE_MODEL_URL and BRIDLE_MODEL.';

/** Checks a config and fills in its defaults. An error names each field that is wrong. */
export function resolveConfig(given: unknown, env: NodeJS.ProcessEnv): Settings {
  const parsed = config.safeParse(given);
  if (!parsed.success) throw invalid(describeIssues(parsed.error.issues));
  const { agents: named, idleTimeout: idleTimeoutMs, limits, ...top } = parsed.data;

  const described = Object.entries(named);
  if (top.instructions !== undefined || top.tools || top.output || described.length === 0) {
    if (DEFAULT_AGENT in named) throw invalid(`agents.${DEFAULT_AGENT}: the top level already describes this agent`);
    described.unshift([DEFAULT_AGENT, top]);
  }
  const agents = described.map(([name, each]): [string, AgentSettings] => {
    const { fetch, reason = fetch } = each.models ?? top.models ?? environmentModels(env);
    return [
      name,
      {
        instructions: each.instructions ?? '',
        ...(each.tools ?? { tools: [], sources: [] }),
        models: { fetch, reason },
        output: each.output ?? null,
        maxModelCallsPerTurn: limits.modelCallsPerTurn,
      },
    ];
  });
  return { agents: new Map(agents), idleTimeoutMs, limits };
}

function environmentModels(env: NodeJS.ProcessEnv): z.output<typeof models> {
  const options = modelsFromEnvironment(env);
  if (!options) throw new BridleError('invalid_config', NO_MODEL);
  const parsed = models.safeParse(options);
  if (parsed.success) return parsed.data;
  throw new BridleError('invalid_config', `The model in the environment: ${describeIssues(parsed.error.issues)}`);
}
