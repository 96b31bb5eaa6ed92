import { ok as demand } from 'node:assert';
import type { JsonObject } from '../../values/json.ts';
import type { Api, ProviderRequest } from '../support/provider.ts';
import { checkGemini, geminiEntries } from './wire-gemini.ts';

/** A message, block or item of any of the APIs. */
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
  parametersJsonSchema?: JsonObject;
  functionDeclarations?: WireNode[];
  [member: string]: unknown;
}

export interface Body {
  model?: string;
  system?: WireNode[];
  instructions?: string;
  messages?: WireNode[];
  input?: WireNode[];
  tools?: WireNode[];
  [member: string]: unknown;
}

/** For a call, `text` is its arguments. */
export interface Entry {
  kind: 'system' | 'user' | 'assistant' | 'call' | 'result' | 'reasoning' | 'image';
  text: string;
  id?: string;
  name?: string;
}

const IDENTIFIER = /^[\w-]{1,64}$/;

const isClaude = (api: Api) => api === 'anthropic' || api === 'bedrock';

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
  if (type === 'image')
    return [{ kind: 'image', text: `data:${node.source.media_type};${node.source.type},${node.source.data}` }];
  if (type === 'input_image') return [{ kind: 'image', text: node.image_url }];
  if (type === 'image_url') return [{ kind: 'image', text: node.image_url.url }];
  if (/thinking|reasoning/.test(type ?? '')) return [{ kind: 'reasoning', text: JSON.stringify(node) }];

  const calls = (node.tool_calls ?? []).flatMap((call) => flatten(call));
  if (Array.isArray(content) && content.length > 0) return content.flatMap((block) => flatten(block, role));
  if (content === null && calls.length > 0) return calls;
  return [{ kind: role as Entry['kind'], text: String(content ?? node.text ?? '') }, ...calls];
}

export function entriesOf(api: Api, body: Body): Entry[] {
  if (api === 'gemini') return geminiEntries(body);
  const { system = [], instructions, messages = [], input = [] } = body;
  const prompt = instructions === undefined ? system : [{ text: instructions }];
  const conversation = api === 'openai' ? input : messages;
  return [...prompt.flatMap((block) => flatten(block, 'system')), ...conversation.flatMap((node) => flatten(node))];
}

export function toolsOf({ tools = [] }: Body): WireNode[] {
  return tools.flatMap((tool) => tool.functionDeclarations ?? tool.function ?? tool);
}

function checkTools(api: Api, body: Body) {
  demand(body.tools?.length !== 0, 'tools: must not be empty');
  for (const tool of toolsOf(body)) {
    const { name = '', parameters = tool.parametersJsonSchema, input_schema: schema = parameters } = tool;
    demand(IDENTIFIER.test(name), `tools: invalid name '${name}'`);
    demand(schema?.type === 'object' && schema.properties, `${name}: the schema must be an object with properties`);
    for (const keyword of ['anyOf', 'oneOf', 'allOf', '$ref', 'enum', 'not']) {
      demand(!(keyword in schema), `${name}: the schema must not have ${keyword} at the top level`);
    }
    const hasValidKeys = Object.keys(schema.properties).every((key) => /^[\w.-]{1,64}$/.test(key));
    demand(!isClaude(api) || hasValidKeys, `${name}: invalid property key`);
  }
}

function checkConversation(api: Api, entries: Entry[]) {
  const used = new Set<string>();
  const unanswered = new Set<string>();
  let isAnswering = false;
  for (const { kind, text, id = '', name = '' } of entries) {
    demand(isClaude(api) ? text.trim() : text, `${kind}: content must not be empty`);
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

function checkClaude({ api, body, headers }: ProviderRequest) {
  demand(body.max_tokens, 'max_tokens: required');
  const alternates = body.messages?.every(({ role }, index) => role === (index % 2 ? 'assistant' : 'user'));
  demand(alternates, 'messages: roles must alternate, starting with user');
  if (api === 'anthropic') {
    const isSampled = 'temperature' in body || 'top_p' in body;
    return demand(!isSampled || headers['anthropic-version'] === '2023-06-01', 'temperature: removed in this version');
  }
  demand(body.anthropic_version === 'bedrock-2023-05-31', 'anthropic_version: invalid');
  for (const key of ['model', 'stream', 'cache_control'])
    demand(!(key in body), `${key}: Extra inputs are not permitted`);
}

function checkResponses({ input = [] }: Body) {
  const replyOf = (id = '') => id.split('_')[1];
  const reasoned = new Set(input.filter(({ type }) => type === 'reasoning').map(({ id }) => replyOf(id)));
  for (const { id } of input) demand(!id || reasoned.has(replyOf(id)), `Item '${id}' lacks its 'reasoning' item`);
}

/** Throws where the real service would answer 400. */
export function checkRequest(request: ProviderRequest): void {
  const { api, body, entries } = request;
  if (api !== 'gemini' && api !== 'bedrock') demand(body.stream === true, 'stream: this provider only streams');
  checkTools(api, body);
  checkConversation(api, entries);
  if (isClaude(api)) checkClaude(request);
  if (api === 'openai') checkResponses(body);
  if (api === 'gemini') checkGemini(body);
}
