import { canonical } from '../../core/digest.ts';
import type { CallPattern } from '../../core/gradeboard/scenario.ts';
import { isJsonObject, type Json, type JsonObject } from '../../core/json.ts';
import { clip } from '../../core/text.ts';

/** Objects may have more keys than are wanted, at any depth. Everything else must be equal. */
export function includes(actual: Json | undefined, wanted: Json): boolean {
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(actual) && actual.length === wanted.length && wanted.every((each, at) => includes(actual[at], each))
    );
  }
  if (!isJsonObject(wanted)) return actual === wanted;
  return isJsonObject(actual) && Object.entries(wanted).every(([key, each]) => includes(actual[key], each));
}

export function fits({ tool, args = {}, exact }: CallPattern, call: { tool: string; args: JsonObject }): boolean {
  return tool === call.tool && (exact ? canonical(args) === canonical(call.args) : includes(call.args, args));
}

export const describeCall = ({ tool, args }: CallPattern) =>
  args ? `${tool} ${clip(JSON.stringify(args), 300)}` : tool;

/** The patterns that are left when each takes a call of its own, in the assignment that leaves the fewest. */
export function unmatched(patterns: CallPattern[], calls: { tool: string; args: JsonObject }[]): CallPattern[] {
  const owners = new Map<number, CallPattern>();
  const place = (pattern: CallPattern, tried: Set<number>): boolean =>
    calls.some((call, index) => {
      if (tried.has(index) || !fits(pattern, call)) return false;
      tried.add(index);
      const owner = owners.get(index);
      return (!owner || place(owner, tried)) && Boolean(owners.set(index, pattern));
    });
  return patterns.filter((pattern) => !place(pattern, new Set()));
}
