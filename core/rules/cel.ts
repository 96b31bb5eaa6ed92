import { Environment, type ParseResult } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { isJsonObject, type Json, parseJson } from '../../values/json.ts';
import { isWhole, markedNumber, markLongNumbers } from '../../values/numbers.ts';
import { messageOf } from '../../values/text.ts';

export interface PolicyInput {
  args: Json;
  subject: Json;
  metadata: Json;
  actor: string;
  audience: string;
  results: Json;
  /** By tool. A session's results can be large, so a list is built only if a rule reads it. */
  calls?: Record<string, () => Json>;
  totals?: Json;
  result?: Json;
}

const environment = new Environment()
  .registerVariable('args', 'map')
  .registerVariable('subject', 'dyn')
  .registerVariable('metadata', 'map')
  .registerVariable('actor', 'string')
  .registerVariable('audience', 'string')
  .registerVariable('results', 'map')
  .registerVariable('calls', 'map')
  .registerFunction('zip(list, list): list', (left: unknown[], right: unknown[]) => {
    if (left.length !== right.length) throw new Error('zip needs two lists of the same length');
    return left.map((each, index) => [each, right[index]]);
  });

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

// Plain CEL refuses to mix ints and doubles, so a rule on prices would fail whenever one of them happened to be whole.
for (const [operator, apply] of Object.entries(ARITHMETIC)) {
  for (const signature of [`int ${operator} double: double`, `double ${operator} int: double`]) {
    environment.registerOperator(signature, (a: bigint | number, b: bigint | number) => apply(Number(a), Number(b)));
  }
}

const ENVIRONMENTS = {
  policy: environment,
  /** Running totals are reserved only when a rule approves, so only such a rule sees them. */
  approval: environment.clone().registerVariable('totals', 'map'),
  result: environment.clone().registerVariable('result', 'dyn'),
};
export type RuleKind = keyof typeof ENVIRONMENTS;

const widest = ENVIRONMENTS.approval.clone().registerVariable('result', 'dyn');

const programs = new LRUCache<string, ParseResult>({
  max: 1000,
  memoMethod: (source) => widest.parse(source),
});

/** Why `source` is not a usable rule, or null if it is. */
export function checkRule(source: string, kind: RuleKind): string | null {
  const { valid, type, error } = ENVIRONMENTS[kind].check(source);
  if (!valid) return messageOf(error).split('\n')[0] ?? 'is not valid CEL';
  return type === 'bool' || type === 'dyn' ? null : `gives ${type}, not true or false`;
}

/** A result's text as a rule is to see it, with no number rounded. */
export function resultForRules(text: string): Json {
  const parsed = parseJson(markLongNumbers(text));
  return parsed.ok ? parsed.value : text;
}

/** CEL tells ints from doubles and JSON does not, so whole numbers become ints: `args.cents + 1` then works. */
function toCel(value: Json): unknown {
  if (Number.isSafeInteger(value)) return BigInt(value as number);
  const long = markedNumber(value);
  // CEL has no type for a long decimal. As a string it can be ordered only by a rule that asks for `double()`.
  if (long !== undefined) return isWhole(long) ? BigInt(long) : long;
  if (Array.isArray(value)) return value.map(toCel);
  return isJsonObject(value) ? Object.fromEntries(Object.entries(value).map(([k, v]) => [k, toCel(v)])) : value;
}

function contextOf({ calls = {}, ...plain }: PolicyInput): object {
  const byTool = {};
  for (const [tool, read] of Object.entries(calls)) {
    let list: unknown;
    Object.defineProperty(byTool, tool, { enumerable: true, get: () => (list ??= toCel(read())) });
  }
  return { ...(toCel(plain) as object), calls: byTool };
}

/** Only a rule that evaluates to `true` holds. One that cannot be evaluated reports why. */
export function evaluateRule(source: string, input: PolicyInput): { holds: boolean; error?: string } {
  try {
    return { holds: programs.memo(source)(contextOf(input)) === true };
  } catch (error) {
    return { holds: false, error: messageOf(error).split('\n')[0] };
  }
}
