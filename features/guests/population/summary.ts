// What came of a population: its verdict, and one account of usage for native agents, guests and probes alike.

import { addUsage } from '../../../audit/run-logs.ts';
import { NO_USAGE } from '../../../core/session/state.ts';
import type { Usage } from '../../../core/types/resources.ts';
import { includes } from '../../evals/patterns.ts';
import type { Population } from '../../evals/schema/population.ts';
import type { Checkpoint } from './run.ts';

function usageOf({ members }: Checkpoint) {
  const lines = members.flatMap(({ name, runtime, usage }) =>
    Object.entries(usage).map(([phase, used]) => ({ name, runtime, phase, used })),
  );
  const by = (field: 'name' | 'runtime' | 'phase') => {
    const sums = new Map<string, Usage>();
    for (const line of lines) sums.set(line[field], addUsage(sums.get(line[field]) ?? NO_USAGE, line.used));
    return Object.fromEntries(sums);
  };
  const total = lines.reduce((sum, { used }) => addUsage(sum, used), NO_USAGE);
  return { total, byRuntime: by('runtime'), byPhase: by('phase'), byMember: by('name') };
}

export function summaryOf(run: Checkpoint, { name, rounds, expect }: Population) {
  const { round, backends, failedTurns } = run;
  const usage = usageOf(run);
  const { costUsd, unpricedCalls } = usage.total;
  const problems = Object.entries(expect.states)
    .filter(([backend, wanted]) => !includes(backends[backend]?.state, wanted))
    .map(([backend]) => `The state of ${backend} is not as expected`);
  if (failedTurns.length > expect.maxFailedTurns) problems.push(`Turns that failed: ${failedTurns.length}`);
  if (expect.maxCostUsd !== undefined && (costUsd > expect.maxCostUsd || unpricedCalls > 0)) {
    problems.push(unpricedCalls > 0 ? 'Its cost is unknown, as a model has no price' : `It cost $${costUsd}`);
  }
  const verdict = round < rounds ? 'unfinished' : problems.length > 0 ? 'failed' : 'passed';
  return { name, verdict, problems, round, rounds, usage, backends, failedTurns } as const;
}
export type PopulationSummary = ReturnType<typeof summaryOf>;
