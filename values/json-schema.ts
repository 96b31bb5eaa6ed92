// What a tool's JSON Schema says of the values that a model wrote.
import { isJsonObject, type Json, type JsonObject, stringsIn } from './json.ts';

/** The schemas that a value at one place may have to fit, with references and alternatives followed. */
export function alternativesOf(schema: Json | undefined, root: JsonObject, depth = 0): JsonObject[] {
  if (!isJsonObject(schema) || depth > 8) return [];
  const { $ref, anyOf, oneOf, allOf } = schema;
  const path = typeof $ref === 'string' ? $ref.split('/').slice(1) : undefined;
  const target = path?.reduce<Json | undefined>((node, key) => (isJsonObject(node) ? node[key] : undefined), root);
  return [schema, ...[target, anyOf, oneOf, allOf].flat().flatMap((each) => alternativesOf(each, root, depth + 1))];
}

export const ofItem = (schemas: JsonObject[], index: number) =>
  schemas.map(({ prefixItems, items }) => (Array.isArray(prefixItems) && prefixItems[index]) || items);

export const ofMember = (schemas: JsonObject[], key: string) =>
  schemas.map(({ properties, additionalProperties: rest }) => (isJsonObject(properties) && properties[key]) || rest);

function takesNull(schemas: JsonObject[]): boolean {
  const valuesOf = (schema: JsonObject) => ('const' in schema ? [schema.const] : schema.enum);
  const limited = schemas.filter((schema) => schema.type !== undefined || valuesOf(schema) !== undefined);
  const allows = (schema: JsonObject) =>
    schema.nullable === true || stringsIn(schema.type).includes('null') || [valuesOf(schema)].flat().includes(null);
  return limited.length === 0 || limited.some(allows);
}

/** Models write `null` for an argument that they mean to leave out. Where the schema takes it, it stays. */
export function withoutUnwantedNulls(args: JsonObject, root: JsonObject): JsonObject {
  const resolved = (given: (Json | undefined)[]) => given.flatMap((schema) => alternativesOf(schema, root));
  function clean(value: Json, schemas: JsonObject[]): Json {
    if (Array.isArray(value)) return value.map((item, index) => clean(item, resolved(ofItem(schemas, index))));
    if (!isJsonObject(value)) return value;
    const members = Object.entries(value).flatMap(([key, child]) => {
      const own = resolved(ofMember(schemas, key));
      return child === null && !takesNull(own) ? [] : [[key, clean(child, own)]];
    });
    return Object.fromEntries(members);
  }
  return JSON.stringify(args).includes('null') ? (clean(args, resolved([root])) as JsonObject) : args;
}

const MAX_CHOICES = 12;

/**
 * Arguments of the right shape, as text for a model to complete. It keeps each given value of the right type, and has
 * a blank such as `<integer>` for any other that is required or was given.
 */
export function sampleOf(root: JsonObject, given: Json | undefined): string {
  function sample(schema: Json | undefined, value: Json | undefined, depth: number): string {
    const schemas = alternativesOf(schema, root);
    const shape = schemas.find(({ properties }) => isJsonObject(properties));
    if (shape && depth < 4) {
      const members = isJsonObject(value) ? value : {};
      const wanted = Object.entries(shape.properties as JsonObject).filter(
        ([key]) => stringsIn(shape.required).includes(key) || (members[key] ?? null) !== null,
      );
      return `{${wanted.map(([key, each]) => `${JSON.stringify(key)}: ${sample(each, members[key], depth + 1)}`).join(', ')}}`;
    }
    const list = schemas.find(({ items }) => items);
    if (list && depth < 4) {
      const items = Array.isArray(value) && value.length > 0 ? value.slice(0, MAX_CHOICES) : [value];
      return `[${items.map((item) => sample(list.items, item, depth + 1)).join(', ')}]`;
    }
    const choices = schemas.flatMap((each) =>
      Array.isArray(each.enum) ? each.enum : 'const' in each ? [each.const] : [],
    );
    const types = schemas.flatMap(({ type }) => stringsIn(type));
    const fits =
      choices.length > 0
        ? choices.some((choice) => choice === value)
        : types.includes(typeof value) || (types.includes('integer') && Number.isInteger(value));
    if (fits && JSON.stringify(value).length <= 200) return JSON.stringify(value);
    const options = choices.length > 0 ? choices.slice(0, MAX_CHOICES).map((each) => JSON.stringify(each)) : types;
    return `<${options.join(' or ') || 'value'}>`;
  }
  return sample(root, given, 0);
}
