// The gradeboard of a home on which no harness is running. It needs the database, and no Temporal.
import type { Services } from '../activities/step.ts';
import { readBoard } from '../audit/gradeboard/board.ts';
import { scenarioOfSession } from '../audit/gradeboard/from-session.ts';
import { type EvalRequest, runEval } from '../audit/gradeboard/run.ts';
import { type FolderRequest, runInFolder } from '../audit/population/folder.ts';
import { BridleError } from '../core/errors.ts';
import { type EvalQuery, evalQuery } from '../core/gradeboard/runs.ts';
import { DEFAULT_TENANT } from '../core/identity.ts';
import { asLoaded } from '../core/skills/bundle.ts';
import { replacing } from '../core/skills/compose.ts';
import { servicesWith } from '../skills/examiner.ts';
import type { Database } from '../store/database.ts';
import { listEvals, readEval } from '../store/evals.ts';
import { openStore, type Store } from '../store/index.ts';
import { resolveConfig } from './config.ts';
import { loadConfigFile } from './config-file.ts';
import { claimHome } from './home.ts';
import { loadSigningKey } from './secrets.ts';
import { connectDatabase, defaultAgentOf, openServices, type Surroundings } from './services.ts';
import { lendVault, sourcesOf } from './vault.ts';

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
    // The config's folder counts as it stands, whether or not a harness has loaded it yet.
    const inForce = await store.skills.inForce(tenant);
    const changed = (settings.skills.folder?.skills ?? [])
      .map(({ bundle }) => asLoaded(bundle))
      .filter(({ digest }) => !inForce.some((each) => each.digest === digest));
    const services = servicesWith(await openServices(settings, database, store, logger), replacing(inForce, changed));
    await lendVault(settings, database, env, home);
    return use(services, defaultAgentOf(settings)).finally(() =>
      Promise.all(sourcesOf(settings).map((source) => source.close())),
    );
  }

  return {
    list: (query: EvalQuery) => listEvals(scope, evalQuery.parse(query)),
    get: (id: string) => readEval(scope, id),
    board: (days: number) => readBoard(scope, days),
    scenarioOf: (sessionId: string) => scenarioOfSession(scope, sessionId),
    run: (request: Omit<EvalRequest, 'tenant' | 'actor'>) =>
      withConfig((services, agent) => runEval(services, { ...request, tenant, actor: ACTOR, defaults: { agent } })),
    population: (request: Omit<FolderRequest, 'tenant'>) =>
      withConfig((services, defaultAgent) => runInFolder(services, { ...request, tenant, defaultAgent })),
  };
}
export type LocalEvals = ReturnType<typeof evalsIn>;

export async function withLocalEvals<Result>(options: LocalOptions, use: (evals: LocalEvals) => Promise<Result>) {
  const home = await claimHome(options.home);
  try {
    const database = await connectDatabase(home.path, options);
    try {
      const store = await openStore(database, await loadSigningKey(home.path, options.env), options.logger);
      return await use(evalsIn(database, store, options));
    } finally {
      await database.close();
    }
  } finally {
    await home.release();
  }
}
