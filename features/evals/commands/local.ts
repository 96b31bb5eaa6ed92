// The gradeboard of a home on which no harness is running. It needs the database, and no Temporal.
import type { Services } from '../../../activities/step.ts';
import { defaultAgentOf } from '../../../config/settings.ts';
import { DEFAULT_TENANT } from '../../../core/types/identity.ts';
import type { Database } from '../../../store/database.ts';
import { openStore, type Store } from '../../../store/index.ts';
import { BridleError } from '../../../values/errors.ts';
import { loadConfigFile } from '../../../workers/config-file.ts';
import { resolveConfig, rulesOfBuild } from '../../../workers/features.ts';
import { claimHome } from '../../../workers/local/home.ts';
import { loadSigningKey } from '../../../workers/secrets.ts';
import { connectDatabase, openServices, type Surroundings } from '../../../workers/services.ts';
import { lendVault, sourcesOf } from '../../../workers/vault.ts';
import { readBoard } from '../board.ts';
import { bundleSourceOf, withAgentsChanged } from '../bundles.ts';
import { scenarioOfSession } from '../from-session.ts';
import { type EvalRequest, runEval } from '../run.ts';
import { listEvals, readEval } from '../run-store.ts';
import { type EvalQuery, evalQuery } from '../schema/runs.ts';

const ACTOR = 'bridle:cli';

export interface LocalOptions extends Surroundings {
  home: string;
  tenant?: string;
  configFile?: string;
}

function evalsIn(
  database: Database,
  store: Store,
  { tenant = DEFAULT_TENANT, configFile, env, logger, home }: LocalOptions,
) {
  const scope = store.scope(tenant);

  /** Only a run needs the config, and a model. */
  async function withConfig<Result>(use: (services: Services, defaultAgent?: string) => Promise<Result>) {
    const settings = resolveConfig(await loadConfigFile(configFile), env);
    if (tenant !== DEFAULT_TENANT && !settings.tenants.has(tenant)) {
      throw new BridleError('invalid_request', `--tenant: the config has no tenant "${tenant}"`);
    }
    const base = await openServices(settings, database, store, { logger, env });
    const change = await bundleSourceOf(base)?.asConfigured(store, tenant, settings);
    const services = change ? withAgentsChanged(base, change) : base;
    await lendVault(settings, database, env, home);
    return use(services, defaultAgentOf(settings)).finally(() =>
      Promise.all(sourcesOf(settings).map((source) => source.close())),
    );
  }

  return {
    list: (query: EvalQuery) => listEvals(scope, evalQuery.parse(query)),
    get: (id: string) => readEval(scope, id),
    board: (days: number) => readBoard(scope, days),
    scenarioOf: (sessionId: string) => scenarioOfSession(store, { tenant, id: sessionId }),
    run: (request: Omit<EvalRequest, 'tenant' | 'actor'>) =>
      withConfig((services, agent) => runEval(services, { ...request, tenant, actor: ACTOR, defaults: { agent } })),
    tenant,
    withConfig,
  };
}
export type LocalEvals = ReturnType<typeof evalsIn>;

export async function withLocalEvals<Result>(options: LocalOptions, use: (evals: LocalEvals) => Promise<Result>) {
  const home = await claimHome(options.home);
  try {
    const database = await connectDatabase(home.path, options);
    try {
      const store = await openStore(
        database,
        await loadSigningKey(home.path, options.env),
        options.logger,
        rulesOfBuild(),
      );
      return await use(evalsIn(database, store, options));
    } finally {
      await database.close();
    }
  } finally {
    await home.release();
  }
}
