import type { Logger } from '../../core/logger.ts';
import type { Database } from '../../store/database.ts';
import { schemaProblem } from '../../store/migrations/index.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { BridleError } from '../../values/errors.ts';

export const DATABASE = 'BRIDLE_DATABASE_URL (a PostgreSQL server)';

export const unset = (names: string[]) =>
  new BridleError('invalid_config', `Set ${names.join(', and ')}. Only \`bridle dev\` brings its own.`);

export async function connectServer(env: NodeJS.ProcessEnv, logger: Logger): Promise<Database> {
  if (!env.BRIDLE_DATABASE_URL) throw unset([DATABASE]);
  const options = { poolSize: poolSizeIn(env), listenUrl: env.BRIDLE_DATABASE_LISTEN_URL || undefined };
  return connectPostgres(env.BRIDLE_DATABASE_URL, logger, options);
}

function poolSizeIn({ BRIDLE_DATABASE_POOL_SIZE: size }: NodeJS.ProcessEnv): number | undefined {
  if (!size) return undefined;
  if (/^[1-9]\d{0,2}$/.test(size)) return Number(size);
  throw new BridleError('invalid_config', 'BRIDLE_DATABASE_POOL_SIZE must be a whole number from 1 to 999.');
}

export async function requireSchema(database: Database): Promise<void> {
  const problem = await schemaProblem(database);
  if (problem) throw new BridleError('setup_failed', problem);
}

export async function onServer<Result>(env: NodeJS.ProcessEnv, work: (database: Database) => Promise<Result>) {
  const database = await connectServer(env, console);
  return work(database).finally(database.close);
}

export function onCurrentServer<Result>(env: NodeJS.ProcessEnv, work: (database: Database) => Promise<Result>) {
  return onServer(env, (database) => requireSchema(database).then(() => work(database)));
}
