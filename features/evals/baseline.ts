// The stored run that a new one is compared with.

import type { TenantScope } from '../../store/database.ts';
import { invalid } from './casting.ts';
import { listEvals, readEval } from './run-store.ts';
import type { EvalRun, NewEval } from './schema/runs.ts';
import type { Scenario } from './schema/scenario.ts';
import { digestOfScenario } from './scoring.ts';

const RUNS_SEARCHED = 100;

export async function baselineOf(scope: TenantScope, given: NonNullable<NewEval['baseline']>, scenarios: Scenario[]) {
  const digests = new Set(scenarios.map(digestOfScenario));
  const usable = ({ id, tallies }: Pick<EvalRun, 'id' | 'tallies'>) => {
    const judged = tallies.at(-1) ?? [];
    return (
      judged.some(({ digest, passed, failed }) => digests.has(digest) && passed + failed > 0) && { id, tallies: judged }
    );
  };
  if (given !== 'latest') {
    const run = typeof given === 'string' ? await readEval(scope, given) : given;
    const found = usable(run);
    if (found) return found;
    throw invalid(`baseline: ${run.id} has results for none of these scenarios as they now stand`);
  }
  for (const { id, experiment } of (await listEvals(scope, { verdict: 'passed', limit: RUNS_SEARCHED })).items) {
    const found = !experiment && usable(await readEval(scope, id));
    if (found) return found;
  }
  throw invalid('baseline: no run of these scenarios has passed yet. Run them once without it');
}
