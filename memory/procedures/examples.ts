// The requests that a procedure has answered, and what of each may reach another person.
import type { Fill, ProcedureStep, Recipe } from '../../core/types/procedures.ts';
import { QUOTED } from '../../privacy/sql.ts';
import { canonical } from '../../values/digest.ts';
import type { Json } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { scrubTask } from '../scrub.ts';
import { wordsOf } from '../terms.ts';
import { fixedWordsOf, GAP, isSlot, keysOf, readingsOf, replaced, tokensOfWording } from './wording.ts';

export interface Example extends Omit<Recipe, 'steps'> {
  /** The request, without its values. */
  asked: string;
  /**
   * A digest of the instructions under which it was answered. Only a request that says all that its calls needed has
   * one, and the harness answers only such a request by itself.
   */
  under?: string;
  /** The key of its speaker's private scope. A shared copy has none. */
  by?: string;
  sessionId?: string;
  /** When its message came. */
  at: string;
}

/** A round number that has served so many differently worded requests belongs to their meaning, and not to one of them. */
const WORDINGS_OF_A_THRESHOLD = 3;
const ROUND_DIGITS = 2;

/** The later of two with the same wording and speaker stands. */
export function joinExamples(before: Example[] = [], added: Example[] = []): Example[] | undefined {
  const all = new Map<string, Example>();
  for (const example of [...before, ...added]) {
    const key = `${example.by} ${keysOf(example).join(' ')}`;
    const known = all.get(key);
    const isSame =
      known && canonical([known.fills, known.under ?? '']) === canonical([example.fills, example.under ?? '']);
    // One that is learned again is left as it is, unless that is in another session, whose erasure must find it.
    if (isSame && known.sessionId === example.sessionId) continue;
    all.delete(key);
    all.set(key, example);
  }
  return all.size > 0 ? [...all.values()].slice(-LIMITS.examplesPerProcedure) : undefined;
}

/** What recall matches for an example. */
export const taskOfExample = ({ asked }: Example, text: string): string =>
  scrubTask(asked.replace(/\{\w+\}|…/g, ' '), [], [text]);

const constantsOf = ({ fills }: Example) =>
  new Set(fills.flat().flatMap((fill) => ('constant' in fill ? canonical([fill.constant]) : [])));

export const hasConstant = (constant: Json) => (example: Example) => constantsOf(example).has(canonical([constant]));

/** Says whether these examples show a constant to be a threshold. Any other value could name the person who asked. */
export function thresholdsIn(examples: Example[]): (constant: Json) => boolean {
  return (constant) => {
    if (typeof constant !== 'number' || Number(constant.toPrecision(ROUND_DIGITS)) !== constant) return false;
    const wordings = examples.filter(hasConstant(constant)).map((example) => keysOf(example).join(' '));
    return new Set(wordings).size >= WORDINGS_OF_A_THRESHOLD;
  };
}

export function typeOfValue(value: Json): Recipe['parameters'][string] {
  return typeof value === 'number' ? 'number' : typeof value === 'string' ? 'words' : 'json';
}

export function freshName(hole: string | undefined, taken: Recipe['parameters']): string {
  const base =
    hole
      ?.toLowerCase()
      .replace(/\W+/g, '_')
      .replace(/^_+|_+$/g, '') || 'value';
  let name = base;
  for (let number = 2; name in taken; number++) name = `${base}_${number}`;
  return name;
}

export interface Known {
  /** Gets a word in lower case. */
  word(key: string, isCapitalised: boolean): boolean;
  constant(value: Json): boolean;
}

/** An example as another person may have it. Other words become gaps, and other constants parameters. */
export function publicPart(example: Example, steps: ProcedureStep[], known: Known): Example {
  const { asked, under, at } = example;
  const gaps = tokensOfWording(asked).filter(({ key, start }) => {
    const isCapitalised = start > 0 && /\p{Lu}/u.test(asked.charAt(start));
    const isCommon = !isCapitalised && wordsOf(key).every(({ isStop }) => isStop);
    return !(isSlot(key) || key === GAP || isCommon || known.word(key, isCapitalised));
  });
  const parameters = { ...example.parameters };
  const fills = example.fills.map((own, step) =>
    own.map((fill, hole): Fill => {
      if (!('constant' in fill) || known.constant(fill.constant)) return fill;
      const parameter = freshName(steps[step]?.holes[hole], parameters);
      parameters[parameter] = typeOfValue(fill.constant);
      return { parameter, isDecimal: fill.isDecimal };
    }),
  );
  const isWhole = gaps.length === 0 && Object.keys(parameters).length === Object.keys(example.parameters).length;
  const shown = replaced(
    asked,
    gaps.map((token) => ({ ...token, text: GAP })),
  );
  return { asked: shown, parameters, fills, under: isWhole ? under : undefined, at };
}

export const wordsOfExamples = (examples: Example[]) => new Set(examples.flatMap(fixedWordsOf));

type Runnable = { text: string; steps?: ProcedureStep[]; examples?: Example[] };

const holesOf = (sql: string) => [...new Set(sql.replace(QUOTED, '').match(/\$\d+/g))].sort().join();

/** A corrected procedure can still be run if it is one SQL statement with the same `$1`, `$2`, …. Otherwise it is advice. */
export function runnableAs({ text: before, steps, examples }: Runnable, text: string): Omit<Runnable, 'text'> {
  if (text === before) return { steps, examples };
  const [step, another] = steps ?? [];
  const isStatement = /^[\s(]*(?:select|with|insert|update|delete|merge|values)\s/i.test(text);
  return step?.statement?.language === 'sql' && !another && isStatement && holesOf(text) === holesOf(before)
    ? { steps: [{ ...step, statement: { ...step.statement, text } }], examples }
    : { steps: undefined, examples: undefined };
}

/** A procedure without the examples that a request taught it, or by which it would be run for that request. */
export function forgetting<Procedure extends Runnable & { tasks?: string[] }>(
  procedure: Procedure,
  { message, at }: { message: string; at: string },
): Procedure {
  const { examples, tasks, text } = procedure;
  if (!examples) return procedure;
  const said = message.slice(0, LIMITS.exampleChars + 1);
  const wrong = examples.filter((example) => example.at === at || readingsOf(said, example, () => true).length > 0);
  const kept = examples.filter((example) => !wrong.includes(example));
  const [gone, held] = [wrong, kept].map((each) => new Set(each.map((example) => taskOfExample(example, text))));
  return { ...procedure, examples: kept, tasks: tasks?.filter((task) => held?.has(task) || !gone?.has(task)) };
}
