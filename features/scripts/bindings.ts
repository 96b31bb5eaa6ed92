// The values that each name in a script may take. It goes by names, and not by scopes or order.
import type { AnyNode, CallExpression, MemberExpression, NewExpression, Program } from 'acorn';
import { full } from 'acorn-walk';

export type Maybe = AnyNode | null | undefined;

/** A value that a name may take: `node`, or its `field`. */
export interface Origin {
  node: AnyNode;
  field?: string;
  scales?: boolean;
}

export const wordsOf = (text: string) => new Set(text.split(' '));
export const SCALING = wordsOf('* / % ** *= /= %= **=');
const STORING = wordsOf('push unshift set add splice fill');

export const isFunction = (node: AnyNode) => 'params' in node;

function keyOf(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === 'Literal') return String(key.value);
  return key.type === 'Identifier' && !computed ? key.name : undefined;
}

export const memberOf = ({ property, computed }: MemberExpression) => keyOf(property, computed);

export const nameOfCallee = ({ callee }: CallExpression | NewExpression) =>
  callee.type === 'MemberExpression' ? memberOf(callee) : callee.type === 'Identifier' ? callee.name : undefined;

export const nameOf = (node: Maybe) =>
  node?.type === 'Identifier' ? node.name : node?.type === 'ThisExpression' ? 'this' : undefined;

/** What else changes when a value is assigned to `target`. To assign to a field changes the whole object. */
function partsOfTarget(target: AnyNode, origin: Origin): [Maybe, Origin][] {
  switch (target.type) {
    case 'MemberExpression':
      return [origin, ...(target.computed ? [{ node: target.property }] : [])].map((each) => [target.object, each]);
    case 'CallExpression':
      return [[target.callee, origin]];
    case 'AssignmentPattern':
      return [[target.left, origin]];
    case 'RestElement':
      return [[target.argument, origin]];
    case 'VariableDeclaration':
      return [[target.declarations[0]?.id, origin]];
    case 'ArrayPattern':
      return target.elements.map((element) => [element, origin]);
    case 'ObjectPattern':
      return target.properties.map((each) =>
        each.type === 'RestElement'
          ? [each, origin]
          : [each.value, { ...origin, field: keyOf(each.key, each.computed) }],
      );
    default:
      return [];
  }
}

/** Every value that each name may take, and the nodes whose value the model is shown. */
export function bindingsIn(tree: Program) {
  const origins = new Map<string, Origin[]>();
  const outputs: AnyNode[] = [];
  const calls: (CallExpression | NewExpression)[] = [];
  const functions: AnyNode[] = [];

  function bind(target: Maybe, origin: Origin): void {
    const name = nameOf(target);
    if (name !== undefined) origins.set(name, [...(origins.get(name) ?? []), origin]);
    for (const [part, from] of target ? partsOfTarget(target, origin) : []) bind(part, from);
  }
  const bindParameters = (node: AnyNode, given: AnyNode[]) => {
    for (const parameter of isFunction(node) ? node.params : [])
      for (const each of given) bind(parameter, { node: each });
  };

  full(tree, (node) => {
    if (isFunction(node)) functions.push(node);
    if (node.type === 'VariableDeclarator' && node.init) bind(node.id, { node: node.init });
    else if (node.type === 'AssignmentExpression')
      bind(node.left, { node: node.right, scales: SCALING.has(node.operator) });
    else if (node.type === 'UpdateExpression') bind(node.argument, { node });
    else if (node.type === 'AssignmentPattern') bind(node.left, { node: node.right });
    else if (node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration') bind(node.id, { node });
    else if (node.type === 'ForOfStatement' || node.type === 'ForInStatement') bind(node.left, { node: node.right });
    else if (node.type === 'ThrowStatement') outputs.push(node.argument);
    else if (node.type === 'CallExpression' || node.type === 'NewExpression') calls.push(node);
  });
  full(tree, (node) => {
    const isOwn = () => !functions.some(({ start, end }) => start <= node.start && node.end <= end);
    if (node.type === 'ReturnStatement' && node.argument && isOwn()) outputs.push(node.argument);
  });
  const last = tree.body.at(-1);
  if (last?.type === 'ExpressionStatement') outputs.push(last.expression);

  const functionsNamed = (node: AnyNode) =>
    node.type === 'Identifier' ? (origins.get(node.name) ?? []).map((origin) => origin.node) : [node];
  for (const call of calls) {
    const { callee, arguments: given } = call;
    const receiver = callee.type === 'MemberExpression' ? callee.object : undefined;
    const name = nameOfCallee(call) ?? '';
    const stored = receiver && STORING.has(name) ? receiver : name === 'assign' ? given[0] : undefined;
    for (const node of given) bind(stored, { node });
    if (receiver?.type === 'Identifier' && receiver.name === 'console') outputs.push(...given);
    for (const target of functionsNamed(callee))
      for (const [index, node] of given.entries())
        bind(isFunction(target) ? target.params[index] : undefined, { node });
    const data = [...(receiver ? [receiver] : []), ...given.filter((each) => !isFunction(each))];
    for (const callback of given.flatMap(functionsNamed)) bindParameters(callback, data);
  }
  return { origins, outputs };
}
