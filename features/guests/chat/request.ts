// A Chat Completions request, as a guest sends it to the Model Proxy.
import { z } from 'zod';
import {
  describeIssues,
  type JsonObject,
  json,
  jsonObject,
  nestsDeeperThan,
  type Parsed,
} from '../../../values/json.ts';
import { LIMITS } from '../../../values/limits.ts';
import { membersOf } from './members.ts';

const textPart = z.looseObject({ type: z.literal('text'), text: z.string() });
const otherPart = z.looseObject({ type: z.enum(['image_url', 'input_audio', 'file', 'refusal']) });
const content = z.union([z.string(), z.array(z.discriminatedUnion('type', [textPart, otherPart]))]).nullish();
const toolCall = z.looseObject({
  id: z.string(),
  function: z.looseObject({ name: z.string(), arguments: z.string() }),
});
/** Some endpoints take further tools from a message. */
const said = { content, tools: z.never("only the request's own tools may be offered").optional() };

export const chatMessage = z.discriminatedUnion('role', [
  z.looseObject({ role: z.enum(['system', 'developer', 'user']), ...said }),
  z.looseObject({ role: z.literal('assistant'), ...said, tool_calls: z.array(toolCall).nullish() }),
  z.looseObject({ role: z.literal('tool'), ...said, tool_call_id: z.string() }),
]);
export type ChatMessage = z.infer<typeof chatMessage>;

export const chatTools = z.array(
  z.object({
    type: z.literal('function', "only the bridge's tools may be offered"),
    function: z.object({ name: z.string(), description: z.string().nullish(), parameters: jsonObject.nullish() }),
  }),
);
export type ChatTools = z.infer<typeof chatTools>;

/** None of these can add a tool, choose another model or multiply the reply. Any other member might, and is refused. */
const HARMLESS = `frequency_penalty logit_bias logprobs metadata min_p parallel_tool_calls
  presence_penalty prompt_cache_key prompt_cache_retention reasoning reasoning_effort repetition_penalty
  response_format safety_identifier stop store think thinking tool_choice top_k top_logprobs user verbosity`;

const SWITCHES_ONLY = 'expected a boolean, a number or one word';

const limit = z.int().min(1).nullish();
const flag = z.boolean().nullish();

/** vLLM lets these take the place of the request's tools, and of the template itself. */
const templateSwitch = z.union([flag, z.number(), z.string().regex(/^[\w-]{0,32}$/, SWITCHES_ONLY)], SWITCHES_ONLY);

export const chatSettings = z.strictObject({
  ...Object.fromEntries(HARMLESS.split(/\s+/).map((name) => [name, json.optional()])),
  chat_template_kwargs: z.record(z.string(), templateSwitch).nullish(),
  model: z.string().optional(),
  stream: flag,
  stream_options: z.strictObject({ include_usage: flag, include_obfuscation: flag }).nullish(),
  max_tokens: limit,
  max_completion_tokens: limit,
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  seed: z.int().nullish(),
  n: z.literal(1).nullish(),
});
export type ChatSettings = z.infer<typeof chatSettings>;

const chatRequest = chatSettings.extend({ tools: chatTools.nullish(), messages: z.array(chatMessage).min(1) });

export interface ChatRequest {
  /** The body, and where the value of each of its members stands in it. */
  text: string;
  members: Map<string, [start: number, end: number]>;
  settings: ChatSettings;
  tools: ChatTools;
  messages: ChatMessage[];
}

export function readChatRequest(text: string): Parsed<ChatRequest> {
  let body: z.infer<typeof chatRequest>;
  try {
    body = JSON.parse(text);
  } catch {
    return { ok: false, problem: 'The body is not JSON' };
  }
  if (nestsDeeperThan(LIMITS.jsonDepth, body)) {
    return { ok: false, problem: `The body is nested more than ${LIMITS.jsonDepth} levels deep` };
  }
  const { error } = chatRequest.safeParse(body);
  if (error) return { ok: false, problem: describeIssues(error.issues) };
  const members = membersOf(text);
  // The provider might read the one that was not checked.
  if (!members) return { ok: false, problem: 'An object in the body has two members of one name' };
  const { tools, messages, ...settings } = body;
  return { ok: true, value: { text, members, settings, tools: tools ?? [], messages } };
}

/** The place of the first image, sound or file, none of which can be masked or put in the neutral transcript. */
export function mediaIn({ messages }: ChatRequest): string | undefined {
  const isMedia = ({ type }: { type: string }) => type !== 'text' && type !== 'refusal';
  const index = messages.findIndex(({ content }) => Array.isArray(content) && content.some(isMedia));
  return index < 0 ? undefined : `messages[${index}].content`;
}

/** The guest's own limit on the reply. */
export function limitOf({ max_tokens: old, max_completion_tokens: current }: ChatSettings): number {
  return Math.min(old ?? Infinity, current ?? Infinity);
}

/** The members that must differ from the guest's, for routing, the budget and the count of tokens to hold. */
export function changesFor(settings: ChatSettings, model: string, maxOutputTokens: number): JsonObject {
  const changes: JsonObject = settings.model === model ? {} : { model };
  if (limitOf(settings) === Infinity) changes.max_tokens = maxOutputTokens;
  for (const name of ['max_tokens', 'max_completion_tokens'] as const) {
    if ((settings[name] ?? 0) > maxOutputTokens) changes[name] = maxOutputTokens;
  }
  if (settings.stream && !settings.stream_options?.include_usage) {
    changes.stream_options = { ...(settings.stream_options as JsonObject), include_usage: true };
  }
  return changes;
}
