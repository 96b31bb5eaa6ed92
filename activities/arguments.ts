import { isDeepStrictEqual } from 'node:util';
import { canonical } from '../core/digest.ts';
import type { ArgumentCheck } from '../core/events.ts';
import { isJsonObject, type Json, type JsonObject, toJson } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import type { ReadCall } from '../core/rules/arguments.ts';
import { declaresArgument } from '../core/rules/sequence.ts';
import { clip, messageOf } from '../core/text.ts';
import type { Tool } from '../core/tool.ts';

/** Runs the tool's own schema. The rules and the reviewer then see the values that the tool will get. */
export async function checkArguments(tool: Tool, input: JsonObject): Promise<NonNullable<ArgumentCheck>> {
  try {
    const parsed = await tool.parse(structuredClone(input));
    if (!parsed.ok) return { problem: clip(parsed.problem, LIMITS.errorDetailChars) };
    const args = toJson(parsed.value);
    if (!isJsonObject(args)) return { problem: "The tool's input schema does not give an object." };
    return isDeepStrictEqual(input, parsed.value) ? { args } : { args, raw: input };
  } catch (error) {
    return { problem: clip(messageOf(error), LIMITS.errorDetailChars) };
  }
}

export async function checkCall(tools: Map<string, Tool>, read: ReadCall): Promise<ArgumentCheck> {
  const tool = read.kind === 'tool' && tools.get(read.tool.name);
  return tool ? checkArguments(tool, read.input) : null;
}

/** The schema that this process has would give the tool other values than the record does. */
export class ArgumentsChanged extends Error {}

/** The tool's own copy of a call's arguments, from its schema as it is now. They are the recorded values, or it throws. */
export async function argumentsToRun(
  tool: Tool,
  { args, raw = args }: { args: JsonObject; raw?: JsonObject },
): Promise<unknown> {
  let problem: string | undefined;
  // A default may be another each time, so the second try gives the schema the ones that were recorded.
  for (const input of [raw, filledFrom(args, raw) as JsonObject]) {
    const parsed = await tool.parse(structuredClone(input));
    const value = parsed.ok && withRecordedAdditions(tool, parsed.value as Record<string, unknown>, args);
    if (value && canonical(toJson(value)) === canonical(args)) return value;
    problem ??= parsed.ok ? `it would get ${clip(JSON.stringify(toJson(value)), 300)}` : parsed.problem;
  }
  throw new ArgumentsChanged(`The tool's schema no longer gives these arguments: ${problem}`);
}

function filledFrom(recorded: Json | undefined, given: Json): Json {
  if (Array.isArray(given) && Array.isArray(recorded)) return given.map((item, at) => filledFrom(recorded[at], item));
  if (!isJsonObject(given) || !isJsonObject(recorded)) return given;
  const members = Object.entries(given).map(([name, value]) => [name, filledFrom(recorded[name], value)]);
  return { ...recorded, ...Object.fromEntries(members) };
}

/** What a transform adds, such as a fresh id, cannot be given to the schema, so it is put back afterwards. */
function withRecordedAdditions({ spec }: Tool, value: Record<string, unknown>, args: JsonObject) {
  for (const [name, recorded] of Object.entries(args)) {
    if (declaresArgument(spec.inputSchema, name) || !Object.hasOwn(value, name)) continue;
    if (value[name] instanceof Date && typeof recorded === 'string') value[name] = new Date(recorded);
    else if (typeof recorded !== 'object' && typeof value[name] === typeof recorded) value[name] = recorded;
  }
  return value;
}
