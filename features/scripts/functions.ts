// An agent's tools as the functions of its scripts.
import { takesFlatProposal } from '../../core/prompt/offer.ts';
import type { Manifest, ManifestTool } from '../../core/session/manifest.ts';
import { isPrivileged } from '../../core/types/tool.ts';
import { isJsonObject, type Json, parseJson, stringsIn } from '../../values/json.ts';
import { cleanText } from '../../values/text.ts';
import type { Progress } from './isolate/protocol.ts';

export type Functions = Map<string, ManifestTool>;

/** Whether a script can wait for the tool. Where a conversation goes on during a review, nothing may wait for one. */
function isCallable({ step, inClient, handsTo, tier }: ManifestTool, { audience }: Manifest): boolean {
  return !step && !inClient && !handsTo && !(isPrivileged(tier) && audience.approval === 'background');
}

const known = new WeakMap<Manifest, Functions>();

/** Each tool by the name that the model is shown, by its own, and by either as an identifier. */
export function functionsOf(manifest: Manifest): Functions {
  const cached = known.get(manifest);
  if (cached) return cached;
  const tools = manifest.tools.filter((tool) => isCallable(tool, manifest));
  const named = (['name', 'alias'] as const).flatMap((field) => tools.map((tool) => [tool[field], tool] as const));
  const spelt = named.map(([name, tool]) => [name.replace(/\W/g, '_'), tool] as const);
  const toolBySpelling = new Map(spelt);
  const ambiguous = new Set(spelt.flatMap(([name, tool]) => (toolBySpelling.get(name) === tool ? [] : name)));
  const functions = new Map([...spelt.filter(([name]) => !ambiguous.has(name)), ...named]);
  known.set(manifest, functions);
  return functions;
}

/** A tool that needs one argument may be given it bare, as in `get_order('A-1')`. */
function inputOf({ inputSchema, bind }: ManifestTool, given: Json[]): Json {
  const [first = null, ...others] = given;
  // `rows.map(tool)` passes an index and the array too.
  const isMapped = others.length === 2 && Array.isArray(others[1]);
  if (others.length > 0 && !isMapped) return given;
  if (first === null || isJsonObject(first)) return first ?? {};
  const [only, another] = stringsIn(inputSchema.required).filter((name) => !(name in bind));
  return only !== undefined && another === undefined ? { [only]: first } : first;
}

/** The call as a model would have made it, and as the log will have it. */
export function callFor(functions: Functions, { name, given }: Progress['calls'][number]) {
  const tool = functions.get(name);
  const parsed = parseJson(given);
  if (!tool) return { name: '', arguments: '{}' };
  if (!parsed.ok || !Array.isArray(parsed.value)) return { name: tool.alias, arguments: cleanText(given.slice(1, -1)) };
  const input = inputOf(tool, parsed.value);
  const isWrapped = name === tool.alias && isJsonObject(input) && isJsonObject(input.args);
  const needsWrapping = isPrivileged(tool.tier) && !takesFlatProposal(tool.inputSchema) && !isWrapped;
  return { name: tool.alias, arguments: cleanText(JSON.stringify(needsWrapping ? { args: input } : input)) };
}
