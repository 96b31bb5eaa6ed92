import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import { buildManifest } from '../core/rules/build-manifest.ts';
import { type AgentDescription, aliasOf, type Manifest } from '../core/session/manifest.ts';
import type { Rulebook } from '../core/session/rulebook.ts';
import type { BudgetPolicy } from '../core/types/budget.ts';
import type { ModelTier } from '../core/types/codes.ts';
import type { Profile } from '../core/types/identity.ts';
import type { Tool, ToolContext, ToolListing, ToolSource, ToolSpec } from '../core/types/tool.ts';
import { originOf } from '../core/types/transcript.ts';
import type { MemoryScope } from '../memory/engine.ts';
import type { Topics } from '../memory/topics.ts';
import type { Detectors } from '../models/detectors/detectors.ts';
import type { Clearance, Route } from '../models/routing.ts';
import type { Synthesizer } from '../models/synthesis.ts';
import type { Transcriber } from '../models/transcription.ts';
import type { CompiledSchema } from '../tools/schema.ts';
import { BridleError } from '../values/errors.ts';
import type { JsonObject } from '../values/json.ts';
import type { Amendment } from './extension.ts';
import { recallTool, topicTool } from './memory-tools.ts';
import type { Services } from './step.ts';

/** Anything but `true` blocks the text, and so does throwing. A string gives the reason. */
export type Guardrail = (
  text: string,
  context: Omit<ToolContext, 'idempotencyKey'>,
) => boolean | string | Promise<boolean | string>;

/** Gives an agent's instructions for one turn. */
export type Instructions = (context: Parameters<Guardrail>[1]) => string | Promise<string>;

/** Gives a user's credential as a tool is about to run, or nothing if it has none. */
export type CredentialResolver = (
  asked: Pick<ToolContext, 'tenant' | 'sessionId' | 'actor' | 'subject' | 'metadata' | 'signal'> & {
    /** The last one was refused, so a cached one will not do. */
    rejected: boolean;
  },
) => string | null | undefined | Promise<string | null | undefined>;

/** An agent as configured for one tenant, audience and role. A feature adds its own settings here. */
export interface AgentSettings
  extends Pick<
    AgentDescription,
    'instructions' | 'budgets' | 'audience' | 'egress' | 'checks' | 'doubleCheck' | 'learns'
  > {
  /** What it gives comes before `instructions`. */
  instructionsForTurn?: Instructions;
  resolvers: ReadonlyMap<string, CredentialResolver>;
  tools: Tool[];
  sources: ToolSource[];
  /** The tool as this profile has it, or null if it does not. */
  adapt(spec: ToolSpec): ToolSpec | null;
  /** Each tier's model, and then its fallbacks. */
  models: Record<ModelTier, Route[]>;
  /** Empty unless they are configured. */
  gradingModels: Record<'eval' | 'judge', Route[]>;
  /** By name, the schemas that an attached document can be extracted into. */
  extractions: ReadonlyMap<string, { schema: z.ZodType; jsonSchema: JsonObject }>;
  inputModels: { vision: Route[]; transcription: (Transcriber & Clearance)[]; speech: (Synthesizer & Clearance)[] };
  detectors: Detectors;
  /** Whether card numbers and secrets are removed as they arrive. */
  redacts: boolean;
  spend: BudgetPolicy;
  /** Whether the `reason` model's work may go to a cheaper `fetch` model near a cap. */
  costElastic: boolean;
  output: CompiledSchema | null;
  guardrails: { input: Guardrail[]; output: Guardrail[] };
  dataPlanes: string[];
  /** With 0, the agent recalls nothing. */
  primeTokens: number;
  timeZone: string;
  followsLeads: boolean;
  topics: Topics | undefined;
}

export interface Catalog {
  manifest: Manifest;
  /** The manifest for a session whose memory holds no fact: its model is not offered `recall`. */
  withoutRecall: Manifest;
  /** This includes tools that an amendment leaves out, as a turn that began before the amendment may call them. */
  tools: Map<string, Tool>;
  /** Tools that are configured or offered and cannot be used. */
  problems: string[];
}

/** The code behind an agent's manifest, as this process has it. */
export interface Agent extends Omit<AgentSettings, 'tools' | 'sources' | 'adapt'> {
  /** Where the sections of its topic files can be recalled. They are written there on first use. */
  topicScopes(): Promise<MemoryScope[]>;
  catalog(): Promise<Catalog>;
  /** Gives an agent with changed settings, for the same profile. */
  vary(change: (settings: AgentSettings) => AgentSettings): Agent;
}

export const offersRecall = ({ offered }: Manifest) => offered.some(({ name }) => name === 'recall');

/** Today's manifest, offering `recall` only if a recorded one did: new memories are not a change of configuration. */
export function manifestLike({ manifest, withoutRecall }: Catalog, recorded: Iterable<Manifest>): Manifest {
  return [...recorded].some(offersRecall) ? manifest : withoutRecall;
}

/** The configuration has no such agent for that audience. */
export class UnknownAgent extends BridleError {}

/** Throws `UnknownAgent` for one that serves only MCP clients. */
export function requireModels(agent: Agent): Agent {
  if (agent.models.fetch.length > 0) return agent;
  throw new UnknownAgent('invalid_request', 'agent: it has no model, so it serves only MCP clients. Set models.fetch');
}

/** Throws `UnknownAgent`. */
export type Agents = (profile: Profile) => Agent;

type AgentServices = Pick<Services, 'store' | 'memory' | 'extensions'>;

export function createAgents(
  services: AgentServices,
  settingsFor: (profile: Profile) => AgentSettings | string,
): Agents {
  const agents = new LRUCache<string, Agent>({ max: 1000 });
  return (profile) => {
    const key = JSON.stringify([
      profile.tenant,
      profile.agent,
      profile.audience,
      profile.workRole,
      profile.childTools,
      profile.variant,
    ]);
    let agent = agents.get(key);
    if (!agent) {
      const settings = settingsFor(profile);
      if (typeof settings === 'string') throw new UnknownAgent('invalid_request', settings);
      agent = createAgent(services, profile, settings);
      agents.set(key, agent);
    }
    return agent;
  };
}

function createAgent(services: AgentServices, profile: Profile, settings: AgentSettings): Agent {
  const { store, memory, extensions } = services;
  const amenders = extensions.flatMap(({ amend }) => amend ?? []);
  const { topics, primeTokens } = settings;
  const own = [
    ...(primeTokens > 0 ? [recallTool(memory, profile, settings)] : []),
    ...(topics ? [topicTool(topics)] : []),
  ];
  let topicsWritten = false;
  let latest: { keys: unknown[]; catalog: Catalog } | undefined;
  return {
    ...settings,
    vary: (change) => createAgent(services, profile, change(settings)),
    async topicScopes() {
      if (!topics) return [];
      if (!topicsWritten) await memory.write(profile.tenant, topics.sections);
      topicsWritten = true;
      return [topics.scope];
    },
    async catalog() {
      const listings = await Promise.all(settings.sources.map((source) => source.list()));
      const amendments = (await Promise.all(amenders.map((amend) => amend(store, settings, profile)))).flatMap(
        (each) => each ?? [],
      );
      const keys = [...listings, ...amendments.map(({ key }) => key)];
      if (latest?.keys.length !== keys.length || latest.keys.some((key, index) => key !== keys[index])) {
        latest = { keys, catalog: buildCatalog(store.rulebook, settings, listings, own, amendments) };
      }
      return latest.catalog;
    },
  };
}

/** Takes tools in order, and sets aside any whose name, or the name that a model would call it by, is taken. */
export function distinctTools(candidates: Tool[]): Pick<Catalog, 'tools' | 'problems'> {
  const tools = new Map<string, Tool>();
  const aliases = new Set<string>();
  const problems: string[] = [];
  for (const tool of candidates) {
    const { name } = tool.spec;
    const alias = aliasOf(tool.spec);
    if (tools.has(name) || aliases.has(alias)) {
      problems.push(`two tools are named "${tools.has(name) ? name : alias}"`);
    } else {
      tools.set(name, tool);
      aliases.add(alias);
    }
  }
  return { tools, problems };
}

function buildCatalog(
  rulebook: Rulebook,
  settings: AgentSettings,
  listings: ToolListing[],
  own: Tool[],
  amendments: Amendment[],
): Catalog {
  const { instructions, models, output, budgets, audience, egress, guardrails } = settings;
  const adapted = [...settings.tools, ...listings.flatMap((listing) => listing.tools)].flatMap((tool) => {
    const spec = settings.adapt(tool.spec);
    return spec ? { ...tool, spec } : [];
  });
  const { tools, problems } = distinctTools(adapted);
  // A configured tool may take the name of one of the harness's own.
  const added = own.filter(({ spec }) => !tools.has(spec.name));
  for (const tool of added) tools.set(tool.spec.name, tool);
  const policyOf = (routes: Route[]) =>
    routes.map(({ model, lane, contextWindow, timeoutMs, retry, privacy }) => ({
      origin: originOf(model),
      lane,
      contextWindow,
      timeoutMs,
      retry,
      privacy,
    }));
  const agent: AgentDescription = {
    instructions,
    tools: [...tools.values()].map(({ spec }) => spec),
    models: {
      fetch: policyOf(models.fetch),
      reason: policyOf(models.reason),
      compaction: policyOf(models.compaction),
      judge: policyOf(models.judge),
    },
    outputSchema: output?.jsonSchema ?? null,
    budgets,
    audience,
    egress,
    checks: settings.checks,
    doubleCheck: settings.doubleCheck,
    learns: settings.learns,
    guardsInput: guardrails.input.length > 0,
  };
  const ownNames = added.map(({ spec }) => spec.name);
  const composed = amendments.reduce((each, { apply }) => apply(each, ownNames), agent);
  for (const tool of amendments.flatMap((each) => each.added?.(composed) ?? [])) tools.set(tool.spec.name, tool);
  // A database does its own arithmetic, and a weak model would hand its query to the calculator.
  const idle = composed.tools.some(({ name }) => tools.get(name)?.schemas) ? ['calculate'] : [];
  const withoutRecall = buildManifest(rulebook, composed, [...idle, ...ownNames.filter((name) => name === 'recall')]);
  return {
    manifest: buildManifest(rulebook, composed, idle),
    withoutRecall,
    tools,
    problems: [...listings.flatMap((listing) => listing.problems), ...problems],
  };
}
