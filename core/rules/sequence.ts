import { canonical } from '../digest.ts';
import { isJsonObject, type JsonObject } from '../json.ts';
import { type Call, type Session, toolOf } from '../state.ts';
import type { Requirement, ToolSpec } from '../tool.ts';

/** An argument that is missing matches nothing. */
export function sameValues(names: string[], one: JsonObject, other: JsonObject): boolean {
  return names.every((name) => one[name] !== undefined && canonical(one[name]) === canonical(other[name]));
}

/** The latest successful call that meets the requirement for these arguments. */
export function predecessor(session: Session, { tool, same }: Requirement, args: JsonObject): Call | undefined {
  return session.succeeded.get(tool)?.findLast((call) => sameValues(same, call.args, args));
}

/** Names the call that must succeed first, or gives null if there is none. */
export function unmetRequirement(session: Session, tool: ToolSpec, args: JsonObject): string | null {
  const unmet = tool.requires.find((requirement) => !predecessor(session, requirement, args));
  if (!unmet) return null;
  const name = toolOf(session, unmet.tool)?.alias ?? unmet.tool;
  const matching = unmet.same.length > 0 ? ` with the same ${unmet.same.join(', ')}` : '';
  return `${tool.name} needs an earlier successful call of ${name}${matching}.`;
}

/** Requirements that no sequence of calls could meet. `complete` says that there are no tools besides these. */
export function checkRequirements(tools: ToolSpec[], { complete }: { complete: boolean }): string[] {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const problems = tools.flatMap(({ name, requires }) =>
    requires.flatMap(({ tool, same }) => {
      const needed = byName.get(tool);
      if (!needed) return complete ? [`${name} requires "${tool}", and there is no such tool`] : [];
      const missing = same.filter((argument) => !declaresArgument(needed.inputSchema, argument));
      return missing.map(
        (argument) => `${name} requires the same "${argument}" as ${tool}, which has no such argument`,
      );
    }),
  );
  const cleared = new Set<string>();
  const cycleFrom = (path: string[], name: string): string[] | undefined => {
    if (path.includes(name)) return [...path.slice(path.indexOf(name)), name];
    if (cleared.has(name)) return undefined;
    for (const { tool } of byName.get(name)?.requires ?? []) {
      const cycle = cycleFrom([...path, name], tool);
      if (cycle) return cycle;
    }
    cleared.add(name);
    return undefined;
  };
  const cycle = tools.map(({ name }) => cycleFrom([], name)).find(Boolean);
  return cycle ? [...problems, `requires has a cycle: ${cycle.join(' → ')}`] : problems;
}

/** A schema that does not list its properties at the root may declare any. */
export function declaresArgument({ properties }: JsonObject, name: string): boolean {
  return !isJsonObject(properties) || name in properties;
}
