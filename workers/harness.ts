import { setMaxListeners } from 'node:events';
import type { AddressInfo } from 'node:net';
import { Client as TemporalClient } from '@temporalio/client';
import getPort from 'get-port';
import { projectTexts } from '../activities/sms/outbox.ts';
import { buildApp } from '../api/app.ts';
import type { ApiServices } from '../api/context.ts';
import { projectGrading, startGrading } from '../audit/gradeboard/production.ts';
import { BridleError } from '../core/errors.ts';
import { DEFAULT_TENANT } from '../core/identity.ts';
import { errorFields, type Logger } from '../core/logger.ts';
import type { NewSession } from '../core/requests.ts';
import type { SessionView } from '../core/resources.ts';
import { SEARCH_ATTRIBUTES } from '../core/step.ts';
import { messageOf } from '../core/text.ts';
import { projectActorMemory } from '../memory/actors.ts';
import { projectAuditMemory } from '../memory/audit.ts';
import type { Database } from '../store/database.ts';
import { openStore } from '../store/index.ts';
import { servingOf } from './a2a.ts';
import { createUpkeep } from './audit-upkeep.ts';
import { type Config, resolveConfig, type Settings } from './config.ts';
import { startDispatcher } from './dispatcher.ts';
import { claimHome } from './home.ts';
import { startIngress } from './ingress.ts';
import { createLogger, installTemporalRuntime } from './logging.ts';
import { accessTo, grantRoleKeys, type TenantAccess } from './role-keys.ts';
import { createSchedules } from './schedules.ts';
import { loadSigningKey } from './secrets.ts';
import { connectDatabase, defaultAgentOf, openServices } from './services.ts';
import { requireSkillsOutOfReach, startSkills } from './skills.ts';
import { phoneLinesOf } from './telephony/lines.ts';
import { startSmsSender } from './telephony/sms-sender.ts';
import {
  connectTemporal,
  ensureSearchAttributes,
  type TemporalTarget,
  temporalFromEnvironment,
} from './temporal/connect.ts';
import { startDevServer } from './temporal/dev-server.ts';
import { tenantPolicyOf } from './tenant-policy.ts';
import { checkTools, inventoryOf, mayExist, namesIn } from './tool-check.ts';
import { endpointsOf, projectWebhooks } from './webhooks/endpoints.ts';
import { startWebhookSender } from './webhooks/sender.ts';
import { createWorkers } from './worker.ts';

export interface HarnessOptions {
  /** Where local state is kept. Default `$BRIDLE_HOME`, else `.bridle`. */
  home?: string;
  /** The API's port on loopback; 0 takes any. Default 4650 if it is free, else any. */
  port?: number;
  /** Where `BRIDLE_DATABASE_URL`, `TEMPORAL_ADDRESS` and the like are read. Default `process.env`. */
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

type Defer = (cleanUp: () => unknown) => void;

export async function startHarness(config: Config, options: HarnessOptions): Promise<Harness> {
  const { env = process.env, logger = createLogger(env) } = options;
  const settings = resolveConfig(config, env);
  const cleanUps: (() => unknown)[] = [];
  let closed: Promise<void> | undefined;
  const cleanUpInReverse = async () => {
    for (const cleanUp of cleanUps.reverse()) {
      await Promise.resolve()
        .then(cleanUp)
        .catch((error) => logger.error(errorFields(error), 'Could not shut down cleanly'));
    }
  };
  const close = () => {
    closed ??= cleanUpInReverse();
    return closed;
  };
  try {
    const started = await assemble(settings, { ...options, env, logger }, (cleanUp) => cleanUps.push(cleanUp));
    const { clients } = started;
    const run: Harness['run'] = (input, session) => clients.operator.sessions.create({ ...session, input, wait: true });
    return { ...started, run, close };
  } catch (error) {
    await close();
    throw error;
  }
}

type Options = HarnessOptions & { env: NodeJS.ProcessEnv; logger: Logger };

async function assemble(settings: Settings, options: Options, defer: Defer) {
  const { env, logger } = options;
  const endpoints = endpointsOf(settings);
  const phoneLines = phoneLinesOf(settings);
  requireSkillsOutOfReach(settings);
  const home = await claimHome(options.home ?? (env.BRIDLE_HOME || '.bridle'));
  defer(home.release);
  const sources = new Set([...settings.agents.values()].flatMap((agent) => agent.sources));
  defer(() => Promise.all([...sources].map((source) => source.close())));
  await checkTools(settings, logger);
  const [temporal, database] = await bothOrFirstError(
    findTemporal(home.path, options, defer),
    openDatabase(home.path, options, defer),
  );
  const store = await openStore(database, await loadSigningKey(home.path, env), logger, [
    projectAuditMemory,
    projectActorMemory,
    projectWebhooks(endpoints),
    projectTexts,
    projectGrading(settings.gradeboard),
  ]);
  defer((await startWebhookSender(store, endpoints, logger)).stop);
  await store.deltas.removeAbandoned();
  const tenants = new Set([DEFAULT_TENANT, ...settings.tenants.keys()]);
  const keysOf = await grantRoleKeys(home.path, tenants, store.actors, logger);

  installTemporalRuntime(logger);
  const { namespace } = temporal;
  const connection = await connectTemporal(temporal);
  defer(() => connection.close());
  const indexed = await ensureSearchAttributes(connection, namespace, Object.values(SEARCH_ATTRIBUTES));
  if (!indexed) logger.warn({ missing: Object.values(SEARCH_ATTRIBUTES) }, 'Running without Keyword search attributes');

  const policies = (tenant: string) => tenantPolicyOf(settings, tenant);
  const services = await openServices(settings, database, store, logger);
  if (settings.telnyx) defer(startSmsSender(services, phoneLines));
  defer(startGrading(services, settings.gradeboard));
  const configured = {
    agentNames: [...settings.agents.keys()],
    knowsTool: async (name: string) => mayExist(await inventoryOf(settings), name),
    defaultAgent: defaultAgentOf(settings),
  };
  const skills = await startSkills(settings, { ...services, ...configured }, { ...options, tenants, defer });
  const client = new TemporalClient({ connection, namespace });
  const upkeep = createUpkeep(services, client, settings);
  const workers = createWorkers({ ...services, upkeep }, { connection, namespace });
  const { stepsPerRun } = settings.limits;
  defer(startDispatcher(store, client, logger, { indexed, stepsPerRun, onAudience: workers.serve }).stop);
  defer(workers.stop);
  await Promise.all(['operator' as const, ...(await store.activeAudiences())].map(workers.serve));
  await createSchedules(store, client, logger);

  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const apiServices: ApiServices = {
    ...services,
    ...configured,
    skills,
    policies,
    tenants,
    oidc: settings.oidc,
    customers: settings.customers,
    mcp: settings.mcp,
    toolNames: async () => namesIn(await inventoryOf(settings)),
    idleTimeoutMs: settings.idleTimeoutMs,
    requestsPerSecond: settings.limits.requestsPerSecond,
    temporal: client,
    upkeep,
    console: settings.console,
    workflowsUrl: temporal.ui && `${temporal.ui}/namespaces/${encodeURIComponent(namespace)}/workflows`,
    pingTemporal: () => connection.withDeadline(Date.now() + 2000, () => connection.workflowService.getSystemInfo({})),
    closing: closing.signal,
    a2a: servingOf(settings),
    phoneLines,
    voice: settings.voice && { ...settings.voice, calls: new Set() },
  };
  const app = await buildApp(apiServices);
  const ingress = await startIngress(settings, apiServices);
  defer(() => {
    closing.abort();
    return Promise.all([app.close(), ingress?.close()]);
  });
  const port = options.port ?? (await getPort({ host: HOST, port: USUAL_PORT }));
  await app.listen({ host: HOST, port }).catch((error) => {
    throw new BridleError('setup_failed', `Cannot serve on port ${port}: ${messageOf(error)}`);
  });
  const url = `http://${HOST}:${(app.server.address() as AddressInfo).port}`;
  const access = accessTo(url, keysOf, [...settings.tenants.keys()]);
  return {
    url,
    ingressUrl: ingress?.url ?? null,
    home: home.path,
    temporalAddress: temporal.address,
    temporalUi: temporal.ui,
    ...access,
  };
}

/** Waits for both even if one fails, so that whatever the other started is cleaned up. */
async function bothOrFirstError<A, B>(one: Promise<A>, other: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([one, other]);
  return [await one, await other];
}

async function findTemporal(home: string, { env, port, onProgress }: Options, defer: Defer): Promise<TemporalTarget> {
  const configured = temporalFromEnvironment(env);
  if (configured) return configured;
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

async function openDatabase(home: string, options: Options, defer: Defer): Promise<Database> {
  const database = await connectDatabase(home, options);
  defer(database.close);
  return database;
}
