import type { z } from 'zod';
import type { GuestPolicy } from '../../features/guests/contract.ts';
import type { ComposedSkills } from '../../features/skills/compose.ts';
import { digestOf, sha256 } from '../../values/digest.ts';
import type { JsonObject } from '../../values/json.ts';
import { cleanText } from '../../values/text.ts';
import type { Lane } from '../loop.ts';
import { tokensIn } from '../prompt/compaction.ts';
import { offer } from '../prompt/offer.ts';
import { MASKING_NOTE, systemPrompt } from '../prompt/text.ts';
import { BUILT_IN_TOOLS } from '../rules/built-ins.ts';
import type { JudgedCheck, modelTier } from '../types/codes.ts';
import type { OfferedTool } from '../types/model.ts';
import type { AudiencePolicy, Budgets, EgressPolicy } from '../types/policy.ts';
import { isPrivileged, type RetryPolicy, type ToolSpec } from '../types/tool.ts';
import { WORDING, type Wording } from '../wording/index.ts';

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
  /** Which replies the judge reads. Release 0.1.0 had no judge, so a turn that it began asks none. */
  checks?: JudgedCheck[];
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
  /** A message shows its label only to an agent that may have to cite it, in a tool's `claims`. In 0.1.0 all did. */
  labelsInput?: boolean;
  offered: OfferedTool[];
  /** The harness's own tools that may be called, and that the model has too little use for to be shown in every request. */
  unlisted?: OfferedTool[];
  tools: ManifestTool[];
}

export interface ManifestTool extends ToolSpec {
  /** The name that the model calls it by. */
  alias: string;
}

/** `idle` names tools of the harness's own that have nothing to give this agent just now. */
export function buildManifest(agent: AgentDescription, idle: string[] = []): Manifest {
  const tools = agent.tools.map((spec) => ({ ...spec, alias: aliasOf(spec) }));
  const instructions = cleanText(agent.instructions);
  const system = systemPrompt(instructions, tools, agent);
  const builtIns = BUILT_IN_TOOLS.filter(
    ({ offered, suits }) => suits(tools, agent) && !tools.some(({ alias }) => alias === offered.name),
  );
  const all = [...tools.map((tool) => offer(tool, tools, agent.audience)), ...builtIns.map(({ offered }) => offered)];
  const spare = [
    ...idle,
    ...builtIns.filter(({ isNeeded }) => !isNeeded(tools, agent)).map(({ offered }) => offered.name),
  ];
  // A guest finds its tools through the bridge, which lists them all.
  const isAskedFor = (name: string) => agent.guest !== undefined || system.toLowerCase().includes(name);
  const offered = all.filter(({ name }) => !spare.includes(name) || isAskedFor(name));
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
    labelsInput: tools.some(({ claims }) => claims !== null),
    offered,
    unlisted: all.filter((tool) => !offered.includes(tool)),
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

/** Every tool that may be called. */
export const callableIn = ({ offered, unlisted = [] }: Manifest): OfferedTool[] => [...offered, ...unlisted];
