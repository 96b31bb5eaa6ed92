// The API and the workers in one process. Its home holds its keys and, unless others are named, its servers' data.
import getPort from 'get-port';
import type { OutputSchema, RunOptions, RunResult } from '../client/run.ts';
import { runTurn } from '../client/run.ts';
import type { Config } from '../config/config.ts';
import type { Settings } from '../config/settings.ts';
import type { Logger } from '../core/logger.ts';
import { SEARCH_ATTRIBUTES } from '../core/step.ts';
import type { SessionAudience } from '../core/types/identity.ts';
import type { Database } from '../store/database.ts';
import { requireRoom } from '../store/disk.ts';
import type { JsonObject } from '../values/json.ts';
import { type Assembly, assemble, replaceableParts } from './assembly.ts';
import { resolveConfig } from './features.ts';
import { claimHome } from './local/home.ts';
import { createReload } from './local/reload.ts';
import { accessTo, grantRoleKeys, type TenantAccess } from './local/role-keys.ts';
import { createSharedPorts, type SharedPorts } from './local/shared-ports.ts';
import { createLogger } from './logging.ts';
import { proxyFetch } from './proxy.ts';
import { checkSettings, openRuntime, type Runtime } from './runtime.ts';
import { loadSigningKey } from './secrets.ts';
import { connectDatabase } from './services.ts';
import { type TemporalTarget, temporalFromEnvironment } from './temporal/connect.ts';
import { startDevServer } from './temporal/dev-server.ts';

export interface HarnessOptions {
  /** Where local state is kept. Default `$BRIDLE_HOME`, else `.bridle`. */
  home?: string;
  /** The API's port on loopback; 0 takes any. Default 4650 if it is free, else any. */
  port?: number;
  /** Where `BRIDLE_DATABASE_URL` and the like are read, but not a named model's key. Default `process.env`. */
  env?: NodeJS.ProcessEnv;
  logger?: Logger;
  /** Hears of start-up steps that take a while. */
  onProgress?(message: string): void;
}

/** Its own `keys` and `clients` are those of the default tenant. */
export interface Harness extends TenantAccess {
  url: string;
  /** Null unless the config has `ingress`. */
  ingressUrl: string | null;
  home: string;
  temporalAddress: string;
  temporalUi: string | null;
  /** Each tenant that the config names. */
  tenants: Record<string, TenantAccess>;
  /** Starts a session as the operator, and waits until its first turn is over or needs a person. */
  run<Output extends OutputSchema = JsonObject>(
    input: string,
    session?: RunOptions<Output>,
  ): Promise<RunResult<Output>>;
  /** Waits for effects that have started, then stops everything. Open sessions go on at the next start. */
  close(): Promise<void>;
}

const HOST = '127.0.0.1';
const USUAL_PORT = 4650;

export async function startHarness(config: Config, options: HarnessOptions): Promise<Harness> {
  const { harness, close } = await start(config, options);
  return { ...harness, close };
}

export interface Reloaded {
  /** With the tenants and the ingress of the new config. */
  harness: Harness;
  /** The options that differ from those at the start, and that take a restart. */
  needRestart: string[];
}

export interface ReloadableHarness extends Harness {
  /** Serves `config` from now on. If it rejects, the earlier config stays. Await it before another, and before `close`. */
  reload(config: Config): Promise<Reloaded>;
}

export async function startReloadableHarness(config: Config, options: HarnessOptions): Promise<ReloadableHarness> {
  const { harness, reload, close } = await start(config, options, createSharedPorts());
  return {
    ...harness,
    close,
    async reload(next) {
      const { harness, needRestart } = await reload(next);
      return { harness: { ...harness, close }, needRestart };
    },
  };
}

async function start(config: Config, options: HarnessOptions, ports?: SharedPorts) {
  const { env = process.env, logger = createLogger(env) } = options;
  const settings = resolveConfig(config, env);
  await proxyFetch();
  return assemble(logger, (defer) => startParts(settings, { ...options, env, logger, defer }, ports));
}

type Options = HarnessOptions & Assembly;

async function startParts(settings: Settings, options: Options, ports: SharedPorts | undefined) {
  const { env, logger, defer } = options;
  const checked = await checkSettings(settings, options);
  // The tool sources of later configs close with those of the first, after the workers.
  const startSources = replaceableParts(options);
  const home = await claimHome(options.home ?? (env.BRIDLE_HOME || '.bridle'));
  defer(home.release);
  const servers = bothOrFirstError(findTemporal(home.path, options), openDatabase(home.path, options));
  // These load while Temporal starts.
  const [[temporal, database], [{ prepareApi }, { startWork }]] = await bothOrFirstError(
    servers,
    Promise.all([import('./api-side.ts'), import('./worker-side.ts')]),
  );
  const signingKey = await loadSigningKey(home.path, env);
  const runtime = await openRuntime(checked, { database, temporal, signingKey, home: home.path }, options);
  const { store } = runtime.services;
  let isClosing = false;

  /** The API and the keys of one config. */
  async function prepare(served: Runtime, assembly: Assembly) {
    const keysOf = await grantRoleKeys(home.path, served.tenants, store.actors, logger);
    const services = { ...served.services, serverFactory: ports?.serverFactory };
    const api = await prepareApi({ ...served, services }, served.readiness.check, assembly);
    return async (port: number): Promise<Omit<Harness, 'close'>> => {
      const { url, ingressUrl } = await api.listenAt({ host: HOST, port });
      const access = accessTo(url, keysOf, [...served.settings.tenants.keys()]);
      return {
        url,
        ingressUrl,
        home: home.path,
        temporalAddress: temporal.address,
        temporalUi: temporal.ui,
        ...access,
        run: (input, session) =>
          runTurn(access.clients.operator.sessions, input, session, { givesUp: () => isClosing }),
      };
    };
  }

  const listenAt = await prepare(runtime, options);
  const audiences: SessionAudience[] = ['operator', ...(await store.activeAudiences())];
  const workers = await startWork(runtime, { audiences, onDemand: true }, options);
  // Shared ports are known by number, so the API leaves 0 to an ingress.
  const asked = ports && options.port === 0 ? await getPort({ host: HOST }) : options.port;
  const port = asked ?? (await getPort({ host: HOST, port: USUAL_PORT }));
  const harness = await listenAt(port);
  ports?.handOver();
  const serve = async (next: Runtime, assembly: Assembly) => (await prepare(next, assembly))(port);
  const reload = createReload({ runtime, workers, ports, startSources, serve }, options);
  defer(() => {
    isClosing = true;
  });
  return { harness, reload };
}

/** Waits for both even if one fails, so that whatever the other started is cleaned up. */
async function bothOrFirstError<A, B>(one: Promise<A>, other: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([one, other]);
  return [await one, await other];
}

async function findTemporal(home: string, { env, port, onProgress, defer }: Options): Promise<TemporalTarget> {
  const configured = temporalFromEnvironment(env);
  if (configured) return configured;
  await requireRoom(home);
  const searchAttributes = Object.values(SEARCH_ATTRIBUTES);
  const { address, ui, stop } = await startDevServer({
    home,
    onProgress,
    searchAttributes,
    preferUsualPorts: port !== 0,
  });
  defer(stop);
  return { address, ui, namespace: 'default' };
}

async function openDatabase(home: string, options: Options): Promise<Database> {
  const database = await connectDatabase(home, options);
  options.defer(database.close);
  return database;
}
