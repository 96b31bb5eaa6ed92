// Where the config's tool sources keep their secrets.

import type { Settings } from '../config/settings.ts';
import type { ToolSource } from '../core/types/tool.ts';
import type { Database } from '../store/database.ts';
import { createVault } from '../store/vault.ts';
import { loadEncryptionKeys } from './secrets.ts';

export const sourcesOf = ({ agents }: Settings): ToolSource[] => [
  ...new Set([...agents.values()].flatMap((agent) => agent.sources)),
];

export const needsVault = (settings: Settings) => sourcesOf(settings).some(({ login }) => login);

/** A config that has no login needs no key. */
export async function lendVault(settings: Settings, database: Database, env: NodeJS.ProcessEnv, home?: string) {
  if (!needsVault(settings)) return;
  const vault = createVault(database, await loadEncryptionKeys(env, home));
  for (const { login } of sourcesOf(settings)) login?.keepIn(vault);
}
