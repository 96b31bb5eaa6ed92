// Where evals run: in the harness that is running, which holds the database, or else in this process.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Connection, withConnection } from '../../../cli/connection.ts';
import { devFilePath, usualHome } from '../../../cli/dev-file.ts';
import { CliError, EXIT } from '../../../cli/failure.ts';
import type { Output } from '../../../cli/output.ts';
import { onSignals } from '../../../cli/signals.ts';
import { removeStaleDevFile } from '../../../cli/stale-dev-file.ts';
import type { EvalRun, NewEval, Trial } from '../../../client/index.ts';
import type { LocalEvals } from './local.ts';

const POLL_MS = 300;

export interface Backend extends Omit<LocalEvals, 'run' | 'tenant' | 'withConfig'> {
  run(request: NewEval & { onTrial(trial: Trial, progress: EvalRun['progress']): void }): Promise<EvalRun>;
}

export interface Place {
  output: Output;
  tenant?: string;
  config?: string;
}

function remoteBackend(connection: Connection, { output, config }: Place): Backend {
  const { evals, gradeboard } = connection.as('auditor');
  return {
    ...evals,
    board: (days) => gradeboard.get({ days }),
    async run({ onTrial, ...request }) {
      if (config)
        throw new CliError(
          'usage',
          `--config: the harness at ${connection.url} runs the eval, with the config that it has.`,
        );
      const { id } = await connection.as('admin').evals.start(request);
      output.progress(`The harness at ${connection.url} is running ${id}, with the config that it loaded`);
      const seen = new Set<string>();
      for (; ; await sleep(POLL_MS + seen.size)) {
        const run = await evals.get(id);
        for (const trial of run.trials) {
          const key = JSON.stringify([trial.variant, trial.scenario, trial.repeat]);
          if (!seen.has(key)) onTrial(trial, { done: seen.add(key).size, total: run.progress.total });
        }
        if (run.verdict !== 'running') return run;
      }
    },
  };
}

async function isHarnessRunning(): Promise<boolean> {
  if (process.env.BRIDLE_URL || process.env.BRIDLE_API_KEY) return true;
  // This fails, and leaves the file, while a harness holds the home.
  await removeStaleDevFile().catch(() => {});
  return existsSync(devFilePath());
}

export async function withBackend<Result>(place: Place, use: (backend: Backend) => Promise<Result>): Promise<Result> {
  if (await isHarnessRunning())
    return withConnection(place.tenant, (connection) => use(remoteBackend(connection, place)));
  return inThisProcess(place, (evals, signal) =>
    use({ ...evals, run: (request) => evals.run({ ...request, signal }) }),
  );
}

/** The signal aborts on Ctrl-C. */
export async function inThisProcess<Result>(
  { output, tenant, config: configFile }: Place,
  use: (evals: LocalEvals, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const [{ withLocalEvals }, { createLogger }] = await Promise.all([
    import('./local.ts'),
    import('../../../workers/logging.ts'),
  ]);
  const { env } = process;
  const options = {
    home: usualHome(),
    tenant,
    configFile,
    env,
    logger: createLogger(env),
    onProgress: output.progress,
  };
  const ending = new AbortController();
  onSignals(['SIGINT', 'SIGTERM'], () => (ending.signal.aborted ? process.exit(EXIT.interrupted) : ending.abort()));
  return withLocalEvals(options, (evals) => use(evals, ending.signal));
}
