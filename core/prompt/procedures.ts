// A procedure's steps with values in them: as calls, and as a model is shown them.
import { QUOTED, sqlLiteral } from '../../privacy/sql.ts';
import { isJsonObject, type Json, type JsonObject } from '../../values/json.ts';
import type { Fill, ProcedureStep, Recipe } from '../types/procedures.ts';

const SQL_HOLE = new RegExp(`${QUOTED.source}|(?<![\\w$])\\$(\\d+)`, 'g');

const CASES = {
  lower: (text: string) => text.toLowerCase(),
  upper: (text: string) => text.toUpperCase(),
  title: (text: string) => text.toLowerCase().replace(/(?<![\p{L}\p{M}'’])\p{L}/gu, (first) => first.toUpperCase()),
};

/** A parameter's value as the data writes it. */
export function inForm(value: Json, form: Omit<Extract<Fill, { parameter: string }>, 'parameter'>): Json {
  if (typeof value !== 'string') return value;
  const { before = '', after = '' } = form;
  const text = form.case ? CASES[form.case](value) : value;
  return `${text.startsWith(before) ? '' : before}${text}${text.endsWith(after) ? '' : after}`;
}

/** The distinct values at a path, in which null stands for every item of a list. */
export function valuesAt(values: Json[], path: (string | null)[]): Json[] {
  const found = path.reduce<Json[]>(
    (each, key) =>
      each.flatMap((value) => {
        if (key === null) return Array.isArray(value) ? value : [];
        return isJsonObject(value) && Object.hasOwn(value, key) ? [value[key] ?? null] : [];
      }),
    values,
  );
  return [...new Set(found)].filter((value) => value !== null);
}

function sqlOf(value: Json, fill: Fill | undefined): string {
  if (Array.isArray(value)) return value.map((each) => sqlOf(each, fill)).join(', ');
  const isDecimal = fill && 'isDecimal' in fill && fill.isDecimal && Number.isInteger(value);
  return sqlLiteral(value, isDecimal ? 1 : undefined);
}

/** Each value stays a value. Throws `UnsafeValue`. */
function argumentsOf({ holes, statement }: ProcedureStep, fills: Fill[], values: Json[]): JsonObject {
  if (!statement) return Object.fromEntries(holes.map((name, at) => [name, values[at] ?? null]));
  const { argument, language, text } = statement;
  const filled =
    language === 'sql'
      ? text.replace(SQL_HOLE, (whole, _, number) =>
          number ? sqlOf(values[number - 1] ?? null, fills[number - 1]) : whole,
        )
      : text.replace(/\$(\d+)/g, (_, number) => JSON.stringify(values[number - 1] ?? null));
  return { [argument]: filled };
}

/** The arguments of each call of one step. `results` has those of each earlier step. Throws `UnsafeValue`. */
export function callsOfStep({ steps, fills }: Recipe, index: number, values: JsonObject, results: Json[][]) {
  const [step, own = []] = [steps[index], fills[index]];
  const choices = own.map((fill): Json[] => {
    if ('constant' in fill) return [fill.constant];
    if ('parameter' in fill) return [inForm(values[fill.parameter] ?? null, fill)];
    return valuesAt(results[fill.step] ?? [], fill.path);
  });
  const [several, others] = choices.filter(({ length }) => length !== 1);
  if (!step || others) return [];
  const withEach = (value: Json) => choices.map((each) => (each === several ? value : (each[0] ?? null)));
  return (several ?? [null]).map((value) => argumentsOf(step, own, withEach(value)));
}

/** Such as `get_order {"id":"{id}"}`. `nameOf` gives the name by which the model calls a tool. */
export function describeSteps({ steps, fills }: Recipe, nameOf: (tool: string) => string): string {
  const shown = (fill: Fill): Json => {
    if ('constant' in fill) return fill.constant;
    if ('parameter' in fill) return `${fill.before ?? ''}{${fill.parameter}}${fill.after ?? ''}`;
    const each = fill.path.includes(null) ? 'each of ' : '';
    return `{${each}${[nameOf(steps[fill.step]?.tool ?? ''), ...fill.path.filter(Boolean)].join('.')}}`;
  };
  return steps
    .map((step, at) => {
      const own = fills[at] ?? [];
      return `${nameOf(step.tool)} ${JSON.stringify(argumentsOf(step, own, own.map(shown)))}`;
    })
    .join(', then ');
}
