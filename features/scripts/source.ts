// A script as a model wrote it, made ready to run.
import { type Program, parse } from 'acorn';
import { simple } from 'acorn-walk';
import type { Parsed } from '../../values/json.ts';
import { messageOf } from '../../values/text.ts';

const FENCED = /^\s*```\w*[ \t]*(\n.*)```\s*$/s;

export interface Source {
  tree: Program;
  /**
   * An expression whose value is the script, as an async function. Its lines are those of the code. It calls its
   * argument with each call's value that it drops, as QuickJS does not tell of a rejection that nothing handles.
   */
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
  const insertions: [number, string][] = [];
  simple(tree, {
    ExpressionStatement(statement) {
      const { type, start, end } = statement.expression;
      if (statement === last) insertions.push([statement.start, ';return ']);
      else if (type === 'CallExpression') insertions.push([start, '$dropped('], [end, ')']);
    },
  });
  const body = insertions
    .sort(([one], [other]) => one - other)
    .reduceRight((text, [at, added]) => text.slice(0, at) + added + text.slice(at), code);
  return { ok: true, value: { tree, wrapped: `(async function ($dropped) { ${body}\n})` } };
}
