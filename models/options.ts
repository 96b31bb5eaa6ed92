import { z } from 'zod';
import { type Model, sampling } from '../core/types/model.ts';
import type { RetryPolicy } from '../core/types/tool.ts';
import { plainMessage } from '../values/issues.ts';
import { type Adapter, createAdapter } from './adapter.ts';
import { anthropicMessages } from './anthropic.ts';
import { bedrockMessages } from './bedrock.ts';
import { chatCompletions } from './chat-completions.ts';
import { geminiContents } from './gemini.ts';
import { openaiResponses } from './openai.ts';
import { handling, modelSettings } from './settings.ts';
import { vertexModel } from './vertex.ts';

export type ModelOptions =
  `${'anthropic' | 'openai' | 'gemini' | 'bedrock' | 'vertex'}/${string}` | z.input<typeof modelSettings> | Model;

export interface ConfiguredModel {
  model: Model;
  lane: 'local' | 'queued';
  contextWindow: number;
  timeoutMs: number;
  retry: RetryPolicy;
  privacy: 'partial' | 'full';
  /** The origin of the `baseUrl` that the config gives. Null for the user's own code. */
  endpoint?: string | null;
  learnWindow?: Adapter['learnWindow'];
}

const DIALECTS = {
  anthropic: anthropicMessages,
  openai: openaiResponses,
  gemini: geminiContents,
  bedrock: bedrockMessages,
  vertex: vertexModel,
  'openai-compatible': chatCompletions,
};
const EXPECTED =
  "expected 'anthropic/<model>', 'openai/<model>', 'gemini/<model>', 'bedrock/<model>', 'vertex/<model>' or an object with provider and model";

const ownModel = z.object({
  provider: z.string().min(1),
  model: z.string().min(1),
  sampling,
  ...handling.pick({ privacy: true, contextWindow: true }).shape,
});

function configured(
  model: Model,
  { lane, contextWindow, timeout, retry, privacy }: z.output<typeof handling>,
  endpoint: ConfiguredModel['endpoint'],
): ConfiguredModel {
  return { model, lane, contextWindow, timeoutMs: timeout, retry, privacy, endpoint };
}

function isModel(value: object): value is Model {
  return 'call' in value && typeof value.call === 'function';
}

function expand(shorthand: string): object | undefined {
  const [, provider, model] = /^(anthropic|openai|gemini|bedrock|vertex)\/(.+)$/.exec(shorthand) ?? [];
  return provider ? { provider, model } : undefined;
}

// The form is chosen here because a zod union reports only that no form matched, not which field is wrong.
export const modelOptions = z.custom<ModelOptions>().transform((options, context): ConfiguredModel => {
  const refuse = (issues: readonly { path: PropertyKey[]; message: string }[]) => {
    for (const issue of issues) context.addIssue({ code: 'custom', path: issue.path, message: plainMessage(issue) });
    return z.NEVER;
  };

  const value: unknown = typeof options === 'string' ? expand(options) : options;
  if (typeof value !== 'object' || value === null) return refuse([{ path: [], message: EXPECTED }]);
  if (isModel(value)) {
    const { data, error } = ownModel.safeParse(value);
    return error ? refuse(error.issues) : configured(value, handling.parse(data), null);
  }
  const { data: settings, error } = modelSettings.safeParse(value);
  if (error) return refuse(error.issues);
  const { model, learnWindow } = createAdapter(settings, DIALECTS[settings.provider](settings));
  return {
    ...configured(model, settings, settings.endpoint),
    learnWindow,
    get contextWindow() {
      return model.contextWindow;
    },
  };
});
