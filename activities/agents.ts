import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import {
  type AgentDescription,
  aliasOf,
  buildManifest,
  type Manifest,
  type ModelTier,
} from '../core/session/manifest.ts';
import type { BudgetPolicy } from '../core/types/budget.ts';
import type { Profile } from '../core/types/identity.ts';
import type { Tool, ToolContext, ToolListing, ToolSource, ToolSpec } from '../core/types/tool.ts';
import { originOf } from '../core/types/transcript.ts';
import type { Grading } from '../features/evals/schema/hooks.ts';
import type { GuestSettings } from '../features/guests/contract.ts';
import type { OcrSettings } from '../features/inputs/readers/jobs.ts';
import type { LoadedSkill } from '../features/skills/bundle.ts';
import { composeSkills, skillsFor } from '../features/skills/compose.ts';
import type { MemoryEngine, MemoryScope } from '../memory/engine.ts';
import type { Topics } from '../memory/topics.ts';
import type { Detectors } from '../models/detectors/detectors.ts';
import type { Clearance, Route } from '../models/routing.ts';
import type { Synthesizer } from '../models/synthesis.ts';
import type { Transcriber } from '../models/transcription.ts';
import { BridleError } from '../values/errors.ts';
import type { JsonObject } from '../values/json.ts';
import { recallTool, topicTool } from './memory-tools.ts';

/** Anything but `true` blocks the text, and so does throwing. A string gives the reason. */
export type Guardrail = (
  text: string,
  context: Omit<ToolContext, 'idempotencyKey'>,
) => boolean | string | Promise<boolean | string>;

/** An agent as configured for one tenant, audience and role. */
export interface AgentSettings
  extends Pick<
    AgentDescription,
    'instructions' | 'budgets' | 'audience' | 'egress' | 'checks' | 'doubleCheck' | 'learns'
  > {
  tools: Tool[];
  sources: ToolSource[];
  /** The tool as this profile has it, or null if it does not. */
  adapt(spec: ToolSpec): ToolSpec | null;
  /** Each tier's model, and then its fallbacks. */
  models: Record<ModelTier, Route[]>;
  /** Empty unless they are configured. */
  gradingModels: Record<'eval' | 'judge', Route[]>;
  inputs: { ocr: OcrSettings; extract: Map<string, { schema: z.ZodType; jsonSchema: JsonObject }> };
  inputModels: { vision: Route[]; transcription: (Transcriber & Clearance)[]; speech: (Synthesizer & Clearance)[] };
  grading: Grading;
  detectors: Detectors;
  /** Whether card numbers and secrets are removed as they arrive. */
  redacts: boolean;
  spend: BudgetPolicy;
  /** Whether the `reason` model's work may go to a cheaper `fetch` model near a cap. */
  costElastic: boolean;
  output: { schema: z.ZodType; jsonSchema: JsonObject } | null;
  guardrails: { input: Guardrail[]; output: Guardrail[] };
  dataPlanes: string[];
  /** With 0, the agent recalls nothing. */
  primeTokens: number;
  timeZone: string;
  followsLeads: boolean;
  topics: Topics | undefined;
  guest?: GuestSettings;
  /** The tenant's bundles, as the same array until they change. The agent loads those that apply to its profile. */
  skills?(): Promise<readonly LoadedSkill[]>;
}

/** The same agent with these bundles, in place of any that it has. */
export function withSkills(settings: AgentSettings, skills: readonly LoadedSkill[]): AgentSettings {
  return { ...settings, skills: async () => skills };
}

export interface Catalog {
  manifest: Manifest;
  /** The same, for a session whose memory holds no fact: its model is not offered `recall`. */
  withoutRecall: Manifest;
  /** Those that the bundles leave out too, as a turn that began under other bundles may call them. */
  tools: Map<string, Tool>;
  /** Tools that are configured or offered and cannot be used. */
  problems: string[];
}

/** The code behind an agent's manifest, as this process has it. */
export interface Agent
  extends Pick<
    AgentSettings,
    | 'models'
    | 'inputModels'
    | 'inputs'
    | 'detectors'
    | 'spend'
    | 'costElastic'
    | 'output'
    | 'guardrails'
    | 'dataPlanes'
    | 'primeTokens'
    | 'timeZone'
    | 'followsLeads'
    | 'guest'
    | 'grading'
    | 'redacts'
  > {
  /** Where the sections of its topic files can be recalled. They are written there on first use. */
  topicScopes(): Promise<MemoryScope[]>;
  catalog(): Promise<Catalog>;
  /** Another agent, for the same profile. */
  vary(change: (settings: AgentSettings) => AgentSettings): Agent;
}

export const offersRecall = ({ offered }: Manifest) => offered.some(({ name }) => name === 'recall');

/** Today's manifest for a session that had these. What memory has learned since is no change of configuration. */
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

/** `skillsOf` gives a tenant's bundles to each agent whose settings have none of their own. */
export function createAgents(
  memory: MemoryEngine,
  settingsFor: (profile: Profile) => AgentSettings | string,
  skillsOf?: (tenant: string) => Promise<readonly LoadedSkill[]>,
): Agents {
  const agents = new LRUCache<string, Agent>({ max: 1000 });
  return (profile) => {
    const key = JSON.stringify([profile.tenant, profile.agent, profile.audience, profile.workRole, profile.childTools]);
    let agent = agents.get(key);
    if (!agent) {
      const settings = settingsFor(profile);
      if (typeof settings === 'string') throw new UnknownAgent('invalid_request', settings);
      agent = createAgent(memory, profile, { skills: skillsOf && (() => skillsOf(profile.tenant)), ...settings });
      agents.set(key, agent);
    }
    return agent;
  };
}

function createAgent(memory: MemoryEngine, profile: Profile, settings: AgentSettings): Agent {
  const { topics, primeTokens } = settings;
  const own = [
    ...(primeTokens > 0 ? [recallTool(memory, profile, settings.detectors)] : []),
    ...(topics ? [topicTool(topics)] : []),
  ];
  let topicsWritten = false;
  let latest: { listings: ToolListing[]; skills?: readonly LoadedSkill[]; catalog: Catalog } | undefined;
  return {
    ...settings,
    vary: (change) => createAgent(memory, profile, change(settings)),
    async topicScopes() {
      if (!topics) return [];
      if (!topicsWritten) await memory.write(profile.tenant, topics.sections);
      topicsWritten = true;
      return [topics.scope];
    },
    async catalog() {
      const listings = await Promise.all(settings.sources.map((source) => source.list()));
      const skills = await settings.skills?.();
      if (
        !latest ||
        latest.skills !== skills ||
        latest.listings.some((listing, index) => listing !== listings[index])
      ) {
        latest = { listings, skills, catalog: buildCatalog(settings, listings, own, skillsFor(skills ?? [], profile)) };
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

function buildCatalog(settings: AgentSettings, listings: ToolListing[], own: Tool[], skills: LoadedSkill[]): Catalog {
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
    ...(settings.guest && { guest: settings.guest.policy }),
  };
  const ownNames = added.map(({ spec }) => spec.name);
  const composed = composeSkills(agent, skills, ownNames);
  // A database does its own arithmetic, and a weak model would hand its query to the calculator.
  const idle = composed.tools.some(({ name }) => tools.get(name)?.schemas) ? ['calculate'] : [];
  const withoutRecall = buildManifest(composed, [...idle, ...ownNames.filter((name) => name === 'recall')]);
  return {
    manifest: buildManifest(composed, idle),
    withoutRecall,
    tools,
    problems: [...listings.flatMap((listing) => listing.problems), ...problems],
  };
}
