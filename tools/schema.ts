// Any kind of schema that a team has, as the JSON Schema that a model is shown and a check of what it writes.
import { createRequire } from 'node:module';
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { z } from 'zod';
import {
  describeIssues,
  isJsonObject,
  type Json,
  type JsonObject,
  jsonSchemaOf,
  type Parsed,
  toJson,
} from '../values/json.ts';
import { alternativesOf } from '../values/json-schema.ts';
import { messageOf } from '../values/text.ts';
import { argumentParser } from './mcp/schema.ts';

const SHAPING_KEYWORDS = ['type', 'properties', '$ref', 'anyOf', 'oneOf', 'allOf', 'enum', 'const'] as const;

/** Loose enough for a literal, for any library's type of one, and for a TypeBox schema. */
export type JsonSchema = (Record<string, unknown> | { [Keyword in (typeof SHAPING_KEYWORDS)[number]]?: unknown }) & {
  readonly '~standard'?: never;
};

type Validated<Output> = { success: true; value: Output } | { success: false; error: Error };

/** What the AI SDK's `jsonSchema()` and `zodSchema()` return. */
interface AiSdkSchema<Output> {
  readonly _type: Output;
  readonly jsonSchema: unknown;
  readonly validate?: (value: unknown) => Validated<Output> | PromiseLike<Validated<Output>>;
}

export type Schema<Output = unknown> =
  StandardSchemaV1<unknown, Output> | AiSdkSchema<unknown> | (() => AiSdkSchema<unknown>) | JsonSchema;

/** What a schema gives, or `Untyped` if its type does not say. */
export type OutputOf<Given, Untyped = Json> = Given extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<Given>
  : Given extends { _type: infer Output } | (() => { _type: infer Output }) | { static: infer Output }
    ? unknown extends Output
      ? Untyped
      : Output
    : Untyped;

export interface CompiledSchema {
  /** What a model must write. */
  jsonSchema: JsonObject;
  /** Applies the schema's defaults and transforms too. It rejects if one of those throws. */
  parse(value: Json): Promise<Parsed<unknown>>;
}

/** Throws an error that says what to change. `shown` takes the place of the JSON Schema that `schema` would give. */
export function compileSchema(schema: Schema, shown?: JsonSchema): CompiledSchema {
  const { describe, parse } = adapterFor(schema);
  const jsonSchema = withRootInPlace(shown ? plainSchema(shown) : describe());
  return { jsonSchema, parse: parse ?? jsonSchemaParser(jsonSchema) };
}

interface Adapter {
  describe(): JsonObject;
  /** Without it, values are checked against the JSON Schema. */
  parse?: CompiledSchema['parse'];
}

const has = (value: unknown, key: PropertyKey) => key in Object(value);
const isZod4 = (schema: unknown): schema is z.ZodType => has(schema, '_zod');
const isStandard = (schema: unknown): schema is StandardSchemaV1 => has(schema, '~standard');
const isAiSdk = (schema: unknown): schema is AiSdkSchema<unknown> =>
  has(schema, 'jsonSchema') && has(schema, 'validate');

function adapterFor(schema: Schema): Adapter {
  if (isZod4(schema)) return zodAdapter(schema);
  if (isStandard(schema)) return standardAdapter(schema);
  // The AI SDK's `lazySchema()` is a function.
  const made = typeof schema === 'function' ? schema() : schema;
  if (isAiSdk(made)) return aiSdkAdapter(made);
  const plain = plainSchema(made);
  return { describe: () => plain, parse: jsonSchemaParser(plain) };
}

function zodAdapter(schema: z.ZodType): Adapter {
  return {
    describe() {
      try {
        return jsonSchemaOf(schema);
      } catch (error) {
        throw new Error(`a model can only write JSON. ${messageOf(error)}`);
      }
    },
    async parse(value) {
      const parsed = await schema.safeParseAsync(value);
      return parsed.success ? { ok: true, value: parsed.data } : refusal(parsed.error.issues);
    },
  };
}

function standardAdapter(schema: StandardSchemaV1): Adapter {
  return {
    describe: () => toJson(jsonSchemaOfStandard(schema)) as JsonObject,
    async parse(value) {
      const result = await schema['~standard'].validate(value);
      return result.issues ? refusal(result.issues) : { ok: true, value: result.value };
    },
  };
}

const GIVE_JSON_SCHEMA = 'give `jsonSchema` beside it, to say what the model must write';

function jsonSchemaOfStandard(schema: StandardSchemaV1): unknown {
  const { vendor, jsonSchema: converter }: StandardSchemaV1.Props & Partial<StandardJSONSchemaV1.Props> =
    schema['~standard'];
  if (!converter && vendor === 'zod') return jsonSchemaOfZod3(schema);
  if (!converter) {
    const wrap = vendor === 'valibot' ? 'wrap it in toStandardJsonSchema() from @valibot/to-json-schema, or ' : '';
    throw new Error(`this ${vendor} schema gives no JSON Schema: ${wrap}${GIVE_JSON_SCHEMA}`);
  }
  let problem: unknown;
  // A library throws for a draft that it does not know.
  for (const target of ['draft-2020-12', 'draft-07']) {
    try {
      return converter.input({ target });
    } catch (error) {
      problem ??= error;
    }
  }
  throw new Error(`${vendor} cannot write this as JSON Schema: ${GIVE_JSON_SCHEMA}. ${messageOf(problem)}`);
}

/** The converter loads all of zod 3, so it is loaded only for such a schema. */
function jsonSchemaOfZod3(schema: unknown): unknown {
  const { zodToJsonSchema }: typeof import('zod-to-json-schema') = createRequire(import.meta.url)('zod-to-json-schema');
  return zodToJsonSchema(schema as never, { pipeStrategy: 'input' });
}

function aiSdkAdapter(schema: AiSdkSchema<unknown>): Adapter {
  const { validate } = schema;
  return {
    describe() {
      if (has(schema.jsonSchema, 'then'))
        throw new Error('its JSON Schema is a promise: await that, and give it as `jsonSchema`');
      return toJson(schema.jsonSchema) as JsonObject;
    },
    parse:
      validate &&
      (async (value) => {
        const result = await validate(value);
        if (result.success) return { ok: true, value: result.value };
        const issues = Reflect.get(Object(result.error), 'issues');
        return Array.isArray(issues) ? refusal(issues) : { ok: false, problem: messageOf(result.error) };
      }),
  };
}

function plainSchema(given: unknown): JsonObject {
  if (isJsonObject(given) && Object.values(given).some(isStandard))
    throw new Error('expected one schema, and got an object of them: wrap it, as in z.object({ … })');
  if (!isJsonObject(given) || !SHAPING_KEYWORDS.some((keyword) => keyword in given))
    throw new Error("expected a zod schema, a Standard Schema, or a JSON Schema such as { type: 'object', … }");
  return toJson(given) as JsonObject;
}

function jsonSchemaParser(schema: JsonObject): CompiledSchema['parse'] {
  const check = argumentParser(schema);
  return async (value) => check(value as JsonObject);
}

/** Options such as `bind` look for arguments among the root's `properties`, so a root that only refers is filled in. */
function withRootInPlace({ $schema: _, ...schema }: JsonObject): JsonObject {
  const { $ref, ...beside } = schema;
  if (typeof $ref !== 'string' || 'properties' in schema) return schema;
  const [, target] = alternativesOf({ $ref }, schema);
  return target ? { ...target, ...beside } : schema;
}

function refusal(issues: readonly StandardSchemaV1.Issue[]): Parsed<never> {
  const withPlainPaths = Array.from(issues, (issue) => ({
    ...issue,
    message: issue.message,
    path: Array.from(issue.path ?? [], (step) => (typeof step === 'object' ? step.key : step)),
  }));
  return { ok: false, problem: describeIssues(withPlainPaths) };
}

/** For an option that takes any kind of schema. */
export const anySchema = z.custom<Schema>().transform((schema, context) => {
  try {
    return compileSchema(schema);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});
