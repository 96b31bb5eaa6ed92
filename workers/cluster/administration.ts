// What an operator does straight in a cluster's database.

import { configName } from '../../config/governance-options.ts';
import { must } from '../../core/session/state.ts';
import { type CreatedKey, newKey } from '../../resources/access.ts';
import { createActors, newApiKey } from '../../store/actors.ts';
import { withdrawKey } from '../../store/keyring.ts';
import { migrate, schemaVersion } from '../../store/migrations/index.ts';
import { createOutbox } from '../../store/outbox.ts';
import { createRestores } from '../../store/restores.ts';
import { BridleError } from '../../values/errors.ts';
import { describeIssues } from '../../values/json.ts';
import { onOwnDatabase } from '../local/own-database.ts';
import { onCurrentServer, onServer } from './database.ts';

export function migrateServer(env: NodeJS.ProcessEnv): Promise<{ from: number; to: number }> {
  return onServer(env, async (database) => {
    const from = await schemaVersion(database);
    await migrate(database);
    return { from, to: await schemaVersion(database) };
  });
}

/** Wakes every open session. A restore is recorded first, so that no session wakes without knowing of it. */
export function reviveSessions(env: NodeJS.ProcessEnv, { restored }: { restored: boolean }): Promise<number> {
  return onCurrentServer(env, async (database) => {
    if (restored) await createRestores(database).add();
    return createOutbox(database).addForAllOpen();
  });
}

const adminKey = newKey.pick({ actor: true, expiresIn: true }).extend({ tenant: configName });

export function createAdminKey(
  env: NodeJS.ProcessEnv,
  asked: { tenant: string; actor: string; expiresIn?: string },
): Promise<CreatedKey> {
  const parsed = adminKey.safeParse(asked);
  if (!parsed.success) throw new BridleError('invalid_request', describeIssues(parsed.error.issues));
  const { tenant, actor: id, expiresIn } = parsed.data;
  return onCurrentServer(env, async (database) => {
    const key = newApiKey();
    const expiresAt = expiresIn === undefined ? undefined : new Date(Date.now() + expiresIn);
    const created = await createActors(database).grant({ tenant, id, role: 'admin' }, key, { expiresAt });
    return { ...must(created, 'new key'), key };
  });
}

export function withdrawSigningKey(env: NodeJS.ProcessEnv, fingerprint: string): Promise<void> {
  return onOwnDatabase(env, (database) => withdrawKey(database, fingerprint));
}
