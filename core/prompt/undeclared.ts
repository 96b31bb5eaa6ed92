// Tools that a request does not declare. The declared ones head a provider's cache, so they cannot change, and some
// providers refuse a call of any other. So a message describes such a tool, and the model calls it through the
// manifest's `relay`. Only the provider sees that: the log, the transcript and the gate have the tool's own name.

import { isJsonObject, parseJsonObject } from '../../values/json.ts';
import { markLongNumbers, stringifyMarked } from '../../values/numbers.ts';
import type { Manifest, ManifestTool } from '../session/manifest.ts';
import { manifestOf, type Session } from '../session/state.ts';
import type { OfferedTool } from '../types/model.ts';
import type { Message, Part } from '../types/transcript.ts';
import { say } from '../wording/index.ts';

const lineOf = ({ name, description, inputSchema: { $schema: _, ...inputSchema } }: OfferedTool) =>
  JSON.stringify({ name, description, inputSchema });

/** The text of a message of the kind `tools` is a heading, and then a line for each tool. */
export function rewriteDescribed(text: string, rewrite: (tool: OfferedTool) => OfferedTool): string {
  const [heading, ...lines] = text.split('\n');
  return [heading, ...lines.map((line) => lineOf(rewrite(JSON.parse(line))))].join('\n');
}

/** Describes those of the turn's `wanted` tools that neither the request nor the transcript shows as they are now. */
export function describeWanted(session: Session): void {
  const wanted = session.turn?.wanted;
  const { relay, unlisted = [] } = session.manifest ?? {};
  if (!wanted || !relay) return;
  const told = session.messages.flatMap((each) => (each.role === 'user' && each.kind === 'tools' ? each.text : []));
  const lines = wanted
    .flatMap((alias) => unlisted.find(({ name }) => name === alias) ?? [])
    .map(lineOf)
    .filter((line) => !told.some((text) => text.includes(line)));
  if (lines.length === 0) return;
  const heading = say(session, 'moreTools', { relay: relay.name });
  session.messages.push({ role: 'user', kind: 'tools', text: [heading, ...lines].join('\n') });
}

/** The tools to name where all would be too many: those that are declared, bear on the turn, or have been called. */
export function toolsAtHand(session: Session): ManifestTool[] {
  const { tools, offered, relay } = manifestOf(session);
  if (!relay) return tools;
  const called = [...session.calls.values()].map(({ wire }) => wire.name);
  const names = new Set([...offered.map(({ name }) => name), ...(session.turn?.wanted ?? []), ...called]);
  return tools.filter(({ alias }) => names.has(alias));
}

/** A call of the relay as the call that it stands for. One that names no tool stays as it is, and the gate refuses it. */
export function unwrapCall(relay: string, part: Part): Part {
  if (part.type !== 'call' || part.name !== relay) return part;
  const parsed = parseJsonObject(markLongNumbers(part.arguments));
  if (!parsed.ok) return part;
  const { name, arguments: given, ...beside } = parsed.value;
  if (typeof name !== 'string' || !name) return part;
  // A weak model writes the arguments as a string, or beside the name.
  const args = isJsonObject(given) ? { ...beside, ...given } : (given ?? beside);
  return { ...part, name, arguments: typeof args === 'string' ? args : stringifyMarked(args) };
}

export const relayedArguments = (name: string, args: string) => `{"name":${JSON.stringify(name)},"arguments":${args}}`;

/** By message, because adapters cache a message's bytes by its identity. */
const wrapped = new WeakMap<Message, { promptVersion: string; message: Message }>();

/** The transcript with each call of an undeclared tool as a call of the relay, whoever made it and however. */
export function wrapCalls({ relay, offered, promptVersion }: Manifest, messages: Message[]): Message[] {
  if (!relay) return [...messages];
  const declared = new Set(offered.map(({ name }) => name));
  const wrapPart = (part: Part): Part =>
    part.type !== 'call' || declared.has(part.name)
      ? part
      : { ...part, name: relay.name, arguments: relayedArguments(part.name, part.arguments) };
  const wrap = (message: Message): Message => {
    if (message.role === 'assistant') return { ...message, parts: message.parts.map(wrapPart) };
    return message.role === 'tool' && !declared.has(message.name) ? { ...message, name: relay.name } : message;
  };
  return messages.map((message) => {
    const known = wrapped.get(message);
    if (known?.promptVersion === promptVersion) return known.message;
    const made = wrap(message);
    wrapped.set(message, { promptVersion, message: made });
    return made;
  });
}
