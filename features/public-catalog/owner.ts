// What the database's owner does for the public process.

import { migrate } from '../../store/migrations/index.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { BridleError } from '../../values/errors.ts';
import { createDeveloperKeys, type DeveloperKeys } from './keys.ts';
import { createMeter } from './meter.ts';
import { createPublicRole } from './role.ts';

const OWNER_URL = 'BRIDLE_DATABASE_URL';
export const ROLE_URL = 'BRIDLE_PUBLIC_DATABASE_URL';

export function serverUrl(env: NodeJS.ProcessEnv, variable: typeof OWNER_URL | typeof ROLE_URL): string {
  const url = env[variable];
  if (url) return url;
  const wanted = variable === OWNER_URL ? "the harness's database" : 'the URL that `bridle public role` prints';
  throw new BridleError(
    'setup_failed',
    `The public catalog needs a PostgreSQL server, as the embedded database has no roles. Set ${variable} to ${wanted}.`,
  );
}

export interface Owner {
  keys: DeveloperKeys;
  createRole(): ReturnType<typeof createPublicRole>;
}

export async function asOwner<Result>(
  env: NodeJS.ProcessEnv,
  work: (owner: Owner) => Promise<Result>,
): Promise<Result> {
  const url = serverUrl(env, OWNER_URL);
  const database = await connectPostgres(url, console);
  try {
    await migrate(database);
    // Retention holds even while no public process runs.
    await createMeter(database).prune();
    return await work({ keys: createDeveloperKeys(database), createRole: () => createPublicRole(database, url) });
  } finally {
    await database.close();
  }
}
