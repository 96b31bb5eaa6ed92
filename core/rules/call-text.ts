// A tool call that a model wrote as text, and that its server did not take for one.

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
  react: new RegExp(String.raw`^Action: ?${NAME}\s+Action Input:`, 'gm'),
};

export function holdsCall(text: string, toolNames: string[]): boolean {
  const names = (form: RegExp) => [...text.matchAll(form)].some(([, name = '']) => toolNames.includes(name));
  return MARKS.test(text) || (ARGUMENTS.test(text) && names(NAMED.json)) || names(NAMED.code) || names(NAMED.react);
}
