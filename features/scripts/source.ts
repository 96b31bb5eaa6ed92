// A script as a model wrote it, made ready to run.
import { type AnyNode, type Program, parse, parseExpressionAt } from 'acorn';
import { ancestor, simple } from 'acorn-walk';
import type { Parsed } from '../../values/json.ts';
import { messageOf } from '../../values/text.ts';
import { memberOf } from './bindings.ts';

const FENCED = /^\s*```\w*[ \t]*(\n.*)```\s*$/s;

export interface Source {
  /** Without a fence, and with a call if it was only a function. */
  code: string;
  tree: Program;
  /** The fields that it reads with no thought that they could be missing. */
  fields: string[];
  /**
   * An expression whose value is the script, as an async function. Its lines are those of the code. It calls its
   * argument with each call's value that it drops, as QuickJS does not tell of a rejection that nothing handles.
   */
  wrapped: string;
}

const OPTIONS = { ecmaVersion: 'latest', allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true } as const;

/** A script that is one function with no parameters means that function's body. */
function called(code: string): string {
  try {
    const node = parseExpressionAt(code, 0, OPTIONS);
    const isWhole = 'params' in node && node.params.length === 0 && /^[\s;]*$/.test(code.slice(node.end));
    return isWhole ? `(${code.slice(0, node.end)})()` : code;
  } catch {
    return code;
  }
}

function fieldsReliedOn(tree: Program): string[] {
  const [read, doubted] = [new Set<string>(), new Set<string>()];
  ancestor(tree, {
    MemberExpression(node, _, ancestors) {
      const parent = ancestors.at(-2) as AnyNode;
      const hasFallback =
        node.optional ||
        (parent.type === 'LogicalExpression' && parent.operator !== '&&' && parent.left === node) ||
        (parent.type === 'UnaryExpression' && parent.operator === 'typeof');
      const name = node.computed ? undefined : memberOf(node);
      if (name) (hasFallback ? doubted : read).add(name);
    },
  });
  return [...read].filter((name) => !doubted.has(name) && name !== 'then');
}

/** A last statement that is an expression gives the script's result, as in a console. */
export function readSource(given: string): Parsed<Source> {
  const code = called(FENCED.exec(given)?.[1] ?? given);
  let tree: Program;
  try {
    tree = parse(code, OPTIONS);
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
  return {
    ok: true,
    value: { code, tree, fields: fieldsReliedOn(tree), wrapped: `(async function ($dropped) { ${body}\n})` },
  };
}
