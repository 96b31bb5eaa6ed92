// A guest's conversation with its model. Each request repeats it whole, so each message is kept once, as an item.

import type { EventData } from '../../../core/events/index.ts';
import { must } from '../../../core/session/state.ts';
import type { ModelRequest, OfferedTool } from '../../../core/types/model.ts';
import { type Message, replyOf } from '../../../core/types/transcript.ts';
import type { Passage } from '../../../privacy/segments.ts';
import { canonical } from '../../../values/digest.ts';
import { type JsonObject, parseJsonObject } from '../../../values/json.ts';
import { quoteLongNumbers } from '../../../values/numbers.ts';
import type { ChatRequest, ChatSettings } from './request.ts';

/** The tools of a request, or one of its messages. */
export interface ChatItem {
  json: string;
  real: Message | OfferedTool[];
  /** As masked providers are shown it. It is set once. */
  shown?: Message | OfferedTool[];
  /** The text of a user's or a tool's message, in the pieces that are searched for private values. */
  passages?: Passage[];
  isSystem?: boolean;
  /** No form of it takes more. */
  bytes: number;
}

export interface Chat {
  items: ChatItem[];
  /** By JSON text: an index in `items`. */
  places: Map<string, number>;
  /** The items of the latest request, of which the first is its tools, and its other members. */
  request: number[];
  settings: ChatSettings;
  /** By `replyKey`: the latest replies, until the guest sends them back. */
  replies: Map<string, Message & { role: 'assistant' }>;
  /** By `replyKey`: every reply in which a placeholder was restored, without its thinking. */
  restored: Chat['replies'];
  /** The latest reply, if a masked model wrote it. */
  lastWritten?: Message;
  /** The tokens of the request's first `items` items, as `origin` last counted them. */
  lastCount: { origin: string; items: number; tokens: number } | null;
}

export function newChat(): Chat {
  return {
    items: [],
    places: new Map(),
    request: [],
    settings: {},
    replies: new Map(),
    restored: new Map(),
    lastCount: null,
  };
}

export const itemsOf = ({ items, request }: Chat): ChatItem[] => request.map((place) => must(items[place], 'item'));

/** A request as a change to the one before it. */
export function promptFact(chat: Chat, request: ChatRequest): Omit<EventData<'agent.guest_prompted'>, 'turnId'> {
  const added = new Map<string, number>();
  const places = [request.tools, ...request.messages].map((item) => {
    const json = JSON.stringify(item);
    const place = chat.places.get(json) ?? added.get(json) ?? chat.items.length + added.size;
    if (place >= chat.items.length) added.set(json, place);
    return place;
  });
  let kept = 0;
  while (kept < places.length && places[kept] === chat.request[kept]) kept++;
  return { kept, items: places.slice(kept), added: [...added.keys()], settings: request.settings as JsonObject };
}

/** What stays the same of a reply when a guest stores it and sends it back. Call ids and spacing may not. */
export function replyKey({ parts }: Message & { role: 'assistant' }): string {
  const calls = parts.flatMap((part) =>
    part.type === 'call' ? [[part.name, parseJsonObject(quoteLongNumbers(part.arguments))]] : [],
  );
  return canonical(calls.length > 0 ? calls : replyOf(parts));
}

/** The latest request in the neutral form. With a `maskingNote`, as masked providers are shown it. */
export function neutralRequest(chat: Chat, maskingNote?: string): ModelRequest {
  const items = itemsOf(chat);
  const [tools, ...messages] = items.map(({ real, shown }) => (maskingNote ? must(shown, 'masked item') : real));
  const firstOther = items.findIndex(({ isSystem }, index) => index > 0 && !isSystem);
  // A request needs a message, even if the guest gave only instructions.
  const leading = messages.splice(0, firstOther < 0 ? messages.length - 1 : firstOther - 1) as { text: string }[];
  const system = [...leading.map(({ text }) => text), ...(maskingNote ? [maskingNote] : [])].join('\n\n');
  return { system, tools: tools as OfferedTool[], messages: messages as Message[] };
}

/** The latest request as the guest sent it, with `changes`. Only its spacing and the order of its members may differ. */
export function relayedBody(chat: Chat, changes: JsonObject): JsonObject {
  const [tools, ...messages] = itemsOf(chat).map(({ json }) => JSON.parse(json));
  return { ...(chat.settings as JsonObject), ...changes, ...(tools.length > 0 && { tools }), messages };
}
