// Replaces what follows from the config, in a process whose store, workers and ports go on. Nothing is interrupted: a
// request or a step ends with the config that it began with.
import type { Config } from '../../config/config.ts';
import type { Settings } from '../../config/settings.ts';
import { errorFields } from '../../core/logger.ts';
import { type Assembly, replaceableParts } from '../assembly.ts';
import { resolveConfig } from '../features.ts';
import { checkSettings, type openRuntime, type Runtime } from '../runtime.ts';
import { sourcesOf } from '../vault.ts';
import type { startWork } from '../worker-side.ts';
import type { SharedPorts } from './shared-ports.ts';

/** How long a replaced API keeps its streams, calls and eval runs. A client resumes a stream that is ended then. */
const REPLACED_API_MS = 60 * 60_000;

/** Temporal's workers and the dispatcher are made with these. */
const FIXED_LIMITS = ['stepsPerRun', 'busyTasksPerWorker'] as const;

interface Running<Served> {
  runtime: Awaited<ReturnType<typeof openRuntime>>;
  workers: Awaited<ReturnType<typeof startWork>>;
  ports: SharedPorts | undefined;
  startSources: ReturnType<typeof replaceableParts>;
  /** Starts an API that waits for the ports to be handed over. */
  serve(runtime: Runtime, assembly: Assembly): Promise<Served>;
}

export function createReload<Served>(
  { runtime, workers, ports, startSources, serve }: Running<Served>,
  assembly: Assembly,
) {
  const startApi = replaceableParts(assembly);
  let current: { settings: Settings; closeApi?(): Promise<void> } = { settings: runtime.settings };

  /** A source that comes from a package is the same object in every config. */
  function closeSourcesOf(settings: Settings): void {
    const unused = sourcesOf(settings).filter((source) => !sourcesOf(current.settings).includes(source));
    for (const source of unused)
      source.close().catch((error) => assembly.logger.warn(errorFields(error), 'Could not close a tool source'));
  }

  async function switchTo(settings: Settings) {
    // The sources are closed here only at shutdown, so a failed check leaves those that are in use alone.
    const { started: sources } = await startSources(async (own) => own);
    const next = await runtime.withSettings(await checkSettings(settings, sources));
    return startApi(async (own) => {
      const served = await serve(next, own);
      await workers.switchTo(next);
      ports?.handOver();
      return served;
    });
  }

  return async (config: Config) => {
    const settings = resolveConfig(config, assembly.env);
    const api = await switchTo(settings).catch((error) => {
      closeSourcesOf(settings);
      throw error;
    });
    const replaced = current;
    current = { settings, closeApi: api.close };
    void workers.stepsEnded().then(() => closeSourcesOf(replaced.settings));
    if (replaced.closeApi) setTimeout(replaced.closeApi, REPLACED_API_MS).unref();
    const changed = FIXED_LIMITS.filter((name) => settings.limits[name] !== runtime.settings.limits[name]);
    return { harness: api.started, needRestart: changed.map((name) => `limits.${name}`) };
  };
}
