import { CliError, EXIT, type ExitCode } from '../../../cli/failure.ts';
import { green, lines, oneLine, paragraphs, red, type Text } from '../../../cli/text.ts';
import { count, table } from '../../../cli/views/layout.ts';
import type { Usage } from '../../../core/types/resources.ts';
import { inThisProcess, type Place } from '../../evals/commands/backend.ts';
import { readPopulation } from '../../evals/files.ts';
import { runInFolder } from '../population/folder.ts';
import type { PopulationSummary } from '../population/summary.ts';

const FAILURES_SHOWN = 10;

function usageRow([name, { modelCalls, toolCalls, inputTokens, outputTokens, costUsd, unpricedCalls }]: [
  string,
  Usage,
]) {
  const cost = unpricedCalls > 0 ? 'unknown' : `$${costUsd.toFixed(4)}`;
  return [name, ...[modelCalls, toolCalls, inputTokens, outputTokens].map(String), cost];
}

function summaryView({ name, verdict, problems, round, usage, backends, failedTurns }: PopulationSummary): Text {
  const used = Object.entries({ ...usage.byRuntime, total: usage.total });
  const tallies = Object.entries(backends).map(([backend, { calls, failures }]) => [
    oneLine(backend),
    `${calls}`,
    `${failures}`,
  ]);
  const failures = failedTurns
    .slice(0, FAILURES_SHOWN)
    .map((turn) => oneLine(`${turn.member}, round ${turn.round}, ${turn.backend}: ${turn.problem}`, 400));
  return paragraphs(
    table(['RUNTIME', 'MODEL CALLS', 'TOOL CALLS', 'TOKENS IN', 'TOKENS OUT', 'COST'], used.map(usageRow)),
    table(['BACKEND', 'CALLS', 'FAILURES'], tallies),
    lines(...failures, ...problems.map((problem) => oneLine(problem)), [
      oneLine(name),
      ' ',
      (verdict === 'passed' ? green : red)(verdict),
      ` after ${count(round, 'round')}.`,
    ]),
  );
}

export async function population(
  place: Place,
  path: string,
  { config, ...options }: { out: string; resume?: true; config?: string },
): Promise<ExitCode> {
  const { output } = place;
  const scenario = readPopulation(path);
  const onRound = ({ round, rounds }: PopulationSummary) => output.progress(`Round ${round} of ${rounds} is saved`);
  const summary = await inThisProcess({ ...place, config }, ({ tenant, withConfig }, signal) =>
    withConfig((services, defaultAgent) =>
      runInFolder(services, { ...options, scenario, signal, onRound, tenant, defaultAgent }),
    ).catch((error) => {
      if (!signal.aborted) throw error;
      throw new CliError('not_ready', 'It was interrupted. --resume goes on after the last round that was saved.');
    }),
  );
  output.result(summary, summaryView(summary));
  return summary.verdict === 'passed' ? EXIT.ok : EXIT.failed;
}
