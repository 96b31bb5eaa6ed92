import { z } from 'zod';
import { plainMessage } from './issues.ts';
import { LIMITS } from './limits.ts';
import { longNumberProblem, markedNumber, quoteLongNumbers, unmarkLongNumbers } from './numbers.ts';
import { cleanText } from './text.ts';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

// Values come from JSON.parse, so these schemas need not walk them.
export const json = z.unknown() as z.ZodType<Json, Json>;
export const jsonObject = z.record(z.string(), json);

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Stops at the limit, so it is safe on input of any depth. */
export function nestsDeeperThan(limit: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return limit === 0 || Object.values(value).some((child) => nestsDeeperThan(limit - 1, child));
}

/** A copy with `cleanText` applied to every key and string. */
export function cleanJson<T>(value: T): T {
  if (typeof value === 'string') return cleanText(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(cleanJson) as T;
  const copy = {} as Record<string, unknown>;
  for (const key of Object.keys(value)) {
    const child = cleanJson((value as typeof copy)[key]);
    if (key !== '__proto__') copy[cleanText(key)] = child;
    else Object.defineProperty(copy, key, { value: child, enumerable: true, writable: true, configurable: true });
  }
  return copy as T;
}

interface Issue {
  path: readonly PropertyKey[];
  message: string;
  /** Of a record's key. They say what is wrong with it, which `message` does not. */
  issues?: readonly Issue[];
}

/** One line that names each bad field, for a person or a model to act on. */
export function describeIssues(issues: readonly Issue[]): string {
  return issues
    .slice(0, 10)
    .map((issue) => ({ path: issue.path, message: plainMessage(issue.issues?.[0] ?? issue) }))
    .map(({ path, message }) => (path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message))
    .join('; ');
}

export type Parsed<T> = { ok: true; value: T } | { ok: false; problem: string };

/** Parses what a model wrote. It never repairs, and never rounds: a long number is refused, unless it has been quoted or marked. */
export function parseJson(text: string): Parsed<Json> {
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch {
    return { ok: false, problem: 'not valid JSON' };
  }
  if (nestsDeeperThan(LIMITS.jsonDepth, value)) {
    return { ok: false, problem: `nested more than ${LIMITS.jsonDepth} levels deep` };
  }
  const problem = longNumberProblem(text);
  return problem ? { ok: false, problem } : { ok: true, value: cleanJson(value) };
}

/** Providers send no text at all for a call that has no arguments. */
export function parseJsonObject(text: string): Parsed<JsonObject> {
  const parsed = parseJson(text.trim() || '{}');
  if (!parsed.ok) return parsed;
  return isJsonObject(parsed.value) ? { ok: true, value: parsed.value } : { ok: false, problem: 'not a JSON object' };
}

/** An iterator or a stream, whose items exist only once it is run. */
export const isLazy = (value: object): value is AsyncIterable<unknown> | Iterable<unknown> =>
  Symbol.asyncIterator in value || (Symbol.iterator in value && 'next' in value);

const hasHiddenContent = (value: object) =>
  value instanceof Error || value instanceof Promise || value instanceof Response || isLazy(value);

/** JSON text for what users' code returns. Values that `JSON.stringify` would refuse or empty keep their content. */
function stringifyValue(value: unknown): string | undefined {
  return JSON.stringify(value, (_, child: unknown) => {
    if (typeof child === 'bigint') return child.toString();
    if (typeof child === 'object' && child !== null && hasHiddenContent(child))
      throw new TypeError(
        `it holds ${child instanceof Error ? `the error "${child.message}"` : 'something unread, such as a promise or a stream'}`,
      );
    if (child instanceof Map) {
      return [...child.keys()].some((key) => typeof key === 'object') ? [...child] : Object.fromEntries(child);
    }
    return child instanceof Set ? [...child] : child;
  });
}

export function toJson(value: unknown): Json {
  return JSON.parse(stringifyValue(value) ?? 'null', (_, child) => markedNumber(child) ?? child);
}

/** A tool's result as the model reads it. It is never blank, because providers refuse that. */
export function resultText(value: unknown): string {
  const text = typeof value === 'string' ? value : unmarkLongNumbers(stringifyValue(value) ?? '');
  return text.trim() ? text : '(empty)';
}

/** Every value at any depth, as text. */
export function stringsIn(value: Json | undefined): string[] {
  if (value === undefined || value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [String(value)];
}

/** A result's text as the value that it spells, or as itself if it is not JSON. A long number is a string of its digits. */
export function resultValue(text: string): Json {
  const parsed = parseJson(quoteLongNumbers(text));
  return parsed.ok ? parsed.value : text;
}

/** Values that JSON lacks, as the strings that a schema can make them from. */
const AS_STRING: Partial<Record<string, z.core.JSONSchema.BaseSchema>> = {
  date: { type: 'string', format: 'date-time' },
  bigint: { type: 'string', pattern: '^-?[0-9]+$' },
};

/** What a model must write to satisfy `schema`. Throws if JSON cannot express that. */
export function jsonSchemaOf(schema: z.ZodType): JsonObject {
  const unconverted = new Map<z.core.$ZodType, string>();
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable({ zodSchema, message }) {
      const { def } = zodSchema._zod;
      // A default that JSON lacks is only not shown.
      if (def.type === 'default' || def.type === 'prefault') return 'any';
      if (!('coerce' in def && def.coerce)) unconverted.set(zodSchema, `${message}. Use z.coerce.${def.type}()`);
      return AS_STRING[def.type];
    },
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      // `z.preprocess` converts for the schema inside it.
      if (def.type === 'pipe') unconverted.delete(def.out);
      // An older copy of zod keeps its descriptions in a registry of its own.
      if ('description' in zodSchema && zodSchema.description) jsonSchema.description ??= String(zodSchema.description);
      // Zod gives every integer these bounds, which cost tokens in each call and tell a model nothing.
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  }) as JsonObject;
  const [problem] = unconverted.values();
  if (problem) throw new Error(problem);
  return rest;
}

/** The JSON that a model's reply holds. Models put it in a code block, or follow it with labels as if it were a sentence. */
export function jsonIn(text: string): Parsed<Json> {
  const whole = parseJson(text);
  if (whole.ok) return whole;
  return parseJson(
    /```(?:json)?([\s\S]*)```/.exec(text)?.[1] ?? text.replace(/(?<=[}\]])(?:\s{0,2}\[e\d+\]){1,50}$/, ''),
  );
}
