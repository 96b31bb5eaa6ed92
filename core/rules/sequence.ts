import { canonical } from '../../values/digest.ts';
import { isJsonObject, type JsonObject, stringsIn } from '../../values/json.ts';
import { describeRequirement } from '../prompt/offer.ts';
import { toolsAtHand } from '../prompt/undeclared.ts';
import type { Call } from '../session/call.ts';
import type { Manifest } from '../session/manifest.ts';
import type { Session } from '../session/state.ts';
import type { Stage } from '../types/policy.ts';
import type { Requirement, ToolSpec } from '../types/tool.ts';

export interface Violation {
  /** The tool, or else the stage, that must come first. */
  predecessor: string;
  detail: string;
}

interface Index {
  indexed: number;
  latest: Map<string, Call>;
}

const indexes = new WeakMap<Call[], Map<string, Index>>();

const valuesOf = (args: JsonObject, names: string[]) =>
  canonical(names.map((name) => (name in args ? [args[name]] : [])));

/** The latest of the calls for each set of values of these arguments. A list of calls only grows, so its index is kept. */
function latestBy(calls: Call[], names: string[]): Map<string, Call> {
  const ofCalls = indexes.get(calls) ?? new Map<string, Index>();
  const index = ofCalls.get(canonical(names)) ?? { indexed: 0, latest: new Map() };
  indexes.set(calls, ofCalls.set(canonical(names), index));
  for (const call of calls.slice(index.indexed)) index.latest.set(valuesOf(call.args, names), call);
  index.indexed = calls.length;
  return index.latest;
}

/** The latest successful call that meets the requirement for these arguments. A missing argument matches nothing. */
export function predecessorOf(session: Session, { anyOf, same }: Requirement, args: JsonObject): Call | undefined {
  const [own, theirs] = [same.map(([name]) => name), same.map(([, name]) => name)];
  if (own.some((name) => args[name] === undefined)) return undefined;
  const found = anyOf.flatMap(
    (tool) => latestBy(session.succeeded.get(tool) ?? [], theirs).get(valuesOf(args, own)) ?? [],
  );
  return found.sort((a, b) => b.cause - a.cause)[0];
}

export function predecessorsOf(session: Session, tool: ToolSpec, args: JsonObject): Call[] {
  return tool.requires.flatMap((requirement) => predecessorOf(session, requirement, args) ?? []);
}

/**
 * An effect of this session that may have changed what `lookUp` found, if the tool's rules would judge by that. A
 * record is known only by the requirement's `same` values, so any effect that was given them all counts.
 */
export function changeSince(
  session: Session,
  tool: ToolSpec,
  requirement: Requirement,
  lookUp: Call,
): Call | undefined {
  if (!canGoStale(tool, requirement, lookUp)) return undefined;
  const key = requirement.same.flatMap(([, theirs]) => stringsIn(lookUp.args[theirs]));
  const [fewest] = key.map((value) => session.actedWith.get(value) ?? []).sort((a, b) => a.length - b.length);
  return fewest?.findLast(({ actedAt = 0, args }) => {
    if (actedAt < lookUp.cause) return false;
    const given = new Set(stringsIn(args));
    return key.every((value) => given.has(value));
  });
}

const RESULTS = /(?<![\w.])results\b(?:\.(\w+)\b(?!\s*\())?/g;
/**
 * Across sessions `calls` can be stale too: it shows a rule what its own session has done, but not what others have.
 */
const RESULTS_OR_CALLS = /(?<![\w.])(?:results|calls)\b(?:\.(\w+)\b(?!\s*\())?/g;

function canGoStale(tool: ToolSpec, { allowStale, same }: Requirement, lookUp: Call, through = RESULTS): boolean {
  if (allowStale || same.length === 0 || lookUp.spec?.tier !== 'read') return false;
  return [tool.autoApprove ?? '', ...tool.policy.map(({ rule }) => rule)].some((rule) =>
    readsResultOf(rule, lookUp.tool, through),
  );
}

/** The look-ups of a call's record whose results its rules read. */
export function lookUpsJudgedBy(session: Session, tool: ToolSpec, args: JsonObject): Call[] {
  return tool.requires.flatMap((requirement) => {
    const lookUp = predecessorOf(session, requirement, args);
    return lookUp && canGoStale(tool, requirement, lookUp, RESULTS_OR_CALLS) ? lookUp : [];
  });
}

/** Whether a rule may read the tool's result. Any use of the variable counts, unless it plainly names another tool. */
function readsResultOf(rule: string, tool: string, through: RegExp): boolean {
  return [...rule.matchAll(through)].some(([, name = tool]) => name === tool);
}

/**
 * The state machine is retrieve → verify → propose → review → commit. Verifying always needs a retrieval; the
 * audience says which stages an effect needs; review and commit are the mediator's; and a commit starts it over.
 */
export function stageViolation(session: Session, manifest: Manifest, tool: ToolSpec): Violation | null {
  const needed: Stage[] =
    tool.tier !== 'read' ? manifest.audience.sequence : tool.stage === 'verify' ? ['retrieve'] : [];
  // An effect that the gate has let through uses up the passed stages, even before it commits.
  const isOpenEffect = ({ spec, status }: Call) => spec !== undefined && spec.tier !== 'read' && status !== 'settled';
  const usedUp = () =>
    tool.tier !== 'read' && [...(session.turn?.round ?? []), ...session.background].some(isOpenEffect);
  const stage = needed.find((each) => !session.stagesPassed.has(each) || usedUp());
  if (!stage) return null;
  const passes = (each: ToolSpec) => each.tier === 'read' && each.stage === stage;
  const atHand = manifest.relay ? toolsAtHand(session).filter(passes) : [];
  const names = (atHand.length > 0 ? atHand : manifest.tools.filter(passes)).map(({ alias }) => alias);
  const how = names.length > 0 ? `call one of ${names.join(', ')}` : 'this session has no tool for it';
  return { predecessor: stage, detail: `${tool.name} needs the ${stage} stage first: ${how}.` };
}

export function isMet(session: Session, tool: ToolSpec, requirement: Requirement, args: JsonObject): boolean {
  const found = predecessorOf(session, requirement, args);
  return found !== undefined && !changeSince(session, tool, requirement, found);
}

export function sequenceViolation(
  session: Session,
  manifest: Manifest,
  tool: ToolSpec,
  args: JsonObject,
): Violation | null {
  for (const requirement of tool.requires) {
    if (isMet(session, tool, requirement, args)) continue;
    const found = predecessorOf(session, requirement, args);
    const change = found && changeSince(session, tool, requirement, found);
    const needs = `${tool.name} needs an earlier successful call of ${describeRequirement(requirement, manifest.tools)}.`;
    return {
      predecessor: requirement.anyOf.join('|'),
      detail: change ? `${needs} The last one is out of date, as ${change.tool} has run since: call it again.` : needs,
    };
  }
  return null;
}

/** Requirements that no sequence of calls could meet. `isPossible` says whether a tool not listed here may yet appear. */
export function checkRequirements(tools: ToolSpec[], isPossible: (name: string) => boolean): string[] {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const problems = tools.flatMap(({ name, requires }) =>
    requires.flatMap(({ anyOf, same }) =>
      anyOf.flatMap((tool) => {
        const needed = byName.get(tool);
        if (!needed) return isPossible(tool) ? [] : [`${name} requires "${tool}", and there is no such tool`];
        if (needed.inClient) return [`${name} requires "${tool}", and what a client says meets no requirement`];
        const missing = same.filter(([, theirs]) => !declaresArgument(needed.inputSchema, theirs));
        return missing.map(
          ([, theirs]) => `${name} requires the same "${theirs}" as ${tool}, which has no such argument`,
        );
      }),
    ),
  );
  const cleared = new Set<string>();
  const cycleFrom = (path: string[], name: string): string[] | undefined => {
    if (path.includes(name)) return [...path.slice(path.indexOf(name)), name];
    if (cleared.has(name)) return undefined;
    for (const tool of byName.get(name)?.requires.flatMap(({ anyOf }) => anyOf) ?? []) {
      const cycle = cycleFrom([...path, name], tool);
      if (cycle) return cycle;
    }
    cleared.add(name);
    return undefined;
  };
  const cycle = tools.map(({ name }) => cycleFrom([], name)).find(Boolean);
  return cycle ? [...problems, `requires has a cycle: ${cycle.join(' → ')}`] : problems;
}

/** A schema that does not list its properties at the root may declare any. */
export function declaresArgument({ properties }: JsonObject, name: string): boolean {
  return !isJsonObject(properties) || name in properties;
}
