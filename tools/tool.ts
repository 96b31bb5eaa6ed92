import { z } from 'zod';
import type { Tool, ToolContext } from '../core/types/tool.ts';
import { describeIssues, type JsonObject } from '../values/json.ts';
import { isLong } from '../values/numbers.ts';
import { messageOf } from '../values/text.ts';
import { describeTool, invalidTool, parseToolOptions, type ToolOptions } from './options.ts';
import { type CompiledSchema, compileSchema, type JsonSchema, type OutputOf, type Schema } from './schema.ts';

export type ToolDefinition<Input extends Schema<object>, Result = unknown> = ToolOptions<
  OutputOf<Input, JsonObject>,
  NoInfer<Result>
> & {
  name: string;
  description: string;
  /** A zod schema, any other Standard Schema, or a JSON Schema. */
  input: Input;
  /** What the model is shown, if `input` cannot give a JSON Schema. `input` still checks each call. */
  jsonSchema?: JsonSchema;
  run(args: OutputOf<Input, JsonObject>, context: ToolContext): Result | Promise<Result>;
};

const essentials = z.object({
  name: z.string().regex(/^[\w.:/-]{1,128}$/, 'expected up to 128 letters, digits and _ . : / -'),
  description: z.string().min(1),
  run: z.custom((value) => typeof value === 'function', 'expected a function'),
});

/** Declares a tool that runs in the worker's process. A wrong option throws here, naming the tool and the option. */
export function tool<Input extends Schema<object>, Result>(definition: ToolDefinition<Input, Result>): Tool {
  const { name, description, input, jsonSchema, run, ...options } = definition;
  const checked = essentials.safeParse(definition);
  if (!checked.success) throw invalidTool(name, describeIssues(checked.error.issues));
  const { jsonSchema: inputSchema, parse } = compileInput(name, input, jsonSchema);
  return {
    ...describeTool({ name, description, inputSchema }, parseToolOptions(name, options), 'local'),
    async parse(args) {
      const parsed = await parse(args);
      if (!parsed.ok) return parsed;
      const rounded = roundedBySchema(args, parsed.value);
      return rounded
        ? { ok: false, problem: `This tool would round ${rounded}. Say that it cannot take this number` }
        : parsed;
    },
    run,
  };
}

/** Rewrites in JSON's syntax what only `Number` accepts: a plus, leading zeros, a bare point and other bases. */
function asJsonNumber(literal: string): string {
  if (/^0[box]/i.test(literal)) return Number.isNaN(Number(literal)) ? literal : BigInt(literal).toString();
  return literal
    .replace(/^\+?(-?)0*(?=\d)/, '$1')
    .replace(/^\+?(-?)\./, (_, sign) => `${sign}0.`)
    .replace(/\.(?!\d)/, '');
}

/** A long number that came as a string, and that the schema made a number of, as `z.coerce.number()` does. */
function roundedBySchema(given: unknown, parsed: unknown): string | undefined {
  if (typeof given === 'string') {
    const literal = given.trim();
    return parsed === Number(literal) && isLong(asJsonNumber(literal)) ? literal : undefined;
  }
  if (typeof given !== 'object' || typeof parsed !== 'object' || !given || !parsed) return undefined;
  return Object.entries(given)
    .map(([key, child]) => roundedBySchema(child, Reflect.get(parsed, key)))
    .find(Boolean);
}

function compileInput(name: string, input: Schema, shown: JsonSchema | undefined): CompiledSchema {
  let compiled: CompiledSchema;
  try {
    compiled = compileSchema(input, shown);
  } catch (error) {
    throw invalidTool(name, `input: ${messageOf(error)}`);
  }
  if ((compiled.jsonSchema.type ?? 'object') !== 'object') throw invalidTool(name, 'input: expected an object schema');
  return compiled;
}
