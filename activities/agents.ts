import type { z } from 'zod';
import { BridleError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { aliasOf, buildManifest, type Manifest, type ModelTier } from '../core/manifest.ts';
import { isBuiltIn } from '../core/rules/built-ins.ts';
import type { Tool, ToolListing, ToolSource } from '../core/tool.ts';
import type { ConfiguredModel } from '../models/options.ts';

export interface AgentSettings {
  instructions: string;
  tools: Tool[];
  sources: ToolSource[];
  models: Record<ModelTier, ConfiguredModel>;
  output: { schema: z.ZodType; jsonSchema: JsonObject } | null;
  maxModelCallsPerTurn: number;
}

export interface Catalog {
  manifest: Manifest;
  tools: Map<string, Tool>;
  /** Tools that are configured or offered and cannot be used. */
  problems: string[];
}

/** The code behind an agent's manifest, as this process has it. */
export interface Agent extends Pick<AgentSettings, 'models' | 'output'> {
  catalog(): Promise<Catalog>;
}

export type Agents = (name: string) => Agent;

export function createAgents(settings: ReadonlyMap<string, AgentSettings>): Agents {
  const agents = new Map([...settings].map(([name, each]) => [name, createAgent(each)]));
  return (name) => {
    const agent = agents.get(name);
    if (agent) return agent;
    const known = [...agents.keys()].join(', ');
    throw new BridleError('invalid_request', `agent: the config has no agent named "${name}". It has: ${known}`);
  };
}

function createAgent(settings: AgentSettings): Agent {
  let latest: { listings: ToolListing[]; catalog: Catalog } | undefined;
  return {
    models: settings.models,
    output: settings.output,
    async catalog() {
      const listings = await Promise.all(settings.sources.map((source) => source.list()));
      if (!latest || latest.listings.some((listing, index) => listing !== listings[index])) {
        latest = { listings, catalog: buildCatalog(settings, listings) };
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
    if (isBuiltIn(name)) problems.push(`"${name}" is the name of a built-in tool`);
    else if (tools.has(name) || aliases.has(alias))
      problems.push(`two tools are named "${tools.has(name) ? name : alias}"`);
    else {
      tools.set(name, tool);
      aliases.add(alias);
    }
  }
  return { tools, problems };
}

function buildCatalog(settings: AgentSettings, listings: ToolListing[]): Catalog {
  const { instructions, models, output, maxModelCallsPerTurn } = settings;
  const { tools, problems } = distinctTools([...settings.tools, ...listings.flatMap((listing) => listing.tools)]);
  const policyOf = ({ lane, timeoutMs, retry, privacy }: ConfiguredModel) => ({ lane, timeoutMs, retry, privacy });
  const manifest = buildManifest({
    instructions,
    tools: [...tools.values()].map(({ spec }) => spec),
    models: { fetch: policyOf(models.fetch), reason: policyOf(models.reason) },
    outputSchema: output?.jsonSchema ?? null,
    maxModelCallsPerTurn,
  });
  return { manifest, tools, problems: [...listings.flatMap((listing) => listing.problems), ...problems] };
}
