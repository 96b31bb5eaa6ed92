// A model writes a script without seeing the results that it will read. These say where it guessed wrong.
import type { Program } from 'acorn';
import { full } from 'acorn-walk';
import type { Manifest } from '../../core/session/manifest.ts';
import { isJsonObject, type Json, resultValue } from '../../values/json.ts';
import { clip } from '../../values/text.ts';
import { functionsOf } from './functions.ts';

const MAX = { fields: 30, depth: 4, chars: 600 };
const BUILT_IN_FIELDS = new Set(
  'length size message name stack cause status value reason index groups prototype'.split(' '),
);

/** A value's type, with no value in it. A key that is no plain name may be data, so it is left out. */
function shapeOf(value: Json | undefined, depth = 0): string {
  if (Array.isArray(value)) return value.length > 0 ? `${shapeOf(value[0], depth)}[]` : '[]';
  if (!isJsonObject(value)) return value === null ? 'null' : typeof value;
  const entries = Object.entries(value);
  if (depth >= MAX.depth) return 'object';
  if (entries.some(([key]) => !/^[A-Za-z_]\w*$/.test(key)))
    return `Record<string, ${shapeOf(entries[0]?.[1], depth + 1)}>`;
  return `{ ${entries
    .slice(0, MAX.fields)
    .map(([key, each]) => `${key}: ${shapeOf(each, depth + 1)}`)
    .join(', ')} }`;
}

/** The fields that the script reads and does not write itself, and the names that it calls. */
function namesIn(tree: Program) {
  const [read, own, called] = [new Set<string>(), new Set<string>(), new Set<string>()];
  full(tree, (node) => {
    const member = (each: typeof node) =>
      each.type === 'MemberExpression' && !each.computed && each.property.type === 'Identifier'
        ? each.property.name
        : '';
    if (
      node.type === 'MemberExpression' &&
      !(node.object.type === 'Identifier' && /^[A-Z]|^(tools|console)$/.test(node.object.name))
    )
      read.add(member(node));
    if (node.type === 'AssignmentExpression') own.add(member(node.left));
    if (node.type === 'CallExpression') {
      own.add(member(node.callee));
      called.add(node.callee.type === 'Identifier' ? node.callee.name : member(node.callee));
    }
    if (node.type !== 'ObjectExpression' && node.type !== 'ObjectPattern') return;
    for (const each of node.properties)
      if (each.type === 'Property' && each.key.type === 'Identifier')
        (node.type === 'ObjectPattern' ? read : own).add(each.key.name);
  });
  return { read: [...read].filter((name) => name && !own.has(name) && !BUILT_IN_FIELDS.has(name)), called };
}

function isTruncated({ text }: { text: string }): boolean {
  const value = text.includes('"truncated"') ? resultValue(text) : null;
  return isJsonObject(value) && Boolean(value.truncated);
}

interface Outcome {
  sources: { tool: string; text: string }[];
  hasFailed: boolean;
  gaveNothing: boolean;
  manifest: Manifest;
}

export function hintsFor(tree: Program, { sources, hasFailed, gaveNothing, manifest }: Outcome): string[] {
  const { read, called } = namesIn(tree);
  const functions = functionsOf(manifest);
  const absent =
    sources.length > 0 ? read.filter((name) => !sources.some(({ text }) => text.includes(`"${name}"`))) : [];
  const barred = manifest.tools.filter(
    ({ name, alias }) => !functions.has(alias) && (called.has(name) || called.has(alias)),
  );
  // The model does not see these results, so it would take a sum of the first rows for that of all.
  const truncated = read.includes('truncated') ? [] : sources.filter(isTruncated).map(({ tool }) => tool);
  const relay = manifest.relay?.name;
  const firsts =
    hasFailed || absent.length > 0 ? new Map(sources.toReversed().map(({ tool, text }) => [tool, text])) : [];
  return [
    ...(absent.length > 0
      ? [`No result has the field ${absent.slice(0, 5).join(' or ')}, which the script reads.`]
      : []),
    ...[...firsts].map(([tool, text]) => `${tool} gives ${clip(shapeOf(resultValue(text)), MAX.chars)}.`),
    ...[...new Set(truncated)].map(
      (tool) =>
        `${tool} gave only a part of its rows, and said so in "truncated". The script's result may be incomplete.`,
    ),
    ...(relay && called.has(relay) ? [`A script has no ${relay}. It calls each tool by its name, listed or not.`] : []),
    ...barred.map(({ alias }) => `A script cannot call ${alias}. Call it yourself.`),
    ...(gaveNothing && sources.length === 0
      ? ['The script made no call and returned nothing. If it defines a function, call it.']
      : []),
  ];
}
