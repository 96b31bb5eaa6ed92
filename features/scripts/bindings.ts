// The values that each name in a script may take. It goes by names, and not by scopes or order.
import type { AnyNode, CallExpression, MemberExpression, NewExpression, Program } from 'acorn';
import { full } from 'acorn-walk';

export type Maybe = AnyNode | null | undefined;

/**
 * What is done with a value on its way to the output. It is shown as it is, names a field, is computed with, or only
 * multiplies or divides something that varies.
 */
export type Use = 'copy' | 'key' | 'operand' | 'scale';

/** A value that a name may take: `node`, or its `field`. */
export interface Origin {
  node: AnyNode;
  field?: string;
  use?: Use;
}

export const wordsOf = (text: string) => new Set(text.split(' '));
export const SCALING = wordsOf('* / % ** *= /= %= **=');
const STORING_AS_IS = wordsOf('= ||= &&= ??=');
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
      return [origin, ...(target.computed ? [{ node: target.property, use: 'key' as const }] : [])].map((each) => [
        target.object,
        each,
      ]);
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

/** The names whose objects a value may be, or be part of. */
function holdersOf(node: Maybe): string[] {
  switch (node?.type) {
    case 'MemberExpression':
      return holdersOf(node.object);
    case 'CallExpression':
      return /^(values|entries)$/.test(nameOfCallee(node) ?? '') && node.arguments[0]
        ? holdersOf(node.arguments[0])
        : holdersOf(node.callee);
    case 'AssignmentExpression':
    case 'LogicalExpression':
      return [node.left, node.right].flatMap(holdersOf);
    case 'ConditionalExpression':
      return [node.consequent, node.alternate].flatMap(holdersOf);
    case 'ArrayExpression':
      return node.elements.flatMap(holdersOf);
    case 'AwaitExpression':
    case 'SpreadElement':
      return holdersOf(node.argument);
    case 'ChainExpression':
      return holdersOf(node.expression);
    default:
      return [nameOf(node) ?? []].flat();
  }
}

/** Every value that each name may take, and the nodes whose value the model is shown. */
export function bindingsIn(tree: Program) {
  const origins = new Map<string, Origin[]>();
  const outputs: AnyNode[] = [];
  const calls: (CallExpression | NewExpression)[] = [];
  const functions: AnyNode[] = [];
  const methods: { name?: string; node: AnyNode }[] = [];
  /** What is put into the object of a name, and the other names that this object may have. */
  const changes: [string, Origin][] = [];
  const aliases = new Map<string, Set<string>>();

  function add(name: string, origin: Origin): void {
    const known = origins.get(name) ?? [];
    const isKnown = known.some((each) => (['node', 'field', 'use'] as const).every((key) => each[key] === origin[key]));
    if (!isKnown) origins.set(name, [...known, origin]);
  }
  function bind(target: Maybe, origin: Origin, isChange = false): void {
    const name = nameOf(target);
    if (name !== undefined) {
      add(name, origin);
      if (isChange) changes.push([name, origin]);
      else aliases.set(name, new Set([...(aliases.get(name) ?? []), ...holdersOf(origin.node)]));
    }
    for (const [part, from] of target ? partsOfTarget(target, origin) : [])
      bind(part, from, isChange || target?.type === 'MemberExpression');
  }

  full(tree, (node) => {
    if (isFunction(node)) functions.push(node);
    if (node.type === 'VariableDeclarator' && node.init) bind(node.id, { node: node.init });
    else if (node.type === 'AssignmentExpression') {
      const computes = !STORING_AS_IS.has(node.operator);
      bind(node.left, {
        node: node.right,
        use: SCALING.has(node.operator) ? 'scale' : computes ? 'operand' : undefined,
      });
      if (computes) bind(node.left, { node: node.left, use: 'operand' });
    } else if (node.type === 'UpdateExpression') bind(node.argument, { node });
    else if (node.type === 'AssignmentPattern') bind(node.left, { node: node.right });
    else if (node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration') bind(node.id, { node });
    else if (node.type === 'ForOfStatement' || node.type === 'ForInStatement') bind(node.left, { node: node.right });
    else if (node.type === 'ThrowStatement') outputs.push(node.argument);
    else if (node.type === 'CallExpression' || node.type === 'NewExpression') calls.push(node);
    else if ((node.type === 'MethodDefinition' || node.type === 'Property') && isFunction(node.value))
      methods.push({ name: keyOf(node.key, node.computed), node: node.value });
  });
  full(tree, (node) => {
    const isOwn = () => !functions.some(({ start, end }) => start <= node.start && node.end <= end);
    if (node.type === 'ReturnStatement' && node.argument && isOwn()) outputs.push(node.argument);
  });
  const last = tree.body.at(-1);
  if (last?.type === 'ExpressionStatement') outputs.push(last.expression);

  /** The script's own functions that a node may stand for. */
  function functionsNamed(start: AnyNode) {
    const nodes = new Set([start]);
    for (const node of nodes) {
      if (node.type === 'Identifier') for (const origin of origins.get(node.name) ?? []) nodes.add(origin.node);
      if (node.type === 'MemberExpression')
        for (const method of methods) if (method.name === memberOf(node)) nodes.add(method.node);
    }
    return [...nodes].filter(isFunction);
  }

  function bindCall(call: CallExpression | NewExpression): void {
    const { callee, arguments: given } = call;
    const receiver = callee.type === 'MemberExpression' ? callee.object : undefined;
    const name = nameOfCallee(call) ?? '';
    const stored =
      receiver && (STORING.has(name) || /^set[A-Z]/.test(name)) ? receiver : name === 'assign' ? given[0] : undefined;
    for (const node of given) bind(stored, { node }, true);
    const own = functionsNamed(callee);
    for (const { params } of own)
      for (const [index, node] of given.entries()) {
        const taking = params.slice(index, node.type === 'SpreadElement' ? undefined : index + 1);
        const rest = params.slice(0, index).filter(({ type }) => type === 'RestElement');
        for (const parameter of [...taking, ...rest]) bind(parameter, { node });
      }
    if (!receiver && own.length > 0) return;
    // A built-in may pass its callback anything that it was given.
    const data = [...(receiver ? [receiver] : []), ...given.filter((each) => !isFunction(each))];
    for (const parameter of given.flatMap(functionsNamed).flatMap(({ params }) => params))
      for (const node of data) bind(parameter, { node });
  }

  // A call can pass a function to a helper that is written above it, so this goes on until it finds nothing new.
  const count = () => [...origins.values()].reduce((sum, each) => sum + each.length, 0);
  for (let known = -1; known !== count(); ) {
    known = count();
    for (const call of calls) bindCall(call);
  }
  for (const { callee, arguments: given } of calls)
    if (callee.type === 'MemberExpression' && nameOf(callee.object) === 'console') outputs.push(...given);
  for (const [changed, origin] of changes) {
    const names = new Set([changed]);
    for (const name of names) for (const alias of aliases.get(name) ?? []) if (origins.has(alias)) names.add(alias);
    for (const name of names) add(name, origin);
  }
  return { origins, outputs, calls };
}
