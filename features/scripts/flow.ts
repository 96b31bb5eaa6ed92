// What of a script's own text can reach its output. In doubt it errs towards yes.
// What only selects or orders data, such as a threshold or an index, reaches nothing.
import type { AnyNode, BinaryExpression, CallExpression, NewExpression, Program } from 'acorn';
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
  type Use,
  wordsOf,
} from './bindings.ts';

export interface Flow {
  numbers: { value: number; use: Use }[];
  texts: { value: string; use: Use }[];
  /** The names of the fields that are read. */
  fields: Set<string>;
  /** Fields are also read by names that the text does not show. */
  readsAnyField: boolean;
  isRandom: boolean;
}

const TESTING = wordsOf('== != === !== < <= > >= in instanceof ! typeof void delete');
/** Methods whose arguments choose a part or a form of their receiver, and add nothing to it. */
const SELECTING = wordsOf(
  'filter find findLast sort toSorted slice substring substr at get flat split match matchAll toFixed toPrecision toString toLocaleString charAt padStart padEnd repeat splice',
);
/** Members that tell only how many, where or whether. */
const MEASURING = wordsOf(
  'length size some every includes has indexOf findIndex startsWith endsWith test localeCompare',
);
/** Functions whose later arguments are options. */
const FORMATTING = wordsOf('stringify parseInt');
/** Functions that move values about, and change none. */
const COPYING = wordsOf(
  'map flatMap filter find sort toSorted reverse slice concat flat join stringify entries fromEntries values from assign all allSettled then catch groupBy',
);
const HOUR_MS = 3_600_000;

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

const from = (nodes: Maybe[], use: Use): Origin[] => nodes.flatMap((node) => (node ? { node, use } : []));
/** The use of a value's parts. Only a number as a whole scales another. */
const ofParts = (use: Use) => (use === 'scale' ? 'operand' : use);

/** Whether `+` puts words together here, rather than figures. */
const isWording = (node: AnyNode): boolean =>
  node.type === 'BinaryExpression'
    ? node.operator === '+' && (isWording(node.left) || isWording(node.right))
    : node.type === 'Literal' && typeof node.value === 'string' && /[^\d.,]/.test(node.value);

const isArrayLength = (node: AnyNode) =>
  node.type === 'ObjectExpression' &&
  node.properties.every((each) => each.type === 'Property' && nameOf(each.key) === 'length');

/** The flow into the output, and into each argument of a tool. `key` is undefined where the text does not show it. */
export interface Flows extends Flow {
  intoTools: { name: string; key?: string; fields: Set<string> }[];
}

/** `isTool` says whether a function of that name is one of the agent's tools. */
export function flowOf(tree: Program, isTool: (name: string) => boolean): Flows {
  const { origins, outputs, calls } = bindingsIn(tree);
  const quoted: string[] = [];
  full(tree, (node) => {
    if (node.type === 'Literal' && typeof node.value === 'string') quoted.push(node.value);
  });
  const callsTool = (call: CallExpression | NewExpression) => {
    const name = nameOfCallee(call) ?? '';
    return call.callee.type === 'MemberExpression'
      ? nameOf(call.callee.object) === 'tools'
      : isTool(name) && !origins.has(name);
  };
  const traced = (ends: AnyNode[]) => {
    const flow = trace(ends, origins, callsTool);
    // As in `sumOf(rows, 'salary')`.
    if (flow.readsAnyField) for (const name of quoted) flow.fields.add(name);
    return flow;
  };
  const intoTools = calls.filter(callsTool).flatMap((call) =>
    call.arguments
      .flatMap((given): AnyNode[] => (given.type === 'ObjectExpression' ? given.properties : [given]))
      .map((node) => ({
        name: nameOfCallee(call) ?? '',
        key: node.type === 'Property' && !node.computed ? nameOf(node.key) : undefined,
        fields: traced([node]).fields,
      })),
  );
  return { ...traced(outputs), intoTools };
}

function trace(
  ends: AnyNode[],
  origins: Map<string, Origin[]>,
  callsTool: (call: CallExpression | NewExpression) => boolean,
): Flow {
  const flow: Flow = { numbers: [], texts: [], fields: new Set(), readsAnyField: false, isRandom: false };

  function isConstant(node: AnyNode, through: string[] = []): boolean {
    if (node.type === 'BinaryExpression') return isConstant(node.left, through) && isConstant(node.right, through);
    if (node.type === 'UnaryExpression') return isConstant(node.argument, through);
    if (node.type !== 'Identifier') return node.type === 'Literal';
    const [only, another] = origins.get(node.name) ?? [];
    return !!only && !another && !through.includes(node.name) && isConstant(only.node, [...through, node.name]);
  }

  /** The value of a constant that is a product. */
  function productOf(node: AnyNode): number {
    if (node.type === 'Literal') return Number(node.value);
    if (node.type === 'BinaryExpression' && node.operator === '*') return productOf(node.left) * productOf(node.right);
    const [only] = origins.get(nameOf(node) ?? '') ?? [];
    return only ? productOf(only.node) : Number.NaN;
  }

  /** Constants scale only if what they make does, or is a span of time, such as `7 * 24 * 60 * 60 * 1000`. */
  const scales = (node: BinaryExpression, use: Use) =>
    isConstant(node) ? use === 'scale' || productOf(node) % HOUR_MS === 0 : SCALING.has(node.operator);

  function behindCall(call: CallExpression | NewExpression, use: Use): Origin[] {
    const { callee, arguments: given } = call;
    const name = nameOfCallee(call) ?? '';
    const receiver = callee.type === 'MemberExpression' ? callee.object : undefined;
    const holder = nameOf(receiver);
    if (callsTool(call) || (name === 'Array' && given.length === 1)) return [];
    if (receiver && MEASURING.has(name)) return [];
    if (holder === 'Math' && name === 'random') flow.isRandom = true;
    if (holder === 'Object' && (name === 'values' || name === 'entries')) flow.readsAnyField = true;
    // A function of the script's own has its arguments bound to its parameters.
    const isOwn = !receiver && origins.get(name)?.every(({ node }) => isFunction(node));
    const addsNothing = isOwn || (receiver && SELECTING.has(name));
    const inner = isOwn || COPYING.has(name) ? ofParts(use) : 'operand';
    // The callback's parameters are bound to the rows, so those count only where it uses them.
    if (/^(map|flatMap)$/.test(name) && given[0] && isFunction(given[0])) return from(given, inner);
    if (name === 'groupBy') return [...from(given.slice(0, 1), inner), ...from(given.slice(1), 'key')];
    if (holder === 'Math' && name === 'pow' && !given.every((each) => isConstant(each))) return from(given, 'scale');
    const values = addsNothing ? [] : FORMATTING.has(name) ? given.slice(0, 1) : given;
    return [
      ...from([receiver ?? callee], inner),
      ...from(
        values.filter((each) => !isArrayLength(each)),
        use === 'scale' && holder === 'Math' ? use : inner,
      ),
    ];
  }

  /** Notes what a node itself adds to the output, and gives the nodes that its value is made from. */
  function behind(node: AnyNode, use: Use): Origin[] {
    switch (node.type) {
      case 'Literal':
        if (typeof node.value === 'string') flow.texts.push({ value: node.value, use });
        else if (typeof node.value === 'number' || node.bigint) flow.numbers.push({ value: Number(node.value), use });
        return [];
      case 'TemplateLiteral':
        flow.texts.push(...node.quasis.map(({ value }) => ({ value: value.cooked ?? value.raw, use })));
        return from(node.expressions, ofParts(use));
      case 'TaggedTemplateExpression':
        return from([node.tag, node.quasi], 'operand');
      case 'Identifier':
      case 'ThisExpression':
        return (origins.get(nameOf(node) ?? '') ?? []).map((each) => ({
          ...each,
          use: use === 'scale' && each.use !== 'key' ? use : (each.use ?? use),
        }));
      case 'MemberExpression': {
        const field = memberOf(node);
        if (field === undefined) flow.readsAnyField = true;
        return MEASURING.has(field ?? '') ? [] : [{ node: node.object, field, use }];
      }
      case 'BinaryExpression':
        if (TESTING.has(node.operator)) return [];
        if (isWording(node)) return from([node.left, node.right], ofParts(use));
        return from([node.left, node.right], scales(node, use) ? 'scale' : 'operand');
      case 'UnaryExpression':
        return TESTING.has(node.operator) ? [] : from([node.argument], use === 'scale' ? use : 'operand');
      case 'LogicalExpression':
      case 'AssignmentExpression':
        return from([node.left, node.right], use);
      case 'ConditionalExpression':
        return from([node.consequent, node.alternate], use);
      case 'SequenceExpression':
        return from([node.expressions.at(-1)], use);
      case 'AwaitExpression':
      case 'SpreadElement':
        return from([node.argument], ofParts(use));
      case 'UpdateExpression':
        return from([node.argument], 'operand');
      case 'ChainExpression':
        return from([node.expression], use);
      case 'ArrayExpression':
        return from(node.elements, ofParts(use));
      case 'ObjectExpression':
        return from(node.properties, ofParts(use));
      case 'Property':
      case 'PropertyDefinition':
      case 'MethodDefinition':
        return [
          ...from([node.computed || node.key.type === 'Literal' ? node.key : null], 'key'),
          ...from([node.value], ofParts(use)),
        ];
      case 'ClassDeclaration':
      case 'ClassExpression':
        return [...from(node.body.body, 'operand'), ...(origins.get('this') ?? [])];
      case 'CallExpression':
      case 'NewExpression':
        return behindCall(node, use);
      default:
        return isFunction(node) ? from(returnsOf(node.body), ofParts(use)) : [];
    }
  }

  const visited = new Map<AnyNode, Set<Use>>();
  const due = from(ends, 'copy');
  for (const { node, field, use = 'operand' } of due) {
    if (field) flow.fields.add(field);
    const seen = visited.get(node) ?? new Set();
    if (!seen.has(use)) due.push(...behind(node, use));
    visited.set(node, seen.add(use));
  }
  return flow;
}
