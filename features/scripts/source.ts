// A script as a model wrote it, made ready to run.
import { type Program, parse } from 'acorn';
import type { Parsed } from '../../values/json.ts';
import { messageOf } from '../../values/text.ts';

const FENCED = /^\s*```\w*[ \t]*(\n.*)```\s*$/s;

export interface Source {
  tree: Program;
  /** An expression whose value is the script, as an async function. Its lines are those of the code. */
  wrapped: string;
}

/** A last statement that is an expression gives the script's result, as in a console. */
export function readSource(given: string): Parsed<Source> {
  const code = FENCED.exec(given)?.[1] ?? given;
  let tree: Program;
  try {
    tree = parse(code, { ecmaVersion: 'latest', allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true });
  } catch (error) {
    return {
      ok: false,
      problem: `SyntaxError: ${messageOf(error)}. Write plain JavaScript, with no types or imports.`,
    };
  }
  const last = tree.body.at(-1);
  const body =
    last?.type === 'ExpressionStatement' ? `${code.slice(0, last.start)};return ${code.slice(last.start)}` : code;
  return { ok: true, value: { tree, wrapped: `(async function () { ${body}\n})` } };
}
