import type { z } from 'zod';
import type { modelTier } from './codes.ts';
import { tokensIn } from './compaction.ts';
import { digestOf, sha256 } from './digest.ts';
import type { GuestPolicy } from './guest.ts';
import { isJsonObject, type JsonObject } from './json.ts';
import type { Lane } from './loop.ts';
import type { OfferedTool } from './model.ts';
import type { AudiencePolicy, Budgets, EgressPolicy } from './policy.ts';
import { MASKING_NOTE, systemPrompt } from './prompt.ts';
import { BUILT_IN_TOOLS } from './rules/built-ins.ts';
import { describeRequirement } from './rules/sequence.ts';
import type { ComposedSkills } from './skills/compose.ts';
import { cleanText } from './text.ts';
import { isPrivileged, type RetryPolicy, type ToolSpec } from './tool.ts';
import { WORDING, type Wording } from './wording/index.ts';

export type ModelTier = z.infer<typeof modelTier>;

export interface ModelPolicy {
  /** `provider/model`. */
  origin: string;
  lane: Lane;
  /** In tokens. */
  contextWindow: number;
  timeoutMs: number;
  retry: RetryPolicy;
  privacy: 'partial' | 'full';
}

export interface AgentDescription {
  instructions: string;
  tools: ToolSpec[];
  /** Each tier's model, and then its fallbacks. */
  models: Record<ModelTier, ModelPolicy[]>;
  outputSchema: JsonObject | null;
  budgets: Budgets;
  audience: AudiencePolicy;
  egress: EgressPolicy;
  guardsInput: boolean;
  doubleCheck: boolean;
  learns: boolean;
  /** Only if a third-party agent runs the turns. */
  guest?: GuestPolicy;
  /** Only if a bundle is loaded. */
  skills?: ComposedSkills;
}

/**
 * An agent's configuration as the rules see it: plain data, stored once under its hash. A session adopts one at the
 * start of each turn, and a replay loads the same one.
 */
export interface Manifest extends Omit<AgentDescription, 'tools'> {
  id: string;
  /** Changes exactly when `system` or `offered` does. */
  promptVersion: string;
  /** Changes exactly when `policyOf` does. */
  policyVersion: string;
  /** An estimate, of `system` and `offered`. */
  promptTokens: number;
  promptBytes: number;
  system: string;
  /** Follows `system` in a masked request. */
  maskingNote: string;
  /** What the fold renders from. Release 0.1.0 stored none. */
  wording?: Partial<Wording>;
  offered: OfferedTool[];
  tools: ManifestTool[];
}

export interface ManifestTool extends ToolSpec {
  /** The name that the model calls it by. */
  alias: string;
}

export function buildManifest(agent: AgentDescription): Manifest {
  const tools = agent.tools.map((spec) => ({ ...spec, alias: aliasOf(spec) }));
  const instructions = cleanText(agent.instructions);
  const system = systemPrompt(instructions, tools, agent);
  const builtIns = BUILT_IN_TOOLS.filter(
    ({ offered, suits }) => suits(tools, agent) && !tools.some(({ alias }) => alias === offered.name),
  );
  const offered = [...tools.map((tool) => offer(tool, tools)), ...builtIns.map((builtIn) => builtIn.offered)];
  const promptVersion = digestOf({ system, offered }).slice(0, 16);
  const prompt = system + JSON.stringify(offered);
  const size = { promptTokens: tokensIn(prompt), promptBytes: Buffer.byteLength(prompt + MASKING_NOTE) };
  const policyVersion = digestOf(policyOf(agent)).slice(0, 16);
  const content = {
    ...agent,
    instructions,
    promptVersion,
    policyVersion,
    ...size,
    system,
    maskingNote: MASKING_NOTE,
    wording: WORDING,
    offered,
    tools,
  };
  return { id: digestOf(content), ...content };
}

const POLICY_FIELDS = [
  'name',
  'tier',
  'requires',
  'bind',
  'policy',
  'resultPolicy',
  'recipients',
  'autoApprove',
  'autoApproveRepeats',
  'confirm',
  'review',
  'expiresAfterMs',
  'shadow',
] as const;

/** The part of a configuration that says what may run, and on whose word. */
export function policyOf({
  tools,
  egress,
  audience: { sequence },
}: Pick<AgentDescription, 'tools' | 'egress' | 'audience'>) {
  const rules = tools.map((tool) => Object.fromEntries(POLICY_FIELDS.map((field) => [field, tool[field]])));
  return { sequence, egress, tools: rules };
}

const PORTABLE_NAME = /^[A-Za-z][A-Za-z0-9_-]{0,63}$/;

/** A name that every provider accepts. A changed name ends in a hash of the real one, which keeps aliases apart. */
export function aliasOf({ name, tier }: Pick<ToolSpec, 'name' | 'tier'>): string {
  const wanted = isPrivileged(tier) ? `propose_${name}` : name;
  if (PORTABLE_NAME.test(wanted)) return wanted;
  const stem = wanted.replace(/[^A-Za-z0-9_-]/g, '_').replace(/^(?![A-Za-z])/, 't');
  return `${stem.slice(0, 55)}_${sha256(name).slice(0, 8)}`;
}

function offer(tool: ManifestTool, all: ManifestTool[]): OfferedTool {
  const needs = tool.requires.map((requirement) => `Needs ${describeRequirement(requirement, all)}.`);
  const files = Object.entries(tool.modality ?? {}).map(
    ([name, kinds]) => `${name} takes a file (${kinds.join(' or ')}): pass its reference, as in attachment:1.`,
  );
  const args = withoutProperties(tool.inputSchema, Object.keys(tool.bind));
  return {
    name: tool.alias,
    description: [tool.description, ...needs, ...files].join('\n'),
    inputSchema: isPrivileged(tool.tier) ? proposalSchema(args) : args,
  };
}

function withoutProperties(schema: JsonObject, hidden: string[]): JsonObject {
  const { properties, required } = schema;
  if (hidden.length === 0 || !isJsonObject(properties)) return schema;
  return {
    ...schema,
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => !hidden.includes(name))),
    required: Array.isArray(required) ? required.filter((name) => !hidden.includes(name as string)) : [],
  };
}

function proposalSchema({ $schema: _, ...args }: JsonObject): JsonObject {
  // The tool's schema is no longer the root, so its local references move with it.
  const moved = JSON.stringify(args).replaceAll('"$ref":"#', () => '"$ref":"#/properties/args');
  return {
    type: 'object',
    properties: {
      args: JSON.parse(moved),
      rationale: { type: 'string', description: 'Why this action is right, for the person who decides' },
      evidence: { type: 'array', items: { type: 'string' }, description: 'Labels that support it, such as "e2"' },
    },
    required: ['args', 'rationale', 'evidence'],
  };
}
