// Tools that were written for the AI SDK, 5 or 6. They are read by their shape, so `ai` is never loaded.
import { isPrivileged, type Tier, type Tool, type ToolContext, type ToolHooks } from '../core/types/tool.ts';
import { resultText } from '../values/json.ts';
import { messageOf } from '../values/text.ts';
import { invalidTool, type ToolOptions } from './options.ts';
import type { JsonSchema, Schema } from './schema.ts';
import { tool } from './tool.ts';

/** Any tool of the SDK fits this, whatever it takes and gives. */
interface AiSdkTool {
  description?: string;
  title?: string;
  inputSchema: unknown;
  needsApproval?: unknown;
  execute?: (input: never, options: never) => unknown;
  toModelOutput?: (given: never) => unknown;
}

type Execute<Source extends AiSdkTool> = NonNullable<Source['execute']>;
type Final<Returned> = Returned extends AsyncIterable<infer Last> ? Last : Awaited<Returned>;

export type AiSdkToolOptions<Source extends AiSdkTool = AiSdkTool> = ToolOptions<
  Parameters<Execute<Source>>[0],
  Final<ReturnType<Execute<Source>>>
> & {
  name: string;
  /** Default: the tool's own. */
  description?: string;
  jsonSchema?: JsonSchema;
  /** Sets the tool's own `needsApproval` aside, so that `tier` and `autoApprove` alone decide. */
  needsApproval?: false;
  /** Required if the tool has `toModelOutput`, which the two versions call differently. */
  sdkVersion?: 5 | 6;
  /** Makes the `experimental_context` that `execute` gets. Default: the call's context, with its `credentials`. */
  context?(context: ToolContext): unknown;
};

/** Makes a tool of one that the AI SDK's `tool()` or `dynamicTool()` gave. It takes every option of `tool()`. */
export function aiSdkTool<Source extends AiSdkTool>(source: Source, options: AiSdkToolOptions<NoInfer<Source>>): Tool {
  const { needsApproval, sdkVersion, context: contextOf, ...own } = options as AiSdkToolOptions;
  const problem = problemWith(source, options as AiSdkToolOptions);
  if (problem) throw invalidTool(own.name, problem);
  const outputs = new WeakMap<object, unknown>();

  async function run(input: object, context: ToolContext): Promise<unknown> {
    const { idempotencyKey: toolCallId, signal: abortSignal } = context;
    const experimental_context = contextOf ? await contextOf(context) : context;
    const call = { toolCallId, abortSignal, messages: [], experimental_context };
    const output = await finalOutput(source.execute?.(input as never, call as never), abortSignal);
    if (!source.toModelOutput) return output;
    outputs.set(input, output);
    try {
      const given = sdkVersion === 5 ? output : { toolCallId, input, output };
      return resultOf((await source.toModelOutput(given as never)) as ModelOutput);
    } catch (error) {
      throw afterRunning(error);
    }
  }

  return tool({
    ...(own as ToolOptions<object> & typeof own),
    ...(source.toModelOutput && seeingOutput(own as ToolHooks<object>, outputs)),
    description: own.description ?? source.description ?? source.title ?? '',
    input: source.inputSchema as Schema<object>,
    run,
  });
}

type Entry<Source extends AiSdkTool> = Tier | (Omit<AiSdkToolOptions<Source>, 'name'> & { name?: string }) | false;

/** Makes tools of a whole `ToolSet`. Each needs an entry: its tier, its options, or `false` to leave it out. */
export function aiSdkTools<Set extends Record<string, AiSdkTool>>(
  set: Set,
  entries: NoInfer<{ [Name in keyof Set]: Entry<Set[Name]> }>,
): Tool[] {
  const given: Record<string, Entry<AiSdkTool> | undefined> = { ...(entries as object) };
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(set, name));
  if (unknown) throw invalidTool(unknown, `the set has no such tool. It has: ${Object.keys(set).join(', ')}`);
  return Object.entries<AiSdkTool>(set).flatMap(([name, source]) => {
    const entry = given[name];
    if (entry === undefined) throw invalidTool(name, 'give it a tier, or false to leave it out');
    if (entry === false) return [];
    return aiSdkTool(source, { name, ...(typeof entry === 'string' ? { tier: entry } : entry) });
  });
}

function problemWith(source: AiSdkTool, options: AiSdkToolOptions): string | undefined {
  if (!source?.inputSchema) return 'expected a tool of AI SDK 5 or 6, which has an inputSchema';
  if (typeof source.execute !== 'function')
    return 'it has no execute. A tool that the provider or the client runs cannot be run here';
  if (!(options.description ?? source.description ?? source.title)) return 'description: it has none, so give it one';
  if (source.toModelOutput && options.sdkVersion !== 5 && options.sdkVersion !== 6)
    return 'sdkVersion: set it to 5 or 6, as those versions of the AI SDK call toModelOutput differently';
  if (options.needsApproval) return "needsApproval: it can only be false. The tier 'irreversible' asks for approval";
  if (!source.needsApproval || options.needsApproval === false) return undefined;
  const setAside = 'set needsApproval: false here to set it aside';
  if (!isPrivileged(options.tier))
    return `it has needsApproval, and only the tiers 'egress' and 'irreversible' wait for approval. Use one of those, or ${setAside}`;
  if (options.autoApprove !== undefined)
    return `autoApprove could pass a call that its needsApproval would hold. Put the whole condition in autoApprove, and ${setAside}`;
  return undefined;
}

/** What a generator yields before its last value is progress, which no model sees. */
async function finalOutput(returned: unknown, signal: AbortSignal): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(returned))) return returned;
  let last: { value: unknown } | undefined;
  try {
    for await (const value of returned as AsyncIterable<unknown>) {
      last = { value };
      signal.throwIfAborted();
    }
  } catch (error) {
    throw last ? afterRunning(error) : error;
  }
  return last?.value;
}

/** Once the tool has got somewhere, no error shows that nothing happened, so none may count as a refusal. */
const afterRunning = (error: unknown) => new Error(messageOf(error), { cause: error });

type ModelOutput =
  | { type: 'text' | 'json' | 'error-text' | 'error-json'; value: unknown }
  | { type: 'execution-denied'; reason?: string }
  | { type: 'content'; value: { type: string; text?: string; mediaType?: string }[] };

function resultOf(shown: ModelOutput): unknown {
  switch (shown.type) {
    case 'text':
    case 'json':
      return shown.value;
    case 'content':
      return shown.value.map(({ type, text, mediaType }) => text ?? `[${mediaType ?? type} left out]`).join('\n');
    case 'error-text':
    case 'error-json':
      throw new Error(resultText(shown.value));
    case 'execution-denied':
      throw new Error(shown.reason ?? 'The call was denied.');
    default:
      throw new Error('Its toModelOutput gave no output of a known type.');
  }
}

/** These hooks get what `execute` gave, and not what the model is shown of it. An attempt has one `args` throughout. */
function seeingOutput({ facts, lessons, readBack }: ToolHooks<object>, outputs: WeakMap<object, unknown>) {
  const hooks: ToolHooks<object> = {};
  if (facts) hooks.facts = (_, args) => facts(outputs.get(args), args);
  if (lessons)
    hooks.lessons = (outcome, context) =>
      lessons(outcome.ok ? { ...outcome, result: outputs.get(outcome.args) } : outcome, context);
  // One that takes only `args` is also asked after an error, so it must stay as it is.
  if (readBack && readBack.length !== 1)
    hooks.readBack = (args, _, context) => readBack(args, outputs.get(args), context);
  return hooks;
}
