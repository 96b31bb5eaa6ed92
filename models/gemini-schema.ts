import { isJsonObject, type JsonObject } from '../values/json.ts';
import { type ObjectSchema, resolve, subschemasOf } from './tool-schema.ts';

function reachable(start: JsonObject, next: (schema: JsonObject) => JsonObject[]): Set<JsonObject> {
  const found = new Set([start]);
  for (const schema of found) for (const each of next(schema)) found.add(each);
  return found;
}

/**
 * Gemini refuses a whole request if one tool's schema requires a property that it does not declare, or has a loop of
 * references that a value cannot leave. Each loop is cut at one reference, which becomes a description.
 */
export function forGemini(lowered: ObjectSchema): ObjectSchema {
  const root = structuredClone(lowered);
  const targetsOf = (schema: JsonObject) => [resolve(root, schema.$ref)].filter(isJsonObject);
  const withTargets = (schema: JsonObject) => [...subschemasOf(schema), ...targetsOf(schema)];

  for (const schema of reachable(root, subschemasOf)) {
    const { required, properties, description } = schema;
    if (Array.isArray(required)) {
      schema.required = required.filter((name) => isJsonObject(properties) && Object.hasOwn(properties, String(name)));
    }
    if (targetsOf(schema).some((target) => reachable(target, withTargets).has(schema))) {
      schema.description = [description, `Has the schema at ${schema.$ref}`].filter(Boolean).join('\n');
      delete schema.$ref;
    }
  }
  return root;
}
