import { isDeepStrictEqual } from 'node:util';
import type { ArgumentCheck } from '../core/events.ts';
import { isJsonObject, type JsonObject, toJson } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import type { ReadCall } from '../core/rules/arguments.ts';
import { clip, messageOf } from '../core/text.ts';
import type { Tool } from '../core/tool.ts';

/** Runs the tool's own schema. The rules and the reviewer then see the values that the tool will get. */
export async function checkArguments(tool: Tool, input: JsonObject): Promise<NonNullable<ArgumentCheck>> {
  try {
    const parsed = await tool.parse(input);
    if (!parsed.ok) return { problem: clip(parsed.problem, LIMITS.errorDetailChars) };
    const args = toJson(parsed.value);
    if (!isJsonObject(args)) return { problem: "The tool's input schema does not give an object." };
    return isDeepStrictEqual(args, parsed.value) ? { args } : { args, raw: input };
  } catch (error) {
    return { problem: clip(messageOf(error), LIMITS.errorDetailChars) };
  }
}

export async function checkCall(tools: Map<string, Tool>, read: ReadCall): Promise<ArgumentCheck> {
  const tool = read.kind === 'tool' && tools.get(read.tool.name);
  return tool ? checkArguments(tool, read.input) : null;
}

/** The tool's own copy of a call's arguments. */
export async function argumentsToRun(
  tool: Tool,
  { args, raw }: { args: JsonObject; raw?: JsonObject },
): Promise<unknown> {
  if (!raw) return structuredClone(args);
  const parsed = await tool.parse(structuredClone(raw));
  if (!parsed.ok) throw new Error(parsed.problem);
  return parsed.value;
}
