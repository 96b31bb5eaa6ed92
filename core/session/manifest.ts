import { sha256 } from '../../values/digest.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Lane } from '../loop.ts';
import type { JudgedCheck, ModelTier } from '../types/codes.ts';
import type { OfferedTool } from '../types/model.ts';
import type { AudiencePolicy, Budgets, EgressPolicy } from '../types/policy.ts';
import { isPrivileged, type RetryPolicy, type ToolSpec } from '../types/tool.ts';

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

/** An agent's settings. A feature whose settings the rules need adds its field here. */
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
  /** The estimated size of `system` and `offered`. */
  promptTokens: number;
  promptBytes: number;
  system: string;
  /** Follows `system` in a masked request. */
  maskingNote: string;
  /** The phrases that the fold renders the transcript with. Release 0.1.0 stored none. */
  wording?: Record<string, string>;
  /** A message shows its label only to an agent that may have to cite it, in a tool's `claims`. In 0.1.0 all did. */
  labelsInput?: boolean;
  /** A limit that refuses a call makes its turn `cut_short`. In 0.1.0 none did. */
  reportsCuts?: true;
  offered: OfferedTool[];
  /** Tools that may be called, but are needed too rarely to be listed in every request. */
  unlisted?: OfferedTool[];
  /** The offered tools that call an unlisted one, and that find one. Only a turn's own manifest has this. */
  relay?: { name: string; search: string };
  tools: ManifestTool[];
}

export interface ManifestTool extends ToolSpec {
  /** The name that the model calls it by. */
  alias: string;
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
