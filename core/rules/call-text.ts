// A tool call that a model wrote as text, and that its server did not take for one.

import { matchAt } from '../../grounding/characters.ts';
import { isJsonObject, type Json, parseJson } from '../../values/json.ts';
import { markLongNumbers, stringifyMarked } from '../../values/numbers.ts';
import type { CallPart } from '../types/transcript.ts';

/** The marks that chat templates put around a call. */
const MARKS = new RegExp(
  [
    /<\/?(?:\w+:)?(?:tool_?calls?|tool_use|function_?calls?)\b[^>]{0,80}>/,
    /<(?:\w+:)?(?:function[= ]|invoke name=)/,
    /<[|｜][^<>\n]{0,30}(?:tool[_▁ ]?call|python_tag|python_start|START_ACTION|action_start)[^<>\n]{0,30}>/,
    /<start_function_call>|\[TOOL_(?:CALLS|REQUEST)\]|\bfunctools\[|```tool_(?:code|call)|\bto=functions\.|✿FUNCTION✿/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

const NAME = String.raw`(?:functions\.|default_api\.)?([\w.:/-]{1,128})`;
const ARGUMENTS = /["'](?:arguments|parameters|args|input|action_input|tool_input)["']\s*:/;

/** Forms that have no mark. Each counts only if it names one of the agent's tools. */
const NAMED = {
  json: new RegExp(
    String.raw`["'](?:name|tool|tool_name|function|action|recipient_name)["']\s*:\s*["']${NAME}["']`,
    'g',
  ),
  /** `get_order(id="A1")` or `get_order {"id": …}`, where it starts a line. */
  code: new RegExp(
    String.raw`^[ \t[\x60>]{0,16}(?:print\()?${NAME}\s{0,4}(?:\(\s*(?:\)|\{|\w+\s*[=:]|["'])|\{\s*["}])`,
    'gm',
  ),
  /** `</get_order>`, or `{"get_order": {`. */
  wrapped: new RegExp(String.raw`(?:</|\{\s{0,8}")${NAME}(?:>|"\s{0,4}:\s{0,4}\{)`, 'g'),
  react: new RegExp(String.raw`^Action: ?${NAME}\s+Action Input:`, 'gm'),
};

export function holdsCall(text: string, toolNames: string[]): boolean {
  const names = (form: RegExp) => [...text.matchAll(form)].some(([, name = '']) => toolNames.includes(name));
  if (MARKS.test(text) || (ARGUMENTS.test(text) && names(NAMED.json))) return true;
  if (names(NAMED.code) || names(NAMED.wrapped) || names(NAMED.react)) return true;
  // The text may also call a tool that does not exist.
  const { calls, isAll } = leadingCalls(text, (name) => /^[a-z][\w.-]*$/.test(name));
  return toolNames.length > 0 && calls.length > 0 && (isAll || text.trimStart().startsWith('<'));
}

/** What may stand before a call, or between two: tags, special tokens, a code fence, and a list's punctuation. */
const WRAPPING = /(?:\s|<[^<>{}\n]{1,40}>|\[TOOL_\w+\]|functools|```\w*|[[\],;]){0,200}/y;
const STRUCTURE = /"(?:[^"\\]|\\.)*"|[{}]/gs;

/**
 * The calls that a reply opens with, if it wrote them as JSON. A later call may be a quotation, and is ignored with all
 * the text after the opening calls. A call with an effect may be an example, so it counts only if the reply holds
 * nothing but calls, and no code fence.
 */
export function callsWrittenIn(text: string, toolNames: string[], effects: string[] = []): CallPart[] {
  const { calls, isAll } = leadingCalls(text, (name) => toolNames.includes(name));
  return isAll || !calls.some(({ name }) => effects.includes(name)) ? calls : [];
}

function leadingCalls(text: string, isKnown: (name: string) => boolean): { calls: CallPart[]; isAll: boolean } {
  const calls = new Map<string, CallPart>();
  let isFenced = false;
  for (let at = 0; ; ) {
    const wrapping = matchAt(WRAPPING, text, at)?.[0] ?? '';
    isFenced ||= wrapping.includes('```');
    at += wrapping.length;
    const json = objectAt(text, at);
    const parsed = parseJson(markLongNumbers(json));
    const call = parsed.ok && callIn(parsed.value);
    if (!call || !isKnown(call.name)) return { calls: [...calls.values()], isAll: at === text.length && !isFenced };
    calls.set(call.name + call.arguments, call);
    at += json.length;
  }
}

function objectAt(text: string, start: number): string {
  if (text[start] !== '{') return '';
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(STRUCTURE)) {
    if (token === '{') depth += 1;
    if (token === '}' && --depth === 0) return text.slice(start, start + index + 1);
  }
  return '';
}

function callIn(value: Json): CallPart | undefined {
  const call = isJsonObject(value) && isJsonObject(value.function) ? value.function : value;
  if (!isJsonObject(call) || typeof call.name !== 'string') return undefined;
  const given = call.arguments ?? call.parameters;
  // A tool's own definition has a name and parameters too.
  if (given === undefined || 'description' in call) return undefined;
  return {
    type: 'call',
    id: '',
    name: call.name,
    arguments: typeof given === 'string' ? given : stringifyMarked(given),
  };
}
