// What a model is told of a script that has ended: its output, and the harness's own count of its calls.
import type { Step } from '../../activities/step.ts';
import type { Draft } from '../../core/events/index.ts';
import { operandSourcesOf } from '../../core/rules/built-ins.ts';
import type { Call } from '../../core/session/call.ts';
import { manifestOf, profileOf, type Session } from '../../core/session/state.ts';
import { privateFinder } from '../../models/detectors/spans.ts';
import { redact } from '../../privacy/redact.ts';
import { cleanJson, type JsonObject, resultValue, toJson } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { clip } from '../../values/text.ts';
import { withholdMadeUp } from './figures.ts';
import { type Flows, flowOf } from './flow.ts';
import { functionsOf } from './functions.ts';
import { hintsFor } from './hints.ts';
import { lessonOf } from './lesson.ts';
import { finderOf, privateArgumentsIn, privateIn, type Source } from './private.ts';
import type { Source as ScriptSource } from './source.ts';
import { countByTool, scriptOf, succeeded, tookEffect, toolNameOf } from './state.ts';

export interface Ending {
  /** As JSON. */
  value?: string;
  /** What it threw. */
  error?: string;
  /** Why the harness ended it. */
  halt?: string;
  logs: string;
  durationMs: number;
}

const NO_FLOW: Flows = {
  intoTools: [],
  numbers: [],
  texts: [],
  fields: new Set(),
  readsAnyField: false,
  isRandom: false,
};
/** So much of each tool's results is searched for private values. That is enough to learn which fields hold them. */
const SEARCHED = { resultsPerField: 20, results: 200, chars: 100_000 };
const FILLED_FIELD = /"[^"\\]{1,64}": ?"(?!")/g;

function recordOf(session: Session, callId: string) {
  const { call, program, spentMs } = scriptOf(session, callId);
  const calls = [...program.answered];
  const sources = calls.filter(succeeded).map(({ tool, label }) => ({
    tool,
    text: session.evidence.get(label)?.text ?? '',
    found: session.masks.marked.get(label) ?? [],
  }));
  const { unredacted } = session.identity;
  return {
    call,
    calls,
    sources,
    spentMs,
    unredacted,
    manifest: manifestOf(session),
    profile: profileOf(session, call),
    grounds: operandSourcesOf(session),
  };
}

async function searched(
  sources: (Source & { tool: string })[],
  find: ReturnType<typeof privateFinder>,
): Promise<(Source & { tool: string })[]> {
  const counts = new Map<string, number>();
  return Promise.all(
    sources.map(async (source) => {
      const { tool, text } = source;
      const countOf = (key: string) => counts.get(key) ?? 0;
      if (countOf(tool) >= SEARCHED.results) return source;
      // A field that is empty in the first results is searched where it is filled.
      const keys = [...new Set(['', ...(text.match(FILLED_FIELD) ?? [])])].map((field) => tool + field);
      if (keys.every((key) => countOf(key) >= SEARCHED.resultsPerField)) return source;
      for (const key of keys) counts.set(key, countOf(key) + 1);
      return { ...source, found: [...source.found, ...(await find(source.text.slice(0, SEARCHED.chars), []))] };
    }),
  );
}

function firstFailures(failed: Call[]): string[] {
  const first = new Map(failed.toReversed().map((call) => [toolNameOf(call), call.result?.text ?? '']));
  return [...first].map(([tool, text]) => `The first call of ${tool} that failed gave: ${clip(text, 300)}`);
}

/** The facts that end the script's call. A script that threw after it had an effect still has a result, which says both. */
export async function reportOf(
  step: Step,
  callId: string,
  source: ScriptSource | undefined,
  ending: Ending,
): Promise<Draft[]> {
  const tree = source?.tree;
  const record = await step.store.journal.withSession(step.session, step.seq, (session) => recordOf(session, callId));
  const { call, calls, sources, manifest } = record;
  const { value, error, halt, logs } = ending;
  const functions = functionsOf(manifest);
  const flow = tree ? flowOf(tree, (name) => functions.has(name)) : NO_FLOW;
  const gave = cleanJson(
    toJson({
      result: value === undefined ? undefined : resultValue(value),
      logs: logs.trimEnd() || undefined,
      error: error && clip(error, LIMITS.errorDetailChars),
    }) as JsonObject,
  );
  const withheld = withholdMadeUp(gave, flow, record.grounds, () => sources.map(({ text }) => text));
  // A place holds only in the text as it is stored, so the text is first redacted as the journal would.
  const written = JSON.stringify(withheld?.output ?? gave);
  const output = record.unredacted ? written : redact(written);
  const find = privateFinder(step.agents(record.profile).detectors);
  const known = await searched(sources, find);
  const intoTools = flow.intoTools.map((each) => ({ ...each, name: functions.get(each.name)?.name ?? '' }));
  const given = privateArgumentsIn(calls, intoTools, String(call.args.code), known);
  const echoesIn = finderOf(given);
  const { places, values } = privateIn(
    output,
    `${call.args.code} result logs error withheld`,
    flow,
    known.map(({ text, found }) => ({ text, found: [...found, ...echoesIn(text)] })),
  );

  const failed = calls.filter((each) => !succeeded(each));
  const tally = {
    ...(halt && { error: halt }),
    calls: countByTool(calls.filter(succeeded)),
    ...(failed.length > 0 && { failedCalls: countByTool(failed) }),
  };
  const hasFailed = (error ?? halt) !== undefined;
  const hadEffect = calls.some(tookEffect);
  const ok = !hasFailed || hadEffect;
  // An error is not evidence, and so has no places of its own.
  const shown = ok
    ? output
    : places.reduceRight((rest, { start, end }) => `${rest.slice(0, start)}(private)${rest.slice(end)}`, output);
  const text = `${shown.slice(0, -1)}${output === '{}' ? '' : ','}${JSON.stringify(tally).slice(1)}`;
  const notes = [
    withheld &&
      `Figures were withheld from the script's result, as it uses ${withheld.cause}. Compute only from results and from figures that you were shown.`,
    ...(halt ? [] : firstFailures(failed)),
    ...(tree ? hintsFor(tree, { sources, hasFailed, gaveNothing: output === '{}' && !halt, manifest }) : []),
    hadEffect && (hasFailed || withheld) && 'The calls under "calls" have run. Do not repeat their changes.',
  ].filter(Boolean);

  const ended = {
    callId,
    calls: calls.length,
    places: ok && places.length > 0 ? places : undefined,
    note: notes.join('\n') || undefined,
    result: withheld && JSON.stringify(gave),
  };
  const told = `${text}\n${notes.join('\n')}`;
  const marked = [...values, ...given.filter(({ value }) => told.includes(value))];
  const marks = marked.length > 0 ? marked : undefined;
  const durationMs = record.spentMs + ending.durationMs;
  const isFlawless = source && sources.length > 0 && !hasFailed && notes.length === 0;
  const lesson = isFlawless ? lessonOf(source.code, source.tree, manifest) : undefined;
  const returned = { callId, tool: call.tool, ok, durationMs, text, marks, lessons: lesson && [lesson] };
  return [
    { type: 'agent.script_ended', data: ended },
    { type: 'agent.tool_returned', data: { ...returned, source: 'harness' } },
  ];
}
