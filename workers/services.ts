// What the steps need, apart from Temporal.
import { join } from 'node:path';
import { createAgents } from '../activities/agents.ts';
import { createOutlet } from '../activities/memory-outlet.ts';
import type { Services } from '../activities/step.ts';
import { settingsFor } from '../config/profiles.ts';
import { DEFAULT_AGENT, type Settings } from '../config/settings.ts';
import { tenantPolicyOf } from '../config/tenant-policy.ts';
import type { Logger } from '../core/logger.ts';
import { openMemory } from '../memory/index.ts';
import type { Database } from '../store/database.ts';
import type { Store } from '../store/index.ts';

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  logger: Logger;
  onProgress?(message: string): void;
}

export async function connectDatabase(home: string, { env, logger, onProgress }: Surroundings): Promise<Database> {
  if (env.BRIDLE_DATABASE_URL) return (await import('./cluster/database.ts')).connectServer(env, logger);
  onProgress?.('Opening the embedded database');
  return (await import('../store/embedded.ts')).openEmbedded(join(home, 'database'));
}

const openBridge: Services['openBridge'] = async (services) => {
  const app = (await import('../features/guests/bridge/app.ts')).buildGuestApp(services);
  return { url: `${await app.listen({ host: '127.0.0.1', port: 0 })}/mcp`, close: () => app.close() };
};

export async function openServices(
  settings: Settings,
  database: Database,
  store: Store,
  logger: Logger,
): Promise<Services> {
  const outlet = createOutlet(store, (tenant) => tenantPolicyOf(settings, tenant), logger);
  const memory = await openMemory(database, store.installationId, settings.memory, logger, outlet, store.changes);
  const agents = createAgents(memory, (profile) => settingsFor(settings, profile), store.skills.inForce);
  return { store, logger, memory, agents, openBridge };
}

/** The agent of a session that names none, if the config makes that clear. */
export function defaultAgentOf({ agents }: Settings): string | undefined {
  return [...agents.keys()].find((name) => agents.size === 1 || name === DEFAULT_AGENT);
}
