// A configured tool as a model is shown it.
import { isJsonObject, type JsonObject, stringsIn } from '../../values/json.ts';
import type { Manifest, ManifestTool } from '../session/manifest.ts';
import type { OfferedTool } from '../types/model.ts';
import type { AudiencePolicy } from '../types/policy.ts';
import type { Requirement } from '../types/tool.ts';
import { isPrivileged } from '../types/tool.ts';

export function offer(tool: ManifestTool, all: ManifestTool[], audience: AudiencePolicy): OfferedTool {
  const needs = tool.requires.map((requirement) => `First call ${describeRequirement(requirement, all)}.`);
  const files = Object.entries(tool.modality ?? {}).map(
    ([name, kinds]) => `${name} takes a file (${kinds.join(' or ')}): pass its reference, as in attachment:1.`,
  );
  const args = withoutProperties(tool.inputSchema, Object.keys(tool.bind));
  return {
    name: tool.alias,
    description: [tool.description, ...needs, ...files].join('\n'),
    inputSchema: isPrivileged(tool.tier) ? proposalSchema(args, audience) : args,
  };
}

function withoutProperties(schema: JsonObject, hidden: string[]): JsonObject {
  const { properties, required } = schema;
  if (hidden.length === 0 || !isJsonObject(properties)) return schema;
  return {
    ...schema,
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => !hidden.includes(name))),
    required: stringsIn(required).filter((name) => !hidden.includes(name)),
  };
}

/** Whether a proposal's own members can stand beside the tool's arguments. If not, those go under `args`. */
export function takesFlatProposal({ properties, additionalProperties: rest, ...others }: JsonObject): boolean {
  const isCombined = ['anyOf', 'oneOf', 'allOf', '$ref', 'patternProperties'].some((key) => key in others);
  return (
    isJsonObject(properties) &&
    !isCombined &&
    !isJsonObject(rest) &&
    !['args', 'rationale', 'evidence'].some((name) => name in properties)
  );
}

function proposalSchema({ $schema: _, ...args }: JsonObject, { evidence }: AudiencePolicy): JsonObject {
  const own = {
    rationale: { type: 'string', description: 'Optional' },
    ...(evidence === 'strict' && {
      evidence: { type: 'array', items: { type: 'string' }, description: 'The labels of the results that support it' },
    }),
  };
  if (takesFlatProposal(args)) return { ...args, properties: { ...(args.properties as JsonObject), ...own } };
  // The tool's schema is no longer the root, so its local references move with it.
  const moved = JSON.stringify(args).replaceAll('"$ref":"#', () => '"$ref":"#/properties/args');
  return { type: 'object', properties: { args: JSON.parse(moved), ...own }, required: ['args'] };
}

export function describeRequirement({ anyOf, same }: Requirement, tools: Manifest['tools']): string {
  const names = anyOf.map((name) => tools.find((tool) => tool.name === name)?.alias ?? name).join(' or ');
  const matching = same.length > 0 ? ` with the same ${same.map(([own]) => own).join(', ')}` : '';
  return names + matching;
}
