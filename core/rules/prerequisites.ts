// The look-ups that a call `requires`, where the harness can make them for the model.
import { isJsonObject, type JsonObject, stringsIn } from '../../values/json.ts';
import type { ManifestTool } from '../session/manifest.ts';
import { callSignature, type Session, toolOf, turnOf } from '../session/state.ts';
import type { Requirement } from '../types/tool.ts';
import { givesHearsay } from '../types/tool.ts';
import { isMet } from './sequence.ts';

export interface LookUp {
  tool: ManifestTool;
  /** The arguments as a model would write them, without the bound ones. */
  args: JsonObject;
}

/** Whether the harness may make this call for a model. Asking another agent or the client, or having prose written, is more than a look-up. */
export const mayLookUp = (tool: ManifestTool) =>
  tool.tier === 'read' &&
  tool.stage !== null &&
  !givesHearsay(tool) &&
  !tool.delegates &&
  !tool.generates &&
  isJsonObject(tool.inputSchema.properties);

/** The look-up as it appears in the transcript. */
export const partOf = ({ tool, args }: LookUp) => ({ name: tool.alias, arguments: JSON.stringify(args) });

/**
 * The reads that would meet the tool's unmet requirements, or what those need first. Empty unless the arguments of
 * every one follow from `same`, as the model must otherwise choose them.
 */
export function prerequisitesOf(session: Session, tool: ManifestTool, args: JsonObject): LookUp[] {
  const unmet = tool.requires.filter((requirement) => !isMet(session, tool, requirement, args));
  const found = unmet.map((requirement) => lookUpsFor(session, requirement, args));
  return found.every(({ length }) => length > 0) ? found.flat() : [];
}

function lookUpsFor(session: Session, { anyOf, same }: Requirement, args: JsonObject): LookUp[] {
  if (same.some(([own]) => args[own] === undefined)) return [];
  const given = Object.fromEntries(same.map(([own, theirs]) => [theirs, args[own] ?? null]));
  for (const name of anyOf) {
    const tool = toolOf(session, name);
    if (!tool || !mayLookUp(tool)) continue;
    if (!stringsIn(tool.inputSchema.required).every((each) => each in given || each in tool.bind)) continue;
    if (
      same.length === 0 &&
      Object.keys(tool.inputSchema.properties as JsonObject).some((each) => !(each in tool.bind))
    )
      continue;
    if (tool.requires.some((each) => !isMet(session, tool, each, given))) return prerequisitesOf(session, tool, given);
    return [{ tool, args: Object.fromEntries(Object.entries(given).filter(([each]) => !(each in tool.bind))) }];
  }
  return [];
}

/** Whether the same call is still open in this round, or last failed in this turn. */
export function earlierAttempt(
  session: Session,
  { name }: ManifestTool,
  args: JsonObject,
): 'open' | 'failed' | undefined {
  const signature = callSignature(name, args);
  const { round, tally } = turnOf(session);
  if (round.some((call) => call.status !== 'settled' && callSignature(call.tool, call.args) === signature))
    return 'open';
  return tally.repeats.get(signature)?.failed ? 'failed' : undefined;
}
