// From trials to scores, and from scores to a verdict.
import type { Rulebook } from '../../core/session/rulebook.ts';
import { tidy } from '../../core/types/budget.ts';
import { digestOf } from '../../values/digest.ts';
import { bundlesOf } from './observe.ts';
import type { Cast } from './play.ts';
import type { EvalRun, Tally, Trial, VariantScore } from './schema/runs.ts';
import type { Scenario } from './schema/scenario.ts';
import { scoreOf } from './schema/statistics.ts';
import type { Tried } from './trial.ts';

export const digestOfScenario = ({ description: _, tags: __, ...rest }: Scenario) => digestOf(rest).slice(0, 16);

function counts(trials: Pick<Trial, 'status'>[]) {
  const count = (wanted: Trial['status']) => trials.filter(({ status }) => status === wanted).length;
  return { passed: count('passed'), failed: count('failed'), errors: count('error') };
}

export function talliesOf(scenarios: Scenario[], trials: Tried[]): Tally[] {
  return scenarios.map((scenario) => ({
    scenario: scenario.name,
    digest: digestOfScenario(scenario),
    ...counts(trials.filter((trial) => trial.scenario === scenario.name)),
  }));
}

export async function scoreVariant(
  rulebook: Rulebook,
  { name, altered }: Pick<VariantScore, 'name' | 'altered'>,
  casts: Cast[],
  trials: Tried[],
  tallies: Tally[],
): Promise<VariantScore> {
  const agents = [...new Set(casts.map(({ agent }) => agent))];
  const manifests = await Promise.all(agents.map(async (agent) => (await agent.catalog()).manifest));
  const total = (field: 'costUsd' | 'judgeCostUsd') =>
    tidy(trials.reduce((sum, trial) => sum + (trial[field] ?? 0), 0));
  const latencies = trials
    .filter(({ status }) => status !== 'error')
    .map(({ latencyMs }) => latencyMs)
    .sort((a, b) => a - b);
  return {
    name,
    models: [...new Set(trials.flatMap(({ models }) => models))],
    promptVersions: [...new Set(manifests.map(({ promptVersion }) => promptVersion))],
    bundles: [...new Set(manifests.flatMap((manifest) => bundlesOf({ rulebook, manifest })))],
    altered,
    score: scoreOf(tallies),
    ...counts(trials),
    costUsd: trials.some(({ costUsd }) => costUsd === null) ? null : total('costUsd'),
    judgeCostUsd: total('judgeCostUsd'),
    medianLatencyMs: latencies[Math.floor(latencies.length / 2)] ?? 0,
  };
}

export interface Examined {
  bundle: string;
  scenarios: string[];
}

/** A variant that tries some bundles says nothing of those that only run beside them. */
export function bundleScoresOf(
  { bundles, altered }: VariantScore,
  tallies: Tally[],
  { examines, named }: { examines?: Examined; named?: string[] },
): VariantScore['bundleScores'] {
  const own = tallies.filter(({ scenario }) => examines?.scenarios.includes(scenario) ?? true);
  if (altered || own.length === 0) return {};
  const tested = examines ? [examines.bundle] : (named ?? bundles);
  return Object.fromEntries(tested.filter((each) => bundles.includes(each)).map((each) => [each, scoreOf(own)]));
}

const percent = (share: number) => `${Number((share * 100).toFixed(1))}%`;

/** The reason quotes no trial, as it outlasts their erasure. */
export function verdictOf(run: EvalRun, threshold?: number): Pick<EvalRun, 'verdict' | 'reason'> {
  const { comparison, variants, suppressedConflicts } = run;
  const errors = variants.reduce((sum, variant) => sum + variant.errors, 0);
  const score = variants.at(-1)?.score.value ?? 0;
  if (comparison?.regression) {
    const { broke, against, difference } = comparison;
    const how =
      broke.length > 0 ? `these broke: ${broke.join(', ')}` : `the score fell by ${percent(-difference.value)}`;
    return { verdict: 'regressed', reason: `Against ${against}, ${how}` };
  }
  if (suppressedConflicts > 0)
    return { verdict: 'failed', reason: 'A federal session suppressed an evidence conflict' };
  if (errors > 0) return { verdict: 'error', reason: `${errors} of ${run.progress.total} trials could not be run` };
  if (comparison && threshold === undefined) {
    // Nothing else would gate a scenario that the baseline lacks.
    const unpaired = new Set(comparison.unpaired);
    const failing = (run.tallies.at(-1) ?? []).filter(({ scenario, failed }) => failed > 0 && unpaired.has(scenario));
    if (failing.length === 0) return { verdict: 'passed' };
    const names = failing.map(({ scenario }) => scenario).join(', ');
    return {
      verdict: 'failed',
      reason: `These fail, and ${comparison.against} has no result to compare them with: ${names}`,
    };
  }
  const least = threshold ?? 1;
  if (score >= least) return { verdict: 'passed' };
  return { verdict: 'failed', reason: `The score is ${percent(score)}, and must be at least ${percent(least)}` };
}
