import { unescape as unescapeUri } from 'node:querystring';
import { isJsonObject, type Json, type JsonObject, nestsDeeperThan } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';

export type ObjectSchema = JsonObject & { type: 'object'; properties: JsonObject };

/** What providers refuse at the root of a tool's schema. */
const NOT_AT_ROOT = new Set(['anyOf', 'oneOf', 'allOf', '$ref', 'not', 'enum', 'const', 'if', 'then', 'else']);
const SCHEMA_MAPS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);
const SCHEMA_LISTS = new Set(['anyOf', 'oneOf', 'allOf', 'prefixItems']);
const SCHEMAS = new Set(['items', 'contains', 'additionalProperties', 'propertyNames', 'not', 'if', 'then', 'else']);

/** The properties that a schema mentions, each with its possible schemas, and those it always requires. */
interface Shape {
  properties: Map<string, Set<Json>>;
  required: string[];
}

const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
const entriesOf = (value: Json | undefined) => Object.entries(isJsonObject(value) ? value : {});

/** Follows a JSON pointer within `root`. Any other reference, and a broken one, gives undefined. */
export function resolve(root: JsonObject, reference: Json | undefined): Json | undefined {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  let node: Json | undefined = root;
  for (const step of reference.split('/').slice(1)) {
    const key = unescapeUri(step).replaceAll('~1', '/').replaceAll('~0', '~');
    node = typeof node === 'object' && node && Object.hasOwn(node, key) ? (node as JsonObject)[key] : undefined;
  }
  return node;
}

/** The schemas directly inside one that has been lowered. */
export function subschemasOf(schema: JsonObject): JsonObject[] {
  const children = Object.entries(schema).flatMap(([key, value]) => {
    if (SCHEMA_MAPS.has(key)) return entriesOf(value).map(([, each]) => each);
    if (SCHEMA_LISTS.has(key)) return listOf(value);
    return SCHEMAS.has(key) ? [value] : [];
  });
  return children.filter(isJsonObject);
}

function shapeOf(root: JsonObject): Shape {
  const shapes = new Map<JsonObject, Shape>();

  function visit(node: Json | undefined, depth: number): Shape {
    const shape: Shape = { properties: new Map(), required: [] };
    if (!isJsonObject(node) || depth > LIMITS.jsonDepth) return shape;
    const known = shapes.get(node);
    if (known) return known;
    shapes.set(node, shape);

    const visitAll = (nodes: (Json | undefined)[]) => nodes.map((each) => visit(each, depth + 1));
    const always = visitAll([resolve(root, node.$ref), ...listOf(node.allOf)]);
    const choices = [visitAll(listOf(node.anyOf)), visitAll(listOf(node.oneOf))];

    for (const [name, schema] of entriesOf(node.properties)) shape.properties.set(name, new Set([schema]));
    for (const [name, schemas] of [...always, ...choices.flat()].flatMap((each) => [...each.properties])) {
      shape.properties.set(name, new Set([...(shape.properties.get(name) ?? []), ...schemas]));
    }
    const inEveryBranch = (branches: Shape[]) =>
      branches[0]?.required.filter((name) => branches.every((branch) => branch.required.includes(name))) ?? [];
    const own = listOf(node.required).filter((name) => typeof name === 'string');
    shape.required = [...new Set([own, ...always.map((each) => each.required), ...choices.map(inEveryBranch)].flat())];
    return shape;
  }

  return visit(root, 0);
}

function oneSchema(schemas: Set<Json>): Json {
  const distinct = [...new Map([...schemas].map((schema) => [JSON.stringify(schema), schema])).values()];
  return distinct.length === 1 ? (distinct[0] as Json) : { anyOf: distinct };
}

/** Rewrites, at every depth, what providers refuse: older drafts' forms, broken references, arrays without `items`. */
function modernise(node: Json, root: JsonObject): JsonObject {
  const child = (each: Json) => modernise(each, root);
  if (node === false) return { not: {} };

  const entries = entriesOf(node).flatMap(([key, value]): [string, Json][] => {
    if (key === '$schema' || key === '$id' || key === 'additionalItems') return [];
    if (key === '$ref' && resolve(root, value) === undefined) return [];
    if (key === 'required' && !Array.isArray(value)) return [];
    if (key.startsWith('exclusiveM') && typeof value === 'boolean') return [];
    if (key === 'items' && Array.isArray(value)) return value.length > 0 ? [['prefixItems', value.map(child)]] : [];
    if (key === 'additionalProperties' && typeof value === 'boolean') return [[key, value]];
    if (SCHEMAS.has(key)) return [[key, child(value)]];
    if (SCHEMA_LISTS.has(key)) return listOf(value).length > 0 ? [[key, listOf(value).map(child)]] : [];
    if (!SCHEMA_MAPS.has(key)) return [[key, value]];
    return [[key, Object.fromEntries(entriesOf(value).map(([name, each]) => [name, child(each)]))]];
  });
  const schema = Object.fromEntries(entries);
  if ([schema.type].flat().includes('array')) schema.items ??= {};
  return schema;
}

/**
 * Turns any JSON Schema into an object schema that providers accept. It may allow more than the original, which the
 * harness validates against, so whatever it loses at the root is told to the model in its description.
 *
 * @param propertyName The top-level property names that the provider accepts.
 */
export function lowerSchema(original: JsonObject, propertyName = /^/): ObjectSchema {
  if (nestsDeeperThan(LIMITS.jsonDepth, original)) return { type: 'object', properties: {} };

  const shape = shapeOf(original);
  const all = [...shape.properties].map(([name, schemas]) => [name, oneSchema(schemas)] as const);
  const offered = all.filter(([name]) => propertyName.test(name));
  const refused = all.filter(([name]) => !propertyName.test(name));

  const lost = Object.entries(original).filter(([key]) => NOT_AT_ROOT.has(key) && key !== '$ref');
  const target = resolve(original, original.$ref);
  lost.push(...entriesOf(target).filter(([key]) => NOT_AT_ROOT.has(key)));
  if (refused.length > 0) lost.push(['properties', Object.fromEntries(refused)], ['required', shape.required]);

  const root: JsonObject = Object.fromEntries(Object.entries(original).filter(([key]) => !NOT_AT_ROOT.has(key)));
  const required = shape.required.filter((name) => shape.properties.has(name) && propertyName.test(name));
  Object.assign(root, { type: 'object', properties: Object.fromEntries(offered), required });
  if (required.length === 0) delete root.required;
  if (refused.length > 0) delete root.additionalProperties;
  if (lost.length > 0) {
    const note = `The arguments must also match this JSON Schema: ${JSON.stringify(Object.fromEntries(lost))}`;
    root.description = typeof root.description === 'string' ? `${root.description}\n${note}` : note;
  }
  return modernise(root, root) as ObjectSchema;
}

const REPETITIONS = new Set(['minLength', 'maxLength', 'minItems', 'maxItems']);
const MAX_REPETITIONS = 1000;

/**
 * llama.cpp turns a schema into a grammar with a rule for each repetition. One bound of 2,000 makes it drop the grammar
 * of every tool, and the model's calls are then unconstrained.
 */
export function withoutLargeBounds(schema: ObjectSchema): ObjectSchema {
  return JSON.parse(JSON.stringify(schema), (key, value) =>
    REPETITIONS.has(key) && typeof value === 'number' && value > MAX_REPETITIONS ? undefined : value,
  );
}
