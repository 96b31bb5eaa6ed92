// What the steps need, apart from Temporal.
import { join } from 'node:path';
import { createAgents } from '../activities/agents.ts';
import { createOutlet } from '../activities/memory-outlet.ts';
import type { Services } from '../activities/step.ts';
import { settingsFor } from '../config/profiles.ts';
import type { Settings } from '../config/settings.ts';
import { tenantPolicyOf } from '../config/tenant-policy.ts';
import type { Logger } from '../core/logger.ts';
import { openMemory } from '../memory/index.ts';
import { createCredentialStore } from '../store/credentials.ts';
import type { Database } from '../store/database.ts';
import type { Store } from '../store/index.ts';
import { FEATURES } from './features.ts';
import { loadEncryptionKeys } from './secrets.ts';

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

export async function openServices(
  settings: Settings,
  database: Database,
  store: Store,
  { logger, env, home }: Surroundings & { home?: string },
): Promise<Services> {
  const outlet = createOutlet(store, (tenant) => tenantPolicyOf(settings, tenant), logger);
  const memory = await openMemory(database, store.installationId, settings.memory, logger, outlet, store.changes);
  const credentials = createCredentialStore(database, () => loadEncryptionKeys(env, home));
  const services = { store, logger, memory, credentials, extensions: FEATURES };
  return { ...services, agents: createAgents(services, (profile) => settingsFor(settings, profile)) };
}
