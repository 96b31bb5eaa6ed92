// Scores and comparisons. The scenario is the unit: its repeats are not independent samples of what an agent meets.
import type { Comparison, Interval, Tally } from './runs.ts';

const Z = 1.959964;
const ALPHA = 0.05;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const rounded = (value: number) => Math.round(value * 1e6) / 1e6;
const within = (value: number, centre: number, margin: number, least: number): Interval => ({
  value: rounded(value),
  low: rounded(Math.max(least, Math.min(value, centre - margin))),
  high: rounded(Math.min(1, Math.max(value, centre + margin))),
});

/** Wilson's interval. A rate between 0 and 1 varies no more than a coin with the same mean, so it holds for rates too. */
export function scoreOf(tallies: Tally[]): Interval {
  const n = tallies.length;
  const mean = sum(tallies.map(({ passed, failed, errors }) => passed / (passed + failed + errors))) / n;
  const margin = Z * Math.sqrt((mean * (1 - mean)) / n + (Z * Z) / (4 * n * n));
  const scale = 1 + (Z * Z) / n;
  return within(mean, (mean + (Z * Z) / (2 * n)) / scale, margin / scale, 0);
}

/** A normal interval after adding one win and one loss, so that a few scenarios that agree do not look certain. */
export function meanDifference(differences: number[]): Interval {
  const padded = [...differences, 1, -1];
  const centre = sum(padded) / padded.length;
  const variance = sum(padded.map((each) => (each - centre) ** 2)) / (padded.length - 1);
  return within(sum(differences) / (differences.length || 1), centre, Z * Math.sqrt(variance / padded.length), -1);
}

function choose(n: number, k: number): number {
  let ways = k > n ? 0 : 1;
  for (let index = 1; index <= k; index++) ways *= (n - k + index) / index;
  return ways;
}

/** Fisher's exact test: the chance of `after` having so few of the passes if both sides were alike. */
function chanceOfFall(before: Tally, after: Tally): number {
  const [passes, failures] = [before.passed + after.passed, before.failed + after.failed];
  const drawn = after.passed + after.failed;
  const ways = Array.from({ length: after.passed + 1 }, (_, k) => choose(passes, k) * choose(failures, drawn - k));
  return sum(ways) / choose(passes + failures, drawn);
}

/** From always to never, or by more than chance would give any of `among` scenarios. */
function fell(before: Tally, after: Tally, among: number): boolean {
  return (before.failed === 0 && after.passed === 0) || chanceOfFall(before, after) < ALPHA / among;
}

/** Pairs the scenarios that are the same on both sides. Trials that could not be run say nothing of either. */
export function compare(against: string, baseline: Tally[], candidate: Tally[]): Comparison {
  const ran = ({ passed, failed }: Tally) => passed + failed;
  const earlier = new Map(baseline.filter(ran).map((each) => [each.scenario, each]));
  const pairs = candidate.filter(ran).flatMap((after) => {
    const before = earlier.get(after.scenario);
    return before?.digest === after.digest ? { before, after } : [];
  });
  const difference = meanDifference(
    pairs.map(({ before, after }) => after.passed / ran(after) - before.passed / ran(before)),
  );
  const named = (found: typeof pairs) => found.map(({ after }) => after.scenario);
  const broke = named(pairs.filter(({ before, after }) => fell(before, after, pairs.length)));
  const fixed = named(pairs.filter(({ before, after }) => fell(after, before, pairs.length)));
  const paired = new Set(named(pairs));
  const unpaired = candidate.map(({ scenario }) => scenario).filter((name) => !paired.has(name));
  const regression = broke.length > 0 || difference.high < 0;
  return { against, paired: pairs.length, unpaired, difference, broke, fixed, regression };
}
