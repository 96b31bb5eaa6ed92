import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { projectActorMemory } from '../memory/actors.ts';
import { indexRowOf } from '../memory/rows.ts';
import type { Database } from '../store/database.ts';
import { migrate } from '../store/migrations/index.ts';
import { projectLedger } from '../store/projections.ts';
import { rebuildProjections } from '../store/rebuild.ts';
import { BridleError } from '../values/errors.ts';
import { PROJECTIONS_OF_FEATURES, RULEBOOK } from './features.ts';
import { claimHome } from './local/home.ts';

/** Gives the number of rows in each projection. */
export async function rebuild(database: Database): Promise<Record<string, number>> {
  await migrate(database);
  return rebuildProjections(database, {
    rulebook: RULEBOOK,
    projectors: [projectLedger, projectActorMemory, ...PROJECTIONS_OF_FEATURES],
    indexRowOf: (content) => indexRowOf(JSON.parse(content)),
  });
}

/** On the database that a harness with this environment would use. It refuses while one is running. */
export function rebuildOffline(env: NodeJS.ProcessEnv): Promise<Record<string, number>> {
  return env.BRIDLE_DATABASE_URL
    ? rebuildOnServer(env.BRIDLE_DATABASE_URL)
    : rebuildEmbedded(env.BRIDLE_HOME || '.bridle');
}

async function rebuildOnServer(url: string) {
  const database = await (await import('../store/postgres.ts')).connectPostgres(url, console);
  try {
    // Each harness keeps a connection that listens.
    const running = await database.query(
      `select from pg_stat_activity where datname = current_database() and application_name = 'bridle' and query ilike 'listen %'`,
    );
    if (running.length > 0)
      throw new BridleError('setup_failed', 'A harness is using this database. Stop every one first.');
    return await rebuild(database);
  } finally {
    await database.close();
  }
}

async function rebuildEmbedded(folder: string) {
  const path = resolve(join(folder, 'database'));
  if (!existsSync(path)) {
    throw new BridleError('setup_failed', `There is no database in ${path}. Set BRIDLE_HOME or BRIDLE_DATABASE_URL.`);
  }
  const home = await claimHome(folder);
  try {
    const database = await (await import('../store/embedded.ts')).openEmbedded(path);
    return await rebuild(database).finally(database.close);
  } finally {
    await home.release();
  }
}
