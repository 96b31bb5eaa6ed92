import type { AgentSettings } from '../activities/agents.ts';
import type { SessionAudience } from '../core/types/identity.ts';
import { modelsFromEnvironment } from '../models/environment.ts';
import { agentOf } from '../tools/delegate.ts';
import { BridleError } from '../values/errors.ts';
import { describeIssues } from '../values/json.ts';
import { pinProblem } from './access-options.ts';
import type { AgentConfig } from './config.ts';
import type { AgentOptions, ConfigExtension } from './extension.ts';
import { invalidConfig, optionsAt } from './extension.ts';
import { type Models, modelsOptions as models } from './model-options.ts';
import type { CheckedAgent, CheckedConfig } from './schema.ts';
import { configOptions } from './schema.ts';

export const DEFAULT_AGENT = 'default';

type ConfiguredAgent = Pick<
  AgentSettings,
  | 'instructions'
  | 'instructionsForTurn'
  | 'tools'
  | 'sources'
  | 'costElastic'
  | 'output'
  | 'guardrails'
  | 'doubleCheck'
  | 'topics'
  | 'primeTokens'
  | 'learns'
  | 'followsLeads'
  | 'budgets'
> & { serves: SessionAudience[]; models: Models; ofFeatures: Pick<CheckedAgent, keyof AgentOptions> };

export interface Settings extends Omit<CheckedConfig, keyof AgentConfig | 'agents' | 'tenants' | 'idleTimeout'> {
  agents: Map<string, ConfiguredAgent>;
  tenants: Map<string, CheckedConfig['tenants'][string]>;
  extensions: readonly ConfigExtension[];
  idleTimeoutMs: number;
  limits: CheckedConfig['limits'];
}

export const NO_MODEL =
  "No model is configured. Set models.fetch in the config, for example to 'anthropic/<model>', or set " +
  'ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, or BRIDLE_MODEL_URL and BRIDLE_MODEL.';

/** Checks a config and fills in its defaults. An error names each field that is wrong. */
export function settingsOf(extensions: readonly ConfigExtension[], given: unknown, env: NodeJS.ProcessEnv): Settings {
  const parsed = configOptions(extensions).safeParse(given);
  if (!parsed.success) throw invalidConfig(describeIssues(parsed.error.issues));
  const top = parsed.data;
  const { agents: named, tenants, idleTimeout: idleTimeoutMs } = top;
  const unknownPin = pinProblem(top.oidc, Object.keys(tenants));
  if (unknownPin) throw invalidConfig(unknownPin);

  const featureKeys = Object.keys(optionsAt(extensions, 'agent'));
  const ofFeatures = (agent: CheckedAgent) =>
    Object.entries(agent).filter(([key, value]) => featureKeys.includes(key) && value !== undefined);
  const converses = (agent: CheckedAgent) =>
    agent.instructions !== undefined || Boolean(agent.output) || ofFeatures(agent).length > 0;
  const described = Object.entries(named);
  if (converses(top) || top.tools || described.length === 0) {
    if (DEFAULT_AGENT in named)
      throw invalidConfig(`agents.${DEFAULT_AGENT}: the top level already describes this agent`);
    described.unshift([DEFAULT_AGENT, top]);
  }
  const agents = described.map(([name, each]): [string, ConfiguredAgent] => {
    const guardsOf = (side: 'input' | 'output') => [...new Set([...top.guardrails[side], ...each.guardrails[side]])];
    return [
      name,
      {
        instructions: typeof each.instructions === 'string' ? each.instructions : '',
        instructionsForTurn: typeof each.instructions === 'function' ? each.instructions : undefined,
        ...(each.tools ?? { tools: [], sources: [] }),
        models: modelsOf(each, top, env, Boolean(each.tools) && !converses(each)),
        costElastic: each.costElastic,
        output: each.output ?? null,
        guardrails: { input: guardsOf('input'), output: guardsOf('output') },
        serves: each.serves,
        doubleCheck: each.doubleCheck,
        topics: each.topics,
        ofFeatures: Object.fromEntries(ofFeatures(each)),
        primeTokens: each.primeTokens,
        learns: each.learn,
        followsLeads: each.followLeads,
        budgets: {
          modelCalls: each.limits.modelCallsPerTurn ?? top.limits.modelCallsPerTurn,
          toolCalls: each.limits.toolCallsPerTurn ?? top.limits.toolCallsPerTurn,
          writes: each.limits.writesPerTurn ?? top.limits.writesPerTurn,
          callsPerReply: each.limits.callsPerReply ?? top.limits.callsPerReply,
        },
      },
    ];
  });
  const settings = {
    ...top,
    extensions,
    agents: new Map(agents),
    tenants: new Map(Object.entries(tenants)),
    idleTimeoutMs,
  };
  checkNamedAgents(settings);
  for (const extension of extensions) extension.check?.(settings);
  return settings;
}

function checkNamedAgents({ agents }: Settings): void {
  for (const [name, { tools }] of agents) {
    for (const tool of tools) {
      const other = agentOf(tool);
      const refuse = (problem: string) => invalidConfig(`agents.${name}.tools: ${tool.spec.name} ${problem}`);
      if (other === undefined) continue;
      if (!agents.has(other))
        throw refuse(`names the agent "${other}". There are only ${[...agents.keys()].join(', ')}`);
      if (tool.spec.handsTo === name) throw refuse('hands off to the agent that has it');
      if (agents.get(other)?.models.fetch.length === 0) throw refuse(`names the agent "${other}", which has no model`);
    }
  }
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
function modelsOf(own: CheckedAgent, top: CheckedAgent, env: NodeJS.ProcessEnv, isOnlyTools: boolean): Models {
  const configured = own.models === undefined ? top.models : own.models;

  if (configured !== undefined) return configured ?? NO_MODELS;
  const options = modelsFromEnvironment(env);

  if (!options && isOnlyTools) return NO_MODELS;
  if (!options) throw new BridleError('invalid_config', NO_MODEL);
  const parsed = models.safeParse(options);
  if (parsed.success) return parsed.data;
  throw new BridleError('invalid_config', `The model in the environment: ${describeIssues(parsed.error.issues)}`);
}

/** The agent of a session that names none, if the config makes that clear. */
export function defaultAgentOf({ agents }: Settings): string | undefined {
  return [...agents.keys()].find((name) => agents.size === 1 || name === DEFAULT_AGENT);
}
