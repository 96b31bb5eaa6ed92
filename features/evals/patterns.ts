import { canonical } from '../../values/digest.ts';
import { isJsonObject, type Json, type JsonObject } from '../../values/json.ts';
import type { CallPattern } from './schema/scenario.ts';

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

/** Why a pattern can fit no call of its tool, whatever the agent does. A check that it fits none would pass for ever. */
export function slipIn(
  { tool, args = {} }: CallPattern,
  calls: { tool: string; args: JsonObject }[],
  { properties, additionalProperties }: JsonObject = {},
): string | undefined {
  const made = calls.filter((call) => call.tool === tool);
  if (made.length === 0) return undefined;
  const figure = (value: Json | undefined) => (typeof value === 'string' && value.trim() ? Number(value) : value);
  for (const [name, wanted] of Object.entries(args)) {
    const given = made.map((call) => call.args[name]).filter((value) => value !== undefined);
    if (given.length === 0 && isJsonObject(properties) && !additionalProperties && !Object.hasOwn(properties, name))
      return `${tool} has no argument "${name}". It has: ${Object.keys(properties).join(', ')}`;
    const alike = given.find((value) => typeof value !== typeof wanted && figure(value) === figure(wanted));
    if (alike !== undefined)
      return `The call has ${JSON.stringify(alike)} as ${name}, and the check has ${JSON.stringify(wanted)}. Write it as the call does`;
  }
  return undefined;
}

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
