// The calls that answered a turn, as steps that can be made again with other values.
import { valuesAt } from '../../core/prompt/procedures.ts';
import type { Call } from '../../core/session/call.ts';
import { isFruitful, valueOfCall } from '../../core/session/procedures.ts';
import { type Session, specOf, unboundArgs } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import type { Fill, ProcedureStep, Recipe } from '../../core/types/procedures.ts';
import { canonical } from '../../values/digest.ts';
import { isJsonObject, type Json } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { type Hole, holding, isTrivial, type Request } from './request.ts';

const MAX_DEPTH = 6;
/** Any other key may be data, such as an id. */
const FIELD = /^[A-Za-z_][A-Za-z_]{0,60}\d?$/;

interface Made {
  step: ProcedureStep;
  /** More than one if the same call was made for each item of a list. */
  calls: Call[];
  holes: Hole[][];
}

export const procedureLessonsOf = ({ lessons = [] }: Call) => lessons.filter((lesson) => lesson.kind === 'procedure');

const teachesOnlySchemas = ({ lessons }: Call) => lessons?.every(({ kind }) => kind === 'schema') === true;

function madeOf(call: Call): Made {
  const { text, statement: form, values = [] } = procedureLessonsOf(call).find(({ statement }) => statement) ?? {};
  const args = unboundArgs({ ...call, args: call.raw ?? call.args });
  const holes = form
    ? values
    : Object.keys(args)
        .sort()
        .map((name) => ({ name, value: args[name] ?? null }));
  const statement = form && text !== undefined ? { ...form, text } : undefined;
  return { step: { tool: call.tool, holes: holes.map(({ name }) => name), statement }, calls: [call], holes: [holes] };
}

/** Such as `get_order(id)`, or a statement as its tool wrote it. */
export const textOfSteps = (steps: ProcedureStep[]): string =>
  steps.map(({ tool, holes, statement }) => statement?.text ?? `${tool}(${holes.join(', ')})`).join('\n');

function* pathsTo(wanted: Json, value: Json, path: (string | null)[] = []): Generator<(string | null)[]> {
  if (value === wanted || (typeof value === 'string' && value === String(wanted))) yield path;
  if (path.length >= MAX_DEPTH) return;
  if (Array.isArray(value)) for (const item of value) yield* pathsTo(wanted, item, [...path, null]);
  else if (isJsonObject(value))
    for (const [key, member] of Object.entries(value))
      if (FIELD.test(key)) yield* pathsTo(wanted, member, [...path, key]);
}

/** The place in an earlier step's results that has just these values. An effect is never made for each of a list. */
function linkTo(values: Json[], name: string, results: Json[][], isEffect: boolean): Fill | undefined {
  const [first = null] = values;
  if (isTrivial(first) || typeof first === 'object') return undefined;
  const asSet = (all: Json[]) => canonical([...new Set(all.map(String))].sort());
  const links = results.flatMap((ofStep, step) => {
    const paths = new Map(
      ofStep.flatMap((result) => [...pathsTo(first, result)]).map((path) => [canonical(path), path]),
    );
    return [...paths.values()]
      .filter((path) => !(isEffect && (path.includes(null) || ofStep.length > 1)))
      .filter((path) => asSet(valuesAt(ofStep, path)) === asSet(values))
      .map((path) => ({ step, path }));
  });
  // A small number may be in a result by chance.
  return links.find(({ path }) => path.at(-1) === name) ?? (String(first).length > 2 ? links[0] : undefined);
}

/** The calls that the reply rests on, with what led to them. None, if it rests on one that failed or found nothing. */
export function answeringCalls(session: Session, turn: Turn): Call[] {
  const made = turn.calls.filter(
    (call) =>
      !call.madeBy &&
      call.agent === session.agent &&
      call.spec !== undefined &&
      (call.spec.stage !== null || call.program) &&
      !(teachesOnlySchemas(call) && isFruitful(session, call)),
  );
  const cited = made.filter(({ label }) => turn.reply?.evidence.includes(label));
  const restsOn = cited.length > 0 ? cited : made.slice(-1);
  const last = made.findLast(({ added }) => added === undefined) ?? made.at(-1);
  // Of the same call for each item of a list, some may rightly find nothing.
  const finding = new Set(made.filter((call) => isFruitful(session, call)).map(({ tool }) => tool));
  const isOneOfMany = (call: Call) => call.result?.isError === false && !call.lessons && finding.has(call.tool);
  const hasWorked = (call: Call) => isFruitful(session, call) || isOneOfMany(call);
  if (!last || ![last, ...restsOn].every(hasWorked)) return [];

  const isNeeded = (call: Call, index: number) => {
    if (restsOn.includes(call) || specOf(call).tier !== 'read' || procedureLessonsOf(call).length === 0) return true;
    // A query that the reply does not cite was only a look around, unless a later call took its one answer.
    const later = made.slice(index + 1).filter((each) => restsOn.includes(each));
    const results = [[valueOfCall(session, call)]];
    return later
      .flatMap((each) => madeOf(each).holes.flat())
      .some(({ name, value }) => linkTo([value], name, results, false));
  };
  const needed = made.filter((call, index) => hasWorked(call) && isNeeded(call, index));
  const distinct = [...new Map(needed.map((call) => [canonical([call.tool, call.args]), call])).values()];
  const kept = stepsOf(session, distinct).flatMap(({ calls }) => calls);
  const isKept = ({ tool, args }: Call) =>
    kept.some((call) => call.tool === tool && canonical(call.args) === canonical(args));
  return [last, ...restsOn].every((call) => isFruitful(session, call) || isKept(call)) ? kept : [];
}

const valuesOfHole = ({ holes }: Made, at: number) => [...new Set(holes.map((each) => each[at]?.value ?? null))];

/** Joins neighbouring calls that differ in one value, where an earlier result lists just those values. Drops any other that found nothing. */
function stepsOf(session: Session, calls: Call[]): Made[] {
  const runs: Made[][] = [];
  for (const made of calls.map(madeOf)) {
    const run = runs.at(-1);
    if (run && canonical(run[0]?.step) === canonical(made.step)) run.push(made);
    else runs.push([made]);
  }
  const steps: Made[] = [];
  for (const run of runs) {
    const joined = {
      ...(run[0] as Made),
      calls: run.flatMap((each) => each.calls),
      holes: run.flatMap((each) => each.holes),
    };
    const [at, another] = [...joined.step.holes.keys()].filter((each) => valuesOfHole(joined, each).length > 1);
    const isForEach =
      at !== undefined &&
      another === undefined &&
      linkTo(valuesOfHole(joined, at), joined.step.holes[at] ?? '', resultsOf(session, steps), isEffect(joined));
    steps.push(...(isForEach ? [joined] : run.filter(({ calls }) => calls.some((call) => isFruitful(session, call)))));
  }
  return steps;
}

const resultsOf = (session: Session, steps: Made[]) =>
  steps.map(({ calls }) => calls.map((call) => valueOfCall(session, call)));

const isEffect = ({ step, calls }: Made) =>
  step.statement?.mayChange ?? calls.some((call) => specOf(call).tier !== 'read');

/**
 * The steps end before one whose value the model chose from among a result's, as only a model can choose again.
 * `hasSeenMore` says that the model had more to go on than the message and the calls of this turn.
 */
export function recipeOf(session: Session, turn: Turn, calls: Call[], request: Request, hasSeenMore: boolean): Recipe {
  const all = stepsOf(session, calls).slice(0, LIMITS.stepsPerProcedure);
  const results = resultsOf(session, all);
  const isSaid = holding([turn.input]);
  const found: (Fill | undefined)[][] = [];
  for (const [index, made] of all.entries()) {
    const [holes = []] = made.holes;
    const earlier = results.slice(0, index);
    const isInResult = holding(earlier.map((each) => JSON.stringify(each)));
    const links = holes.map(({ name }, at) => linkTo(valuesOfHole(made, at), name, earlier, isEffect(made)));
    const isChosen = ({ value }: Hole, at: number) =>
      !links[at] && !isTrivial(value) && !isSaid(value) && isInResult(value);
    if (holes.some(isChosen)) break;
    found.push(holes.map((hole, at) => (valuesOfHole(made, at).length === 1 && request.said(hole)) || links[at]));
  }
  const firstResult = turn.calls.findIndex(
    (call) => !call.madeBy && !teachesOnlySchemas(call) && isFruitful(session, call),
  );
  const kept = all.slice(0, found.length);
  const fills = kept.map((made, index) => {
    const followsResult = turn.calls.indexOf(made.calls[0] as Call) > firstResult;
    const hasEffect = made.calls.some((call) => specOf(call).tier !== 'read');
    const setting = { text: textOfSteps([made.step]), isDoubtful: hasSeenMore || followsResult || hasEffect };
    return (made.holes[0] ?? []).map((hole, at) => found[index]?.[at] ?? request.unsaid(hole, setting));
  });
  return { steps: kept.map(({ step }) => step), fills, parameters: request.parameters };
}
