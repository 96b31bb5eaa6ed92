// The API and the workers in one process. Its home holds its keys and, unless others are named, its servers' data.
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import type { Config } from '../config/config.ts';
import type { Settings } from '../config/settings.ts';
import type { Logger } from '../core/logger.ts';
import { SEARCH_ATTRIBUTES } from '../core/step.ts';
import type { SessionView } from '../core/types/resources.ts';
import type { NewSession } from '../resources/requests.ts';
import type { Database } from '../store/database.ts';
import { requireRoom } from '../store/disk.ts';
import { type Assembly, assemble } from './assembly.ts';
import { resolveConfig } from './features.ts';
import { claimHome } from './local/home.ts';
import { accessTo, grantRoleKeys, type TenantAccess } from './local/role-keys.ts';
import { createLogger } from './logging.ts';
import { proxyFetch } from './proxy.ts';
import { checkSettings, openRuntime } from './runtime.ts';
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
  run(input: string, session?: Omit<NewSession, 'input' | 'wait'>): Promise<SessionView>;
  /** Waits for effects that have started, then stops everything. Open sessions go on at the next start. */
  close(): Promise<void>;
}

const HOST = '127.0.0.1';
const USUAL_PORT = 4650;
const POLL_MS = 500;

export async function startHarness(config: Config, options: HarnessOptions): Promise<Harness> {
  const { env = process.env, logger = createLogger(env) } = options;
  const settings = resolveConfig(config, env);
  await proxyFetch();
  return assemble(logger, (defer) => startParts(settings, { ...options, env, logger, defer }));
}

type Options = HarnessOptions & Assembly;

async function startParts(settings: Settings, options: Options): Promise<Omit<Harness, 'close'>> {
  const { env, logger, defer } = options;
  const checked = await checkSettings(settings, options);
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
  const keysOf = await grantRoleKeys(home.path, runtime.tenants, store.actors, logger);

  const api = await prepareApi(runtime, runtime.readiness.check, options);
  await startWork(runtime, { audiences: ['operator', ...(await store.activeAudiences())], onDemand: true }, options);
  const port = options.port ?? (await getPort({ host: HOST, port: USUAL_PORT }));
  const { url, ingressUrl } = await api.listenAt({ host: HOST, port });
  let isClosing = false;
  defer(() => {
    isClosing = true;
  });
  const access = accessTo(url, keysOf, [...settings.tenants.keys()]);
  return {
    url,
    ingressUrl,
    home: home.path,
    temporalAddress: temporal.address,
    temporalUi: temporal.ui,
    ...access,
    async run(input, session) {
      const { sessions } = access.clients.operator;
      let view = await sessions.create({ ...session, input, wait: true });
      // The API answers early when a provider is down, or the turn is long.
      while (view.turn?.state === 'open' && (view.status === 'waiting' || view.status === 'running')) {
        await sleep(POLL_MS);
        if (isClosing) break;
        view = await sessions.get(view.id);
      }
      return view;
    },
  };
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
