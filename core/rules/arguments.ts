import { z } from 'zod';
import type { RefusalCode } from '../codes.ts';
import { describeIssues, isJsonObject, type Json, type JsonObject, jsonObject, parseJsonObject } from '../json.ts';
import type { ManifestTool } from '../manifest.ts';
import type { StopReason } from '../model.ts';
import { manifestOf, type Session } from '../state.ts';
import { isPrivileged } from '../tool.ts';
import type { CallPart } from '../transcript.ts';
import { type BuiltInTool, builtInNamed } from './built-ins.ts';

export interface Refusal {
  kind: 'refusal';
  code: RefusalCode;
  detail: string;
  predecessor?: string;
}

export interface Justification {
  rationale: string;
  evidence: string[];
}

export type ReadCall =
  | Refusal
  | { kind: 'built-in'; builtIn: BuiltInTool; input: JsonObject }
  | { kind: 'tool'; tool: ManifestTool; input: JsonObject; justification: Justification | null };

export function refusal(code: RefusalCode, detail: string): Refusal {
  return { kind: 'refusal', code, detail };
}

type Reader = Pick<Session, 'manifest' | 'identity'>;

const proposalInput = z.object({
  args: jsonObject,
  rationale: z.string().trim().min(1),
  evidence: z.array(z.string().transform((label) => label.replace(/[[\]\s]/g, ''))),
});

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
  const { tools, offered, budgets } = manifestOf(session);
  if (index >= budgets.callsPerReply) {
    return refusal('too_many_calls', `One reply may make at most ${budgets.callsPerReply} calls.`);
  }
  const parsed = parseJsonObject(part.arguments);
  if (!parsed.ok) return refusal('invalid_arguments', `The arguments are ${parsed.problem}.`);

  const tool = tools.find(({ alias }) => alias === part.name);
  if (!tool) {
    const builtIn = offered.some(({ name }) => name === part.name) && builtInNamed(part.name);
    if (builtIn) return { kind: 'built-in', builtIn, input: parsed.value };
    const meant = tools.find(({ name }) => name === part.name);
    if (meant && isPrivileged(meant.tier)) {
      const detail = `${meant.name} runs only after ${meant.alias} has been approved.`;
      return { ...refusal('sequence_violation', detail), predecessor: meant.alias };
    }
    return refusal('unknown_tool', meant ? `Call ${meant.alias} instead.` : 'There is no tool of that name.');
  }
  if (!isPrivileged(tool.tier)) return bind(session, tool, parsed.value, null);

  const proposed = proposalInput.safeParse(parsed.value);
  if (!proposed.success) return refusal('invalid_arguments', describeIssues(proposed.error.issues));
  const { args, rationale, evidence } = proposed.data;
  return bind(session, tool, args, { rationale, evidence: [...new Set(evidence)] });
}

/** A bound argument overrides whatever the model wrote. */
function bind(session: Reader, tool: ManifestTool, args: JsonObject, justification: Justification | null): ReadCall {
  const { subject, metadata, actor } = session.identity;
  const input = { ...args };
  for (const [name, path] of Object.entries(tool.bind)) {
    const value = path.split('.').reduce(member, { subject, metadata, actor });
    if (value === null) return refusal('missing_binding', `This tool needs ${path}, which this session does not have.`);
    input[name] = value;
  }
  return { kind: 'tool', tool, input, justification };
}

function member(parent: Json, key: string): Json {
  return isJsonObject(parent) && Object.hasOwn(parent, key) ? (parent[key] ?? null) : null;
}
