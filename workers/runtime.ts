// What every process of an installation has, whether it serves the API, runs sessions or does both.

import type { KeyObject } from 'node:crypto';
import { Client } from '@temporalio/client';
import type { Settings } from '../config/settings.ts';
import { SEARCH_ATTRIBUTES } from '../core/step.ts';
import { DEFAULT_TENANT } from '../core/types/identity.ts';
import { projectActorMemory } from '../memory/actors.ts';
import { projectAuditMemory } from '../memory/audit.ts';
import type { Database } from '../store/database.ts';
import { openStore } from '../store/index.ts';
import type { Projector } from '../store/projections.ts';
import { startTelemetry } from '../telemetry/index.ts';
import type { Assembly } from './assembly.ts';
import { checkModels } from './checks/models.ts';
import { checkTools } from './checks/tools.ts';
import { FEATURES, PROJECTIONS_OF_FEATURES, rulesOfBuild } from './features.ts';
import { installTemporalRuntime } from './logging.ts';
import { readinessOf } from './readiness.ts';
import { openServices } from './services.ts';
import { createUpkeep } from './temporal/audit-upkeep.ts';
import { connectTemporal, ensureSearchAttributes, type TemporalTarget } from './temporal/connect.ts';
import { lendVault, needsVault, sourcesOf } from './vault.ts';

export interface Backends {
  database: Database;
  temporal: TemporalTarget;
  signingKey: KeyObject;
  /** A cluster's process has none. */
  home?: string;
}

/** Refuses a config that cannot be served, before any server is touched. */
export async function checkSettings(settings: Settings, { logger, defer }: Assembly) {
  for (const feature of FEATURES) await feature.preflight?.(settings);
  defer(() => Promise.all(sourcesOf(settings).map((source) => source.close())));
  // A server that takes a login lists its tools only once the database is open.
  await Promise.all([needsVault(settings) || checkTools(settings, logger), checkModels(settings, logger)]);
  const tenants: ReadonlySet<string> = new Set([DEFAULT_TENANT, ...settings.tenants.keys()]);
  return { settings, tenants };
}

type Checked = Awaited<ReturnType<typeof checkSettings>>;

export async function openRuntime(
  checked: Checked,
  { database, temporal, signingKey, home }: Backends,
  { env, logger, defer }: Assembly,
) {
  let queuesInUse: Projector[] = [];
  const store = await openStore(database, signingKey, logger, rulesOfBuild(), [
    projectAuditMemory,
    projectActorMemory,
    ...PROJECTIONS_OF_FEATURES,
    (session, event) => queuesInUse.flatMap((project) => project(session, event)),
  ]);
  const telemetry = await startTelemetry({ ...store, tenants: checked.tenants }, { env, logger });
  defer(telemetry.flush);

  installTemporalRuntime(logger, env.BRIDLE_TEMPORAL_METRICS_ADDRESS);
  const { namespace } = temporal;
  const connection = await connectTemporal(temporal);
  defer(() => connection.close());
  const indexed = await ensureSearchAttributes(connection, namespace, Object.values(SEARCH_ATTRIBUTES), (work) =>
    database.exclusively('bridle.search-attributes', work),
  );
  if (!indexed) logger.warn({ missing: Object.values(SEARCH_ATTRIBUTES) }, 'Running without Keyword search attributes');

  const client = new Client({ connection, namespace });
  const readiness = readinessOf(database, connection, store.keyring.publicKey);

  async function withSettings({ settings, tenants }: Checked) {
    await lendVault(settings, database, env, home);
    if (needsVault(settings)) await checkTools(settings, logger);
    const queues = await Promise.all(FEATURES.map((feature) => feature.queues?.(settings) ?? []));
    const services = await openServices(settings, database, store, { logger, env, home });
    return {
      settings,
      tenants,
      services: { ...services, telemetry, upkeep: createUpkeep(services, client, settings) },
      temporal: { connection, namespace, client, indexed, ui: temporal.ui },
      readiness,
      /** From now on, commits queue the work that these settings ask for. */
      useQueues(): void {
        queuesInUse = queues.flat();
      },
    };
  }

  const runtime = await withSettings(checked);
  runtime.useQueues();
  return {
    ...runtime,
    /** Another runtime on the same store and connections. */
    withSettings,
  };
}

export type Runtime = Omit<Awaited<ReturnType<typeof openRuntime>>, 'withSettings'>;
