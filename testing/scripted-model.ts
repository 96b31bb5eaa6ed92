import type { Model, ModelRequest } from '../core/types/model.ts';
import type { Answers, PosedQuestion, QuestionKind } from '../core/types/questions.ts';
import { type Part, textOf } from '../core/types/transcript.ts';
import { scriptedVerdict } from './scripted-judge.ts';

/** A string is a final reply. */
export type ScriptedReply = string | { text?: string; calls?: { name: string; args?: unknown }[] };

export interface ScriptedRequest extends ModelRequest {
  /** The latest message that a person sent, without what the harness puts above it. */
  input: string;
  /** The results of the calls made since that message, in order. */
  results: { name: string; label: string | undefined; text: string; isError: boolean }[];
}

export type ScriptStep = ScriptedReply | ((request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedModel extends Model {
  /** Every request so far. */
  readonly requests: ScriptedRequest[];
  /** How many steps of a list have not been used. */
  readonly unused: number;
}

export interface ScriptOptions {
  countTokens?(text: string): number;
  privacy?: Model['privacy'];
  /** Answers a question of the harness. Where it gives nothing, plain English wording decides. */
  judge?(question: PosedQuestion): Answers[QuestionKind] | undefined;
}

const LABEL = /^\[(e\d+)\] /;
/** Up to the input: whatever a guest was told with it, the line with the time, and a label if the agent needs one. */
const ABOVE_INPUT = /^(?:.*?\n)??\(It is [^\n]*\)\n(?:\[e\d+\] )?/s;

/**
 * A model that follows a script: a list with one step per call, or one function for every call. Its text is streamed
 * word by word, and it is free. A call past the end of a list fails, which puts the session in review. It
 * reports usage only with `countTokens`, which is given the text of each request and of each reply. Its `privacy`
 * is `full` unless given. The harness's questions for a judge take no step.
 */
export function scriptedModel(
  script: ScriptStep[] | Extract<ScriptStep, (request: never) => unknown>,
  { countTokens, privacy = 'full', judge }: ScriptOptions = {},
): ScriptedModel {
  const requests: ScriptedRequest[] = [];
  return {
    provider: 'scripted',
    model: 'script',
    sampling: { temperature: null, topP: null, seed: null, maxOutputTokens: null },
    privacy,
    price: () => 0,
    judge: (question) => judge?.(question) ?? scriptedVerdict(question),
    requests,
    get unused() {
      return Array.isArray(script) ? Math.max(script.length - requests.length, 0) : 0;
    },
    async call(request, { onText }) {
      const step = Array.isArray(script) ? script[requests.length] : script;
      const seen = describe(request);
      requests.push(seen);
      if (step === undefined) throw new Error(`The script has no step ${requests.length}`);
      const reply = typeof step === 'function' ? await step(seen) : step;
      const { text = '', calls = [] } = typeof reply === 'string' ? { text: reply } : reply;
      for (const word of text.match(/\s*\S+|\s+/g) ?? []) onText(word);
      const parts: Part[] = calls.map(({ name, args = {} }) => ({
        type: 'call',
        id: '',
        name,
        arguments: JSON.stringify(args),
      }));
      if (text) parts.unshift({ type: 'text', text });
      const usage = countTokens && {
        inputTokens: countTokens(promptOf(request)),
        outputTokens: countTokens(written(parts)),
        cacheReadTokens: 0,
        cacheWriteTokens: 0,
      };
      return { parts, stop: 'complete', version: 'script', usage: usage ?? null, costUsd: 0 };
    },
  };
}

function written(parts: Part[]): string {
  return parts.map((part) => (part.type === 'call' ? `${part.name} ${part.arguments}` : textOf([part]))).join('\n');
}

function promptOf({ system, tools, messages }: ModelRequest): string {
  const said = messages.map((each) => `${each.role}: ${each.role === 'assistant' ? written(each.parts) : each.text}`);
  return [system, JSON.stringify(tools), ...said].join('\n');
}

function describe(request: ModelRequest): ScriptedRequest {
  const { messages } = request;
  const start = messages.findLastIndex((message) => message.role === 'user' && ABOVE_INPUT.test(message.text));
  const asked = messages[start];
  const results = messages.slice(start).flatMap((message) => {
    if (message.role !== 'tool') return [];
    const { name, text, isError } = message;
    return [{ name, label: LABEL.exec(text)?.[1], text: text.replace(LABEL, ''), isError }];
  });
  return { ...request, input: asked?.role === 'user' ? asked.text.replace(ABOVE_INPUT, '') : '', results };
}
