// The gradeboard of a home on which no harness is running. It needs the database, and no Temporal.
import type { Services } from '../../../activities/step.ts';
import { resolveConfig } from '../../../config/settings.ts';
import { DEFAULT_TENANT } from '../../../core/types/identity.ts';
import type { Database } from '../../../store/database.ts';
import { openStore, type Store } from '../../../store/index.ts';
import { BridleError } from '../../../values/errors.ts';
import { loadConfigFile } from '../../../workers/config-file.ts';
import { claimHome } from '../../../workers/local/home.ts';
import { loadSigningKey } from '../../../workers/secrets.ts';
import { connectDatabase, defaultAgentOf, openServices, type Surroundings } from '../../../workers/services.ts';
import { lendVault, sourcesOf } from '../../../workers/vault.ts';
import { type FolderRequest, runInFolder } from '../../guests/population/folder.ts';
import { asLoaded } from '../../skills/bundle.ts';
import { replacing } from '../../skills/compose.ts';
import { servicesWith } from '../../skills/examiner.ts';
import { readBoard } from '../board.ts';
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
