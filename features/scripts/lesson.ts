// A script that worked, with its texts and numbers as holes, so that it can be learned as a procedure.
import type { AnyNode, Program } from 'acorn';
import { ancestor } from 'acorn-walk';
import type { Manifest } from '../../core/session/manifest.ts';
import type { Lesson } from '../../core/types/lessons.ts';
import { LIMITS } from '../../values/limits.ts';
import { nameOf } from './bindings.ts';
import { functionsOf } from './functions.ts';

/** With these a script can call a function that its text does not name. */
const INDIRECT = /\b(?:tools\b(?!\.)|globalThis|this|eval|Function|constructor)\b/;

/** The field that a value is given for, or compared with. */
function nameBeside(parent: AnyNode | undefined): string | undefined {
  if (parent?.type === 'Property') return nameOf(parent.key);
  if (parent?.type === 'VariableDeclarator') return nameOf(parent.id);
  return parent?.type === 'BinaryExpression' && parent.left.type === 'MemberExpression'
    ? nameOf(parent.left.property)
    : undefined;
}

export function lessonOf(code: string, tree: Program, manifest: Manifest): Lesson | undefined {
  if (/\$\d/.test(code) || code.length > LIMITS.procedureChars) return undefined;
  const holes: { start: number; end: number; name: string; value: string | number }[] = [];
  ancestor(tree, {
    Literal({ value, start, end }, _, ancestors) {
      const isData = typeof value === 'string' ? /[\p{L}\p{N}]/u.test(value) : typeof value === 'number' && value > 1;
      const name = nameBeside(ancestors.at(-2) as AnyNode) ?? 'value';
      if (isData) holes.push({ start, end, name, value: value as string | number });
    },
  });
  holes.sort((one, other) => one.start - other.start);
  const text = holes.reduceRight(
    (rest, { start, end }, at) => `${rest.slice(0, start)}$${at + 1} ${rest.slice(end)}`,
    code,
  );
  const namesEffect = [...functionsOf(manifest)].some(([name, { tier }]) => tier !== 'read' && code.includes(name));
  return {
    kind: 'procedure',
    text: text.replace(/(?<=\$\d+) (?![\w.])/g, '').trim(),
    statement: { argument: 'code', language: 'javascript', mayChange: namesEffect || INDIRECT.test(code) || undefined },
    values: holes.map(({ name, value }) => ({ name, value })),
  };
}
