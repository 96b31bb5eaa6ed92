import { resolve } from 'node:path';
import type { Database } from '../../store/database.ts';
import { migrate } from '../../store/migrations/index.ts';
import { connectDatabase } from '../services.ts';
import { claimHome } from './home.ts';

export const homeIn = (env: NodeJS.ProcessEnv) => resolve(env.BRIDLE_HOME || '.bridle');

/** Works on the database that a harness with this environment would use. The embedded one must not be in use. */
export async function onOwnDatabase<Result>(env: NodeJS.ProcessEnv, work: (database: Database) => Promise<Result>) {
  if (env.BRIDLE_DATABASE_URL) return (await import('../cluster/database.ts')).onCurrentServer(env, work);
  const home = await claimHome(homeIn(env));
  try {
    const database = await connectDatabase(home.path, { env, logger: console });
    return await migrate(database)
      .then(() => work(database))
      .finally(database.close);
  } finally {
    await home.release();
  }
}
