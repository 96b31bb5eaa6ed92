import { z } from 'zod';
import {
  describeIssues,
  isJsonObject,
  type Json,
  type JsonObject,
  jsonObject,
  parseJsonObject,
} from '../../values/json.ts';
import { sampleOf, withoutUnwantedNulls } from '../../values/json-schema.ts';
import { NOT_EXACT } from '../../values/numbers.ts';
import { takesFlatProposal } from '../prompt/offer.ts';
import { relayedArguments } from '../prompt/undeclared.ts';
import { callableIn, type ManifestTool } from '../session/manifest.ts';
import { type BuiltInTool, builtInNamed } from '../session/rulebook.ts';
import { manifestOf, type Session } from '../session/state.ts';
import type { CutShort, RefusalCode } from '../types/codes.ts';
import type { StopReason } from '../types/model.ts';
import { isPrivileged } from '../types/tool.ts';
import type { CallPart } from '../types/transcript.ts';

export interface Refusal {
  kind: 'refusal';
  code: RefusalCode;
  detail: string;
  predecessor?: string;
  mended?: true;
  cutShort?: CutShort;
}

export interface Justification {
  rationale: string;
  /** Undefined if the model cited none. The harness then works the evidence out. */
  evidence: string[] | undefined;
}

export type ReadCall =
  | Refusal
  | { kind: 'built-in'; builtIn: BuiltInTool; input: JsonObject }
  | { kind: 'tool'; tool: ManifestTool; input: JsonObject; justification: Justification | null };

export function refusal(code: RefusalCode, detail: string): Refusal {
  return { kind: 'refusal', code, detail };
}

type Reader = Pick<Session, 'rulebook' | 'manifest' | 'identity'>;

const proposalInput = z.object({
  args: jsonObject,
  rationale: z.string().trim().nullish(),
  evidence: z.array(z.string().transform((label) => label.replace(/[[\]\s]/g, ''))).nullish(),
});

const MAX_NAMES = 30;
const IF_NO_STRING = 'If the tool takes no string there, say that it cannot take this number. Never shorten an id.';

/** The last sentence of a refusal: an example of a valid call, which keeps what it can of `given`. A program calls any tool directly. */
export function howToCall(session: Reader, name: string, given: JsonObject = {}, isDirect = false): string {
  const manifest = manifestOf(session);
  const { inputSchema = {} } = callableIn(manifest).find((tool) => tool.name === name) ?? {};
  const { properties } = inputSchema;
  const isWrapped = isJsonObject(properties) && 'args' in properties && name.startsWith('propose_');
  const sample = sampleOf(inputSchema, isWrapped ? { args: given } : given);
  if (manifest.relay && !isDirect && !manifest.offered.some((tool) => tool.name === name))
    return `Call ${manifest.relay.name} with ${relayedArguments(name, sample)}.`;
  return `Call ${name} with ${sample}.`;
}

/** Works out which tool a model asked for and with what input, up to the point where the tool's own schema is needed. */
export function readCall(
  session: Reader,
  part: Pick<CallPart, 'name' | 'arguments'>,
  index = 0,
  stop: StopReason = 'complete',
): ReadCall {
  // Arguments that were cut off can still be valid JSON, so no call of such a reply is trusted.
  if (stop === 'length')
    return refusal('reply_cut_off', 'Your reply hit the token limit. Make the call again, shorter.');
  if (stop === 'refusal') return refusal('reply_cut_off', 'The provider broke your reply off, so nothing was run.');
  const { tools, budgets } = manifestOf(session);
  if (index >= budgets.callsPerReply) {
    return refusal('too_many_calls', `One reply may make at most ${budgets.callsPerReply} calls.`);
  }
  const parsed = parseJsonObject(part.arguments);
  const tool = tools.find(({ alias }) => alias === part.name);
  const builtIn =
    !tool &&
    callableIn(manifestOf(session)).some(({ name }) => name === part.name) &&
    builtInNamed(session.rulebook, part.name);
  if (!parsed.ok) {
    if (parsed.problem.startsWith(NOT_EXACT))
      return refusal('invalid_arguments', `The arguments are ${parsed.problem}. ${IF_NO_STRING}`);
    const how = tool || builtIn ? ` ${howToCall(session, part.name)}` : '';
    return refusal('invalid_arguments', `The arguments are ${parsed.problem}.${how}`);
  }
  if (builtIn)
    return { kind: 'built-in', builtIn, input: withoutUnwantedNulls(parsed.value, builtIn.offered.inputSchema) };
  if (!tool) return misnamed(session, part.name, parsed.value);
  if (!isPrivileged(tool.tier)) return bind(session, tool, parsed.value, null);

  const { rationale: why, evidence: cited, ...flat } = parsed.value;
  const isFlat = takesFlatProposal(tool.inputSchema) && !isJsonObject(flat.args);
  const proposed = proposalInput.safeParse(isFlat ? { args: flat, rationale: why, evidence: cited } : parsed.value);
  if (!proposed.success) {
    return refusal(
      'invalid_arguments',
      `${describeIssues(proposed.error.issues)}. ${howToCall(session, tool.alias, flat)}`,
    );
  }
  const { args, rationale, evidence } = proposed.data;
  return bind(session, tool, args, {
    rationale: rationale ?? '',
    evidence: evidence ? [...new Set(evidence)] : undefined,
  });
}

function misnamed(session: Reader, name: string, given: JsonObject): Refusal {
  const { tools, offered, relay } = manifestOf(session);
  if (name === relay?.name) return refusal('invalid_arguments', `It names no tool. ${howToCall(session, name)}`);
  const meant = tools.find((tool) => tool.name === name || `propose_${tool.name}` === name);
  if (!meant) {
    const names =
      offered.length > 0 && offered.length <= MAX_NAMES
        ? ` There are: ${offered.map((tool) => tool.name).join(', ')}.`
        : '';
    return refusal('unknown_tool', `There is no tool of that name.${relay ? ` Search with ${relay.search}.` : names}`);
  }
  const how = howToCall(session, meant.alias, given);
  if (!isPrivileged(meant.tier)) return refusal('unknown_tool', how);
  const detail = `${meant.name} runs only after ${meant.alias} has been approved. ${how}`;
  return { ...refusal('sequence_violation', detail), predecessor: meant.alias };
}

/** A bound argument overrides whatever the model wrote. */
function bind(session: Reader, tool: ManifestTool, args: JsonObject, justification: Justification | null): ReadCall {
  const input = { ...withoutUnwantedNulls(args, tool.inputSchema) };
  for (const [name, path] of Object.entries(tool.bind)) {
    const value = boundValue(session.identity, path);
    if (value === null) return refusal('missing_binding', `This tool needs ${path}, which this session does not have.`);
    input[name] = value;
  }
  return { kind: 'tool', tool, input, justification };
}

export function boundValue({ subject, metadata, actor }: Session['identity'], path: string): Json {
  return path.split('.').reduce(member, { subject, metadata, actor });
}

function member(parent: Json, key: string): Json {
  return isJsonObject(parent) && Object.hasOwn(parent, key) ? (parent[key] ?? null) : null;
}
