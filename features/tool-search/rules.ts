// Which of an agent's tools a request declares, and which the transcript describes.

import { describeWanted } from '../../core/prompt/undeclared.ts';
import { sizeOfPrompt } from '../../core/rules/build-manifest.ts';
import { callableIn, type Manifest } from '../../core/session/manifest.ts';
import { type FeatureRules, slice } from '../../core/session/rulebook.ts';
import { callOf, turnOf } from '../../core/session/state.ts';
import type { OfferedTool } from '../../core/types/model.ts';
import { digestOf } from '../../values/digest.ts';
import { resultValue, stringsIn } from '../../values/json.ts';

export interface ToolSearch {
  /** The name of the tool that searches. */
  search: string;
  /** The tool that calls an undeclared one. */
  relay: OfferedTool;
  /** The aliases of the tools that are offered only when they are chosen or found. */
  searchable: string[];
  offer: number;
}

declare module '../../core/session/manifest.ts' {
  interface AgentDescription {
    /** Only if the agent has too many tools to be offered them all. */
    toolSearch?: ToolSearch;
  }
}

/** How many of a turn's tools are described again after a compaction. */
const KEPT_BY_COMPACTION = 20;

/** By agent: the tools that were chosen for its first turn. They stay, because they head the cached prefix. */
export const declaredOf = slice('tool-search', () => new Map<string, string[]>());

/** These tools, and then all that they require, directly or not. */
export function withRequired({ tools }: Pick<Manifest, 'tools'>, aliases: string[]): string[] {
  const all = new Set(aliases);
  for (const alias of all) {
    const required = tools.find((tool) => tool.alias === alias)?.requires.flatMap(({ anyOf }) => anyOf) ?? [];
    for (const tool of tools) if (required.includes(tool.name)) all.add(tool.alias);
  }
  return [...all];
}

/** What every session has comes first, so that sessions share as much of a prefix as they can. */
function narrowed(manifest: Manifest, { search, relay, searchable }: ToolSearch, chosen: string[]): Manifest {
  const isSearchable = new Set(searchable);
  const always = manifest.offered.map(({ name }) => name).filter((name) => !isSearchable.has(name));
  const named = (aliases: string[]) =>
    aliases.flatMap((alias) => manifest.offered.find(({ name }) => name === alias) ?? []);
  const shared = withRequired(manifest, always);
  const own = withRequired(manifest, chosen).filter((alias) => !shared.includes(alias));
  const offered = [...named(shared), relay, ...named(own)];
  return {
    ...manifest,
    ...sizeOfPrompt(manifest.system, offered),
    promptVersion: digestOf([manifest.promptVersion, offered]).slice(0, 16),
    offered,
    unlisted: callableIn(manifest).filter((tool) => !offered.includes(tool)),
    relay: { name: relay.name, search },
  };
}

export const rules: FeatureRules = {
  adopt(session, manifest, { tools: chosen = [], blocked }) {
    if (!manifest.toolSearch) return manifest;
    const declared = declaredOf(session);
    if (blocked === undefined && !declared.has(session.agent)) declared.set(session.agent, chosen);
    turnOf(session).wanted = withRequired(manifest, chosen);
    return narrowed(manifest, manifest.toolSearch, declared.get(session.agent) ?? []);
  },

  folds: {
    'agent.tool_returned'(session, { data }) {
      const { spec, label } = callOf(session, data.callId);
      if (!spec?.findsTools || !data.ok) return;
      // A tool's name is no record that a reply could rest on.
      const evidence = session.evidence.get(label);
      if (evidence) evidence.isGuidance = true;
      const { turn, manifest } = session;
      if (!turn || !manifest) return;
      const found = resultValue(data.text);
      const aliases = withRequired(manifest, Array.isArray(found) ? stringsIn(found) : []);
      turn.wanted = [...(turn.wanted ?? []).filter((alias) => !aliases.includes(alias)), ...aliases];
      // Otherwise the kernel does this, with the round's last result.
      if (turn.phase === 'act') describeWanted(session);
    },

    'agent.context_compacted'(session) {
      const turn = turnOf(session);
      turn.wanted &&= turn.wanted.slice(-KEPT_BY_COMPACTION);
      describeWanted(session);
    },
  },
};
