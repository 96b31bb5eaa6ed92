import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { ArgumentCheck } from '../core/events/fields.ts';
import type { ReadCall } from '../core/rules/arguments.ts';
import type { Tool } from '../core/types/tool.ts';
import { canonical } from '../values/digest.ts';
import { isJsonObject, type Json, type JsonObject, toJson } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { clip, messageOf } from '../values/text.ts';

/** Runs the tool's own schema. The rules and the reviewer then see the values that the tool will get. */
export async function checkArguments(tool: Tool, input: JsonObject): Promise<NonNullable<ArgumentCheck>> {
  try {
    const parsed = await tool.parse(structuredClone(input));
    if (!parsed.ok) return { problem: clip(parsed.problem, LIMITS.errorDetailChars) };
    const args = toJson(parsed.value);
    if (!isJsonObject(args)) return { problem: "The tool's input schema does not give an object." };
    const opaque = tool.spec.tier !== 'read' && opaqueIn(parsed.value);
    if (opaque)
      return { problem: `This tool cannot be used: its schema gives a ${opaque}, which needs a toJSON to be recorded` };
    return isDeepStrictEqual(input, parsed.value) ? { args } : { args, raw: input };
  } catch (error) {
    return { problem: clip(messageOf(error), LIMITS.errorDetailChars) };
  }
}

export async function checkCall(tools: Map<string, Tool>, read: ReadCall): Promise<ArgumentCheck> {
  const tool = read.kind === 'tool' && tools.get(read.tool.name);
  return tool ? checkArguments(tool, read.input) : null;
}

const CLOCK_TICK_MS = 2;

/** The schema that this process has would give the tool other values than the record does. */
export class ArgumentsChanged extends Error {}

/** Parses a call's arguments with the tool's current schema. Throws unless that gives the recorded values. */
export async function argumentsToRun(
  tool: Tool,
  { args, raw = args }: { args: JsonObject; raw?: JsonObject },
): Promise<unknown> {
  const parse = async (input: JsonObject) => {
    const parsed = await tool.parse(structuredClone(input));
    if (!parsed.ok) throw new ArgumentsChanged(`The tool's schema now refuses its arguments: ${parsed.problem}`);
    return parsed.value;
  };
  const parseSteadily = async (input: JsonObject) => {
    const value = await parse(input);
    if (isSame(toJson(value), args)) return value;
    await sleep(CLOCK_TICK_MS);
    return withRecordedValues(value, await parse(input), args);
  };
  const first = await parseSteadily(raw);
  const got = toJson(first);
  if (isSame(got, args)) return first;
  // A default such as today's date may have changed, so the schema is given the recorded defaults.
  const second = await parseSteadily(withRecordedDefaults(raw, got, args) as JsonObject);
  if (isSame(toJson(second), args)) return second;
  throw new ArgumentsChanged(`The tool's schema would now give it other arguments: ${clip(JSON.stringify(got), 300)}`);
}

const isSame = (one: Json | undefined, other: Json | undefined) =>
  canonical([one ?? null]) === canonical([other ?? null]);

/** Adds to `given` what it lacks, wherever the schema `got` another value than was `recorded`. */
function withRecordedDefaults(
  given: Json | undefined,
  got: Json | undefined,
  recorded: Json | undefined,
): Json | undefined {
  if (isSame(got, recorded)) return given;
  if (Array.isArray(given) && Array.isArray(got) && Array.isArray(recorded))
    return given.map((item, at) => withRecordedDefaults(item, got[at], recorded[at]) ?? item);
  if (given === undefined) return recorded;
  if (!isJsonObject(given) || !isJsonObject(got) || !isJsonObject(recorded)) return given;
  const members = Object.keys(recorded).flatMap((name) => {
    const value = withRecordedDefaults(given[name], got[name], recorded[name]);
    return value === undefined ? [] : [[name, value]];
  });
  return { ...given, ...Object.fromEntries(members) };
}

/** Puts the recorded value wherever two runs of the schema disagree, as they do on a fresh id or the time. */
function withRecordedValues(one: unknown, other: unknown, recorded: Json | undefined): unknown {
  if (recorded === undefined || isSame(toJson(one), toJson(other))) return one;
  if (one instanceof Date) return new Date(String(recorded));
  if (typeof one !== 'object' || one === null) return recorded;
  for (const [key, value] of Object.entries(one))
    Reflect.set(one, key, withRecordedValues(value, Object(other)[key], Object(recorded)[key]));
  return one;
}

/** The class name of a value in `value` that holds more than its JSON shows, if there is one. */
function opaqueIn(value: unknown): string | undefined {
  if (typeof value === 'function') return 'function';
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return undefined;
  const isCollection = Array.isArray(value) || value instanceof Map || value instanceof Set;
  const members = isCollection ? [...value] : Object.values(value);
  const prototype = Object.getPrototypeOf(value) ?? Object.prototype;
  if (!isCollection && prototype !== Object.prototype) {
    const hasGetters = Object.values(Object.getOwnPropertyDescriptors(prototype)).some(({ get }) => get);
    if (members.length === 0 || hasGetters) return value.constructor.name;
  }
  return members.map(opaqueIn).find(Boolean);
}
