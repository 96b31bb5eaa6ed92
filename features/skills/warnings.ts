// The ways in which a version asks less of itself than the one before. Its approver must be shown each.
import { canonical } from '../../values/digest.ts';
import type { SkillBundle } from './bundle.ts';
import type { SkillScenarioResult, SkillWarning } from './views.ts';

export interface Comparison {
  bundle: SkillBundle;
  earlier: SkillBundle | undefined;
  /** The other bundles in force that can share a session with it. */
  neighbours: SkillBundle[];
  results: SkillScenarioResult[];
  /** How often the same content has failed an evaluation. */
  failures: number;
}

export const percent = (share: number) => `${Math.round(share * 1000) / 10}%`;
export const titleOf = ({ skill, name }: SkillScenarioResult) => `${skill}/${name}`;
export const isBroken = ({ passed, passedBefore }: SkillScenarioResult) => !passed && passedBefore === true;

const listing = (heading: string, items: string[]) => items.length > 0 && `${heading}: ${items.join(', ')}.`;

const fates = (results: SkillScenarioResult[], wanted: SkillScenarioResult['origin']) =>
  results
    .filter(({ origin }) => origin === wanted)
    .map(({ name, passed }) => `${name} (which this version ${passed ? 'passes' : 'FAILS'})`);

/** Whether `wide` is loaded wherever `narrow` is. */
function covers({ appliesTo: wide }: SkillBundle, { appliesTo: narrow }: SkillBundle): boolean {
  const within = (inner?: string[], outer?: string[]) => !outer || inner?.every((each) => outer.includes(each));
  return (['roles', 'agents', 'audiences'] as const).every((key) => within(narrow[key], wide[key]));
}

/** Tool lists add up, so a new bundle can give back what another leaves out. */
function widening({ bundle, earlier, neighbours }: Comparison): string | false {
  if (!bundle.tools) return Boolean(earlier?.tools) && 'It no longer lists its tools, so it leaves none out.';
  if (![earlier, ...neighbours].some((each) => each?.tools)) return false;
  const had = [earlier, ...neighbours.filter((each) => covers(each, bundle))].flatMap((each) => each?.tools ?? []);
  return listing(
    'It adds',
    bundle.tools.filter((tool) => !had.includes(tool)),
  );
}

function raisedBudgets({ budgets }: SkillBundle, earlier: SkillBundle): string[] {
  return (['session', 'turn'] as const).flatMap((scope) =>
    Object.entries(earlier.budgets[scope]).flatMap(([name, was]) => {
      const now = (budgets[scope] as Record<string, number | undefined>)[name];
      return (now ?? Infinity) > was ? `${scope}.${name} from ${was} to ${now ?? 'no cap'}` : [];
    }),
  );
}

const CHECKS: Record<SkillWarning['code'], (comparison: Comparison) => string | false | undefined> = {
  no_scenarios: ({ bundle }) => bundle.scenarios.length === 0 && 'It has no scenarios, so it has no score.',
  threshold_lowered: ({ bundle, earlier }) =>
    earlier &&
    bundle.threshold < earlier.threshold &&
    `Its threshold goes from ${percent(earlier.threshold)} down to ${percent(bundle.threshold)}.`,
  scenarios_dropped: ({ results }) => listing('It drops', fates(results, 'dropped')),
  scenarios_changed: ({ results }) => listing('It rewrites', fates(results, 'changed')),
  scenarios_broken: ({ results }) =>
    listing('These pass today, and fail with it', results.filter(isBroken).map(titleOf)),
  guardrails_removed: ({ bundle, earlier }) =>
    listing(
      'It no longer blocks',
      (earlier?.guardrails ?? [])
        .filter(({ on, pattern }) => !bundle.guardrails.some((kept) => kept.on === on && kept.pattern === pattern))
        .map(({ on, pattern }) => `/${pattern}/ on ${on}`),
    ),
  tools_widened: widening,
  budgets_raised: ({ bundle, earlier }) => earlier && listing('It raises', raisedBudgets(bundle, earlier)),
  reach_changed: ({ bundle, earlier }) =>
    earlier &&
    !(covers(bundle, earlier) && covers(earlier, bundle)) &&
    `appliesTo goes from ${canonical(earlier.appliesTo)} to ${canonical(bundle.appliesTo)}.`,
  failed_before: ({ failures }) => failures > 0 && `Earlier evaluations that the same content failed: ${failures}.`,
};

export function warningsOf(comparison: Comparison): SkillWarning[] {
  return Object.entries(CHECKS).flatMap(([code, check]) => {
    const detail = check(comparison);
    return detail ? { code: code as SkillWarning['code'], detail } : [];
  });
}
