// The gradeboard: eval runs, production grades and replay verdicts, taken together.

import { DAY_MS } from '../../core/session/ledger.ts';
import type { TenantScope } from '../../store/database.ts';
import { countGrades, countReplays, listDiverged } from './grade-store.ts';
import { listEvals, unmendedScenarios } from './run-store.ts';
import type { Board, EvalSummary, VariantScore } from './schema/runs.ts';

const MAX_RUNS = 1000;
const MAX_REGRESSIONS = 20;
const MAX_DIVERGED = 20;

/** Release 0.1.0 stored no scores of bundles. */
const scoreIn = ({ bundleScores, bundles, altered, score }: VariantScore, bundle: string) =>
  bundleScores ? bundleScores[bundle] : !altered && bundles.includes(bundle) && score;

/** A bundle that both variants have is not what differs, so its score is the baseline's. */
function evalScoresOf(runs: EvalSummary[], bundle: string) {
  const scores = runs.flatMap(({ id: runId, createdAt: at, variants }) => {
    const [score] = variants.flatMap((variant) => (variant.errors === 0 && scoreIn(variant, bundle)) || []);
    return score ? { runId, at, score } : [];
  });
  return { runs: scores.length, latest: scores[0] ?? null };
}

export async function readBoard(scope: TenantScope, days: number): Promise<Board> {
  const since = new Date(Date.now() - days * DAY_MS).toISOString();
  const [{ items }, grades, replays, diverged, unmended] = await Promise.all([
    listEvals(scope, { limit: MAX_RUNS, since }),
    countGrades(scope, since),
    countReplays(scope, since),
    listDiverged(scope, since, MAX_DIVERGED),
    unmendedScenarios(scope, since),
  ]);
  const runs = items.filter(({ verdict }) => verdict !== 'running');
  const latest = runs.find(({ experiment }) => !experiment) ?? null;
  const productionOf = (wanted: string | null) => {
    const { graded = 0, passed = 0, suppressedConflicts = 0 } = grades.find(({ bundle }) => bundle === wanted) ?? {};
    return { graded, passed, suppressedConflicts };
  };
  const labels = new Set([
    ...runs.flatMap(({ variants }) => variants.flatMap(({ bundles }) => bundles)),
    ...grades.flatMap(({ bundle }) => bundle ?? []),
  ]);
  const production = productionOf(null);
  const failures = [
    ...(latest && latest.verdict !== 'passed' ? [`The latest eval, ${latest.id}: ${latest.reason}`] : []),
    ...unmended.flatMap(({ scenario, runId }) =>
      runId === latest?.id ? [] : `The scenario "${scenario}" failed in ${runId}, and has not been run since`,
    ),
    ...(production.suppressedConflicts > 0
      ? [`Federal turns that suppressed an evidence conflict: ${production.suppressedConflicts}`]
      : []),
    ...replays.flatMap(({ mode, verdict, sessions }) =>
      verdict === 'diverged' ? `Sessions whose ${mode} diverged: ${sessions}` : [],
    ),
  ];
  return {
    passed: failures.length === 0,
    failures,
    since,
    latest,
    regressions: runs.filter(({ verdict }) => verdict === 'regressed').slice(0, MAX_REGRESSIONS),
    bundles: [...labels]
      .sort((one, other) => one.localeCompare(other, 'en', { numeric: true }))
      .map((bundle) => ({ bundle, ...evalScoresOf(runs, bundle), production: productionOf(bundle) })),
    production,
    replays,
    diverged,
  };
}
