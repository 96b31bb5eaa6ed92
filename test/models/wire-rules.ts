import type { JsonObject } from '../../core/json.ts';
import type { Api } from '../support/provider.ts';

/** A message, block or item of any of the three APIs. */
export interface WireNode {
  type?: string;
  role?: string;
  content?: string | WireNode[] | null;
  text?: string;
  id?: string;
  name?: string;
  input?: JsonObject;
  arguments?: string;
  output?: string;
  call_id?: string;
  tool_use_id?: string;
  tool_call_id?: string;
  tool_calls?: WireNode[];
  function?: WireNode;
  parameters?: JsonObject;
  input_schema?: JsonObject;
  [member: string]: unknown;
}

export interface Body {
  model: string;
  system?: WireNode[];
  instructions?: string;
  messages?: WireNode[];
  input?: WireNode[];
  tools?: WireNode[];
  [member: string]: unknown;
}

/** For a call, `text` is its arguments. */
export interface Entry {
  kind: 'system' | 'user' | 'assistant' | 'call' | 'result' | 'reasoning';
  text: string;
  id?: string;
  name?: string;
}

const IDENTIFIER = /^[\w-]{1,64}$/;

function demand(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(message);
}

function flatten(node: WireNode, role = node.role): Entry[] {
  const { type, id, content } = node;
  if (type === 'tool_use') return [{ kind: 'call', id, name: node.name, text: JSON.stringify(node.input) }];
  if (type === 'function_call')
    return [{ kind: 'call', id: node.call_id, name: node.name, text: node.arguments ?? '' }];
  if (type === 'function')
    return [{ kind: 'call', id, name: node.function?.name, text: node.function?.arguments ?? '' }];
  if (type === 'tool_result' || type === 'function_call_output' || role === 'tool') {
    const text = String(content ?? node.output ?? '');
    return [{ kind: 'result', id: node.tool_use_id ?? node.call_id ?? node.tool_call_id, text }];
  }
  if (/thinking|reasoning/.test(type ?? '')) return [{ kind: 'reasoning', text: JSON.stringify(node) }];

  const calls = (node.tool_calls ?? []).flatMap((call) => flatten(call));
  if (Array.isArray(content) && content.length > 0) return content.flatMap((block) => flatten(block, role));
  if (content === null && calls.length > 0) return calls;
  return [{ kind: role as Entry['kind'], text: String(content ?? node.text ?? '') }, ...calls];
}

export function entriesOf(api: Api, { system = [], instructions, messages = [], input = [] }: Body): Entry[] {
  const prompt = instructions === undefined ? system : [{ text: instructions }];
  const conversation = api === 'openai' ? input : messages;
  return [...prompt.flatMap((block) => flatten(block, 'system')), ...conversation.flatMap((node) => flatten(node))];
}

function checkTools(api: Api, tools: WireNode[] | undefined) {
  demand(tools?.length !== 0, 'tools: must not be empty');
  for (const tool of tools ?? []) {
    const { name = '', parameters, input_schema: schema = parameters } = tool.function ?? tool;
    demand(IDENTIFIER.test(name), `tools: invalid name '${name}'`);
    demand(schema?.type === 'object' && schema.properties, `${name}: the schema must be an object with properties`);
    for (const keyword of ['anyOf', 'oneOf', 'allOf', '$ref', 'enum', 'not']) {
      demand(!(keyword in schema), `${name}: the schema must not have ${keyword} at the top level`);
    }
    const hasValidKeys = Object.keys(schema.properties).every((key) => /^[\w.-]{1,64}$/.test(key));
    demand(api !== 'anthropic' || hasValidKeys, `${name}: invalid property key`);
  }
}

function checkConversation(api: Api, entries: Entry[]) {
  const used = new Set<string>();
  const unanswered = new Set<string>();
  let isAnswering = false;
  for (const { kind, text, id = '', name = '' } of entries) {
    demand(api === 'anthropic' ? text.trim() : text, `${kind}: content must not be empty`);
    if (kind === 'result') demand(unanswered.delete(id), `result '${id}' answers no call`);
    else if (kind === 'user' || isAnswering) demand(unanswered.size === 0, `no result for call ${[...unanswered]}`);
    isAnswering = kind === 'result';
    if (kind !== 'call') continue;
    demand(IDENTIFIER.test(name), `call: invalid name '${name}'`);
    demand(IDENTIFIER.test(id) && !used.has(id), `call: invalid or repeated id '${id}'`);
    used.add(id);
    unanswered.add(id);
  }
  demand(unanswered.size === 0, `no result for call ${[...unanswered]}`);
}

/** Throws where the real service would answer 400. */
export function checkRequest(api: Api, body: Body, entries: Entry[]): void {
  demand(body.stream === true, 'stream: this provider only streams');
  checkTools(api, body.tools);
  checkConversation(api, entries);
  if (api !== 'anthropic') return;
  demand(body.max_tokens, 'max_tokens: required');
  const alternates = body.messages?.every(({ role }, index) => role === (index % 2 ? 'assistant' : 'user'));
  demand(alternates, 'messages: roles must alternate, starting with user');
}
