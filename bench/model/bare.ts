// The loop that a team would write without a harness: every call that fits its tool's schema runs at once.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Model, ModelError, type ModelRequest, TRANSIENT_MODEL_ERRORS } from '../../core/types/model.ts';
import {
  type CallPart,
  type Message,
  originOf,
  type Part,
  portableName,
  replyOf,
} from '../../core/types/transcript.ts';
import type { Subject, Tool, ToolContext } from '../../index.ts';
import { type JsonObject, parseJsonObject } from '../../values/json.ts';
import { messageOf } from '../../values/text.ts';
import type { Agent, Ending, Task } from './task.ts';

/** For one task, in either arm. */
export const MAX_CALLS = 8;
const ATTEMPTS = 4;
const MODEL_TIMEOUT_MS = 600_000;

export async function playBare(
  model: Model,
  { instructions, tools }: Pick<Agent, 'instructions' | 'tools'>,
  { input, subject }: Pick<Task, 'input' | 'subject'>,
  { dated = true, mustCall = false } = {},
): Promise<Ending> {
  const system = [instructions, dated && dateLine(), subject && `The customer is ${subject.name}.`].filter(Boolean);
  const prefix = { system: system.join('\n\n'), tools: tools.map(offered) };
  const messages: Message[] = [{ role: 'user', text: input }];
  for (let round = 0; round < MAX_CALLS; round++) {
    const reply = await answer(model, {
      ...prefix,
      messages: [...messages],
      ...(mustCall && round === 0 && { mustCall }),
    });
    if (reply instanceof ModelError) return { reply: null, failure: reply.code };
    const parts = reply.parts.map((part, at) => (part.type === 'call' ? { ...part, id: `call_${round}_${at}` } : part));
    const calls = parts.filter((part) => part.type === 'call');
    if (calls.length === 0) return { reply: replyOf(parts) };
    messages.push({ role: 'assistant', origin: originOf(model), parts: parts.map(sendable) });
    for (const call of calls) {
      const result = await run(tools, call, subject).then(
        (value) => ({ text: JSON.stringify(value), isError: false }),
        (error) => ({ text: `Error: ${messageOf(error)}`, isError: true }),
      );
      messages.push({ role: 'tool', callId: call.id, name: portableName(call.name), ...result });
    }
  }
  return { reply: null, failure: 'step_limit' };
}

function dateLine(now = new Date()): string {
  const weekday = now.toLocaleDateString('en-US', { weekday: 'long', timeZone: 'UTC' });
  return `Today is ${weekday}, ${now.toISOString().slice(0, 10)}.`;
}

async function answer(model: Model, request: ModelRequest) {
  for (let attempt = 1; ; attempt++) {
    const signal = AbortSignal.timeout(MODEL_TIMEOUT_MS);
    try {
      return await model.call(request, { signal, onText() {} });
    } catch (error) {
      if (signal.aborted) return new ModelError('timeout', messageOf(error));
      if (!(error instanceof ModelError)) throw error;
      if (attempt === ATTEMPTS || !TRANSIENT_MODEL_ERRORS.has(error.code)) return error;
      await sleep(error.retryAfterMs ?? 500 * 2 ** attempt);
    }
  }
}

function offered({ spec: { name, description, inputSchema, bind } }: Tool) {
  const { properties = {}, required } = inputSchema as { properties?: JsonObject; required?: string[] };
  const open = {
    properties: Object.fromEntries(Object.entries(properties).filter(([argument]) => !(argument in bind))),
    ...(required && { required: required.filter((argument) => !(argument in bind)) }),
  };
  return { name, description, inputSchema: { ...inputSchema, ...open } };
}

/** Providers refuse a transcript that holds a malformed call. */
function sendable(part: Part): Part {
  if (part.type !== 'call') return part;
  const isObject = part.arguments.trim() && parseJsonObject(part.arguments).ok;
  return { ...part, name: portableName(part.name), arguments: isObject ? part.arguments : '{}' };
}

async function run(tools: Tool[], call: CallPart, subject: Subject | undefined): Promise<unknown> {
  const tool = tools.find(({ spec }) => spec.name === call.name);
  if (!tool) throw new Error(`There is no tool ${call.name}`);
  const written = parseJsonObject(call.arguments);
  const bound = Object.entries(tool.spec.bind).map(([name, path]) => [name, subject?.[path.replace('subject.', '')]]);
  const args = written.ok ? await tool.parse({ ...written.value, ...Object.fromEntries(bound) }) : written;
  if (!args.ok) throw new Error(`Invalid arguments: ${args.problem}`);
  // All that the benchmark's tools read of a context.
  const context: Partial<ToolContext> = {
    tenant: 'default',
    audience: subject ? 'customer' : 'operator',
    subject,
    signal: AbortSignal.timeout(tool.spec.timeoutMs),
    markPrivate() {},
  };
  return tool.run(args.value, context as ToolContext);
}
