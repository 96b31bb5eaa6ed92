import { dereference, type OutputUnit, type Schema, Validator } from '@cfworker/json-schema';
import type { Parsed } from '../../core/types/tool.ts';
import { describeIssues, type JsonObject } from '../../values/json.ts';
import { messageOf } from '../../values/text.ts';

/** Errors at these keywords only say that a more exact error follows. */
const SUMMARY_KEYWORDS = new Set([
  '$ref',
  'allOf',
  'properties',
  'patternProperties',
  'additionalProperties',
  'unevaluatedProperties',
  'items',
  'prefixItems',
]);

/** Throws if the schema could not check every call. */
export function argumentParser(schema: JsonObject): (args: JsonObject) => Parsed<JsonObject> {
  // The validator annotates the schema that it is given.
  const own: Schema = structuredClone(schema);
  assertUsable(own);
  const validator = new Validator(own, undefined, false);
  return (args) => {
    try {
      const { valid, errors } = validator.validate(args);
      if (valid) return { ok: true, value: args };
      const exact = errors.filter(({ keyword }) => !SUMMARY_KEYWORDS.has(keyword));
      return { ok: false, problem: describeIssues(exact.map(issueOf)) };
    } catch (error) {
      return { ok: false, problem: `the server's schema cannot check these arguments: ${messageOf(error)}` };
    }
  };
}

/** Throws for a broken schema now. The validator would find the fault only when a call's arguments reached it. */
function assertUsable(schema: Schema): void {
  const subschemas = dereference(schema);
  for (const subschema of Object.values(subschemas)) {
    if (typeof subschema === 'boolean') continue;
    const { $ref, __absolute_ref__: target, pattern, patternProperties } = subschema;
    if (target !== undefined && !(target in subschemas)) throw new Error(`$ref "${$ref}" is not in the schema`);
    for (const source of [pattern ?? '', ...Object.keys(patternProperties ?? {})]) new RegExp(source, 'u');
  }
  new Validator(schema).validate({});
}

function issueOf({ instanceLocation, keyword, error }: OutputUnit) {
  const path = instanceLocation
    .split('/')
    .slice(1)
    .map((step) => decodeURI(step).replaceAll('~1', '/').replaceAll('~0', '~'))
    .map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  return { path, message: keyword === 'false' ? 'not allowed' : error.replace(/\.$/, '') };
}
