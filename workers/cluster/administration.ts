// What an operator does straight in a cluster's database.

import { type CreatedKey, newKey } from '../../core/access.ts';
import { BridleError } from '../../core/errors.ts';
import { describeIssues } from '../../core/json.ts';
import { must } from '../../core/state.ts';
import { createActors, newApiKey } from '../../store/actors.ts';
import type { Database } from '../../store/database.ts';
import { migrate, schemaVersion } from '../../store/migrations/index.ts';
import { createOutbox } from '../../store/outbox.ts';
import { createRestores } from '../../store/restores.ts';
import { configName } from '../governance-options.ts';
import { connectServer, requireSchema } from './database.ts';

async function onServer<Result>(env: NodeJS.ProcessEnv, work: (database: Database) => Promise<Result>) {
  const database = await connectServer(env, console);
  return work(database).finally(database.close);
}

export function migrateServer(env: NodeJS.ProcessEnv): Promise<{ from: number; to: number }> {
  return onServer(env, async (database) => {
    const from = await schemaVersion(database);
    await migrate(database);
    return { from, to: await schemaVersion(database) };
  });
}

/** A restore is recorded first, so that no session wakes without knowing of it. */
export function reviveSessions(env: NodeJS.ProcessEnv, { restored }: { restored: boolean }): Promise<number> {
  return onServer(env, async (database) => {
    await requireSchema(database);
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
  return onServer(env, async (database) => {
    await requireSchema(database);
    const key = newApiKey();
    const expiresAt = expiresIn === undefined ? undefined : new Date(Date.now() + expiresIn);
    const created = await createActors(database).grant({ tenant, id, role: 'admin' }, key, { expiresAt });
    return { ...must(created, 'new key'), key };
  });
}
