// The config as it is checked.

import { z } from 'zod';
import type { CredentialResolver, Instructions } from '../activities/agents.ts';
import { distinctTools, type Guardrail } from '../activities/agents.ts';
import { checkRequirements } from '../core/rules/sequence.ts';
import { credentialName, sessionAudience } from '../core/types/identity.ts';
import { timeZone } from '../core/types/moment.ts';
import type { Tool, ToolSource } from '../core/types/tool.ts';
import { memoryOptions } from '../memory/options.ts';
import { loadTopics } from '../memory/topics.ts';
import { anySchema } from '../tools/schema.ts';
import { duration } from '../values/duration.ts';
import { LIMITS } from '../values/limits.ts';
import { messageOf } from '../values/text.ts';
import { consoleOptions, customerOptions, oidcOptions, trustedProxies } from './access-options.ts';
import type { ConfigExtension } from './extension.ts';
import { optionsAt } from './extension.ts';
import { audiencesOptions, configName, egressOptions, tenantOptions } from './governance-options.ts';
import { ingressOptions } from './ingress-options.ts';
import { budgetsOptions, modelsOptions as models, privacyOptions } from './model-options.ts';

const has = (value: unknown, key: string) => typeof value === 'object' && value !== null && key in value;

const isTool = (value: unknown): value is Tool => has(value, 'spec');

const isSource = (value: unknown): value is ToolSource => has(value, 'list');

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

const aFunction = <Type>() => z.custom<Type>((value) => typeof value === 'function', 'expected a function');

const guardrails = z.array(aFunction<Guardrail>()).default([]);

const turnLimits = {
  modelCallsPerTurn: z.int().min(1),
  toolCallsPerTurn: z.int().min(1),
  writesPerTurn: z.int().min(0),
  callsPerReply: z.int().min(1).max(LIMITS.callsPerReply),
};

const agentOptions = (extensions: readonly ConfigExtension[]) =>
  z.strictObject({
    ...optionsAt(extensions, 'agent'),
    instructions: z.union([z.string(), aFunction<Instructions>()], 'expected a string or a function').optional(),
    models: z.preprocess((given) => (given === false ? null : given), models.nullish()),
    costElastic: z.boolean().default(true),
    tools: tools.optional(),
    output: anySchema.optional(),
    guardrails: z.strictObject({ input: guardrails, output: guardrails }).prefault({}),
    topics: topics.optional(),
    primeTokens: z.int().min(0).max(100_000).default(2500),
    learn: z.boolean().default(true),
    followLeads: z.boolean().default(true),
    doubleCheck: z.boolean().default(false),
    limits: z.strictObject(turnLimits).partial().default({}),

    serves: z.array(sessionAudience).default(sessionAudience.options),
  });

export const configOptions = (extensions: readonly ConfigExtension[]) =>
  agentOptions(extensions).extend({
    ...optionsAt(extensions, 'top'),
    agents: z.record(configName, agentOptions(extensions)).default({}),
    audiences: audiencesOptions.prefault({}),
    tenants: z.record(configName, tenantOptions(extensions)).default({}),
    oidc: oidcOptions.default({}),
    credentials: z.record(credentialName, aFunction<CredentialResolver>()).default({}),
    customers: customerOptions.prefault({}),
    console: consoleOptions.prefault({}),
    trustedProxies,

    egress: egressOptions.prefault({}),
    ingress: ingressOptions(extensions),
    privacy: privacyOptions,
    budgets: budgetsOptions,

    memory: memoryOptions.prefault({}),

    shadow: z.boolean().default(false),
    timeZone: timeZone.default('UTC'),
    idleTimeout: duration.prefault('24h'),
    limits: z
      .strictObject({
        modelCallsPerTurn: turnLimits.modelCallsPerTurn.default(200),
        toolCallsPerTurn: turnLimits.toolCallsPerTurn.default(1000),
        writesPerTurn: turnLimits.writesPerTurn.default(25),
        callsPerReply: turnLimits.callsPerReply.default(LIMITS.callsPerReply),
        requestsPerSecond: z.int().min(1).default(2000),
        keylessPerSecond: z.int().min(1).default(50),
        runningSessions: z.int().min(1).default(1000),
        busyTasksPerWorker: z.int().min(1).max(500).default(2),
        stepsPerRun: z.int().min(1).max(2000).default(500),
      })
      .prefault({}),
  });

export type CheckedAgent = z.output<ReturnType<typeof agentOptions>>;
export type CheckedConfig = z.output<ReturnType<typeof configOptions>>;
