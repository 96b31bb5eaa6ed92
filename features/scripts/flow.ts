// What of a script's own text can reach its output. In doubt it errs towards yes.
// What only selects or orders data, such as a threshold or an index, reaches nothing.
import type { AnyNode, CallExpression, NewExpression, Program } from 'acorn';
import { full } from 'acorn-walk';
import {
  bindingsIn,
  isFunction,
  type Maybe,
  memberOf,
  nameOf,
  nameOfCallee,
  type Origin,
  SCALING,
  wordsOf,
} from './bindings.ts';

export interface Flow {
  /** `scales` is set if it only multiplies or divides something that varies. */
  numbers: { value: number; scales: boolean }[];
  texts: string[];
  /** The names of the fields that are read. */
  fields: Set<string>;
  /** Fields are also read by names that the text does not show. */
  readsAnyField: boolean;
  isRandom: boolean;
}

const TESTING = wordsOf('== != === !== < <= > >= in instanceof ! typeof void delete');
/** Methods whose arguments choose a part or a form of their receiver, and add nothing to it. */
const SELECTING = wordsOf(
  'filter find findLast sort toSorted slice substring substr at get flat split match matchAll toFixed toPrecision toString toLocaleString charAt padStart padEnd',
);
/** Members that tell only how many, where or whether. */
const MEASURING = wordsOf(
  'length size some every includes has indexOf findIndex startsWith endsWith test localeCompare',
);
/** Functions whose later arguments are options. */
const FORMATTING = wordsOf('stringify parseInt groupBy');

/** The nodes that give a function's result. Those of the functions inside it count too. */
function returnsOf(body: AnyNode): AnyNode[] {
  if (body.type !== 'BlockStatement') return [body];
  const found: AnyNode[] = [];
  full(body, (node) => {
    if ((node.type === 'ReturnStatement' || node.type === 'YieldExpression') && node.argument)
      found.push(node.argument);
  });
  return found;
}

const from = (nodes: Maybe[], scales = false): Origin[] => nodes.flatMap((node) => (node ? { node, scales } : []));

/** `isTool` says whether a function of that name is one of the agent's tools. */
export function flowOf(tree: Program, isTool: (name: string) => boolean): Flow {
  const { origins, outputs } = bindingsIn(tree);
  const flow: Flow = { numbers: [], texts: [], fields: new Set(), readsAnyField: false, isRandom: false };

  function isConstant(node: AnyNode, through: string[] = []): boolean {
    if (node.type === 'BinaryExpression') return isConstant(node.left, through) && isConstant(node.right, through);
    if (node.type === 'UnaryExpression') return isConstant(node.argument, through);
    if (node.type !== 'Identifier') return node.type === 'Literal';
    const [only, another] = origins.get(node.name) ?? [];
    return !!only && !another && !through.includes(node.name) && isConstant(only.node, [...through, node.name]);
  }

  function behindCall(call: CallExpression | NewExpression, scales: boolean): Origin[] {
    const { callee, arguments: given } = call;
    const name = nameOfCallee(call) ?? '';
    const receiver = callee.type === 'MemberExpression' ? callee.object : undefined;
    const holder = nameOf(receiver);
    if (holder === 'tools' || (!receiver && isTool(name) && !origins.has(name))) return [];
    if (receiver && MEASURING.has(name)) return [];
    if (holder === 'Math' && name === 'random') flow.isRandom = true;
    if (holder === 'Object' && (name === 'values' || name === 'entries')) flow.readsAnyField = true;
    // A function of the script's own has its arguments bound to its parameters.
    const addsNothing = receiver ? SELECTING.has(name) : origins.get(name)?.every(({ node }) => isFunction(node));
    const values = addsNothing ? [] : FORMATTING.has(name) ? given.slice(0, 1) : given;
    return [...from([receiver ?? callee]), ...from(values, scales && holder === 'Math')];
  }

  /** Notes what a node itself adds to the output, and gives the nodes that its value is made from. */
  function behind(node: AnyNode, scales: boolean): Origin[] {
    switch (node.type) {
      case 'Literal':
        if (typeof node.value === 'string') flow.texts.push(node.value);
        else if (typeof node.value === 'number' || node.bigint)
          flow.numbers.push({ value: Number(node.value), scales });
        return [];
      case 'TemplateLiteral':
        flow.texts.push(...node.quasis.map(({ value }) => value.cooked ?? value.raw));
        return from(node.expressions);
      case 'TaggedTemplateExpression':
        return from([node.tag, node.quasi]);
      case 'Identifier':
      case 'ThisExpression':
        return (origins.get(nameOf(node) ?? '') ?? []).map((each) => ({ ...each, scales: scales || each.scales }));
      case 'MemberExpression': {
        const field = memberOf(node);
        if (field === undefined) flow.readsAnyField = true;
        return MEASURING.has(field ?? '') ? [] : [{ node: node.object, field, scales }];
      }
      case 'BinaryExpression':
        if (TESTING.has(node.operator)) return [];
        return from([node.left, node.right], isConstant(node) ? scales : SCALING.has(node.operator));
      case 'UnaryExpression':
        return TESTING.has(node.operator) ? [] : from([node.argument], scales);
      case 'LogicalExpression':
      case 'AssignmentExpression':
        return from([node.left, node.right], scales);
      case 'ConditionalExpression':
        return from([node.consequent, node.alternate], scales);
      case 'SequenceExpression':
        return from([node.expressions.at(-1)], scales);
      case 'AwaitExpression':
      case 'SpreadElement':
      case 'UpdateExpression':
        return from([node.argument]);
      case 'ChainExpression':
        return from([node.expression], scales);
      case 'ArrayExpression':
        return from(node.elements);
      case 'ObjectExpression':
        return from(node.properties);
      case 'Property':
      case 'PropertyDefinition':
      case 'MethodDefinition':
        return from([node.computed || node.key.type === 'Literal' ? node.key : null, node.value]);
      case 'ClassDeclaration':
      case 'ClassExpression':
        return [...from(node.body.body), ...(origins.get('this') ?? [])];
      case 'CallExpression':
      case 'NewExpression':
        return behindCall(node, scales);
      default:
        return isFunction(node) ? from(returnsOf(node.body)) : [];
    }
  }

  const visited = { plain: new Set<AnyNode>(), scaling: new Set<AnyNode>() };
  const due = from(outputs);
  for (const { node, field, scales = false } of due) {
    if (field) flow.fields.add(field);
    const seen = scales ? visited.scaling : visited.plain;
    if (!seen.has(node)) due.push(...behind(node, scales));
    seen.add(node);
  }
  return flow;
}
