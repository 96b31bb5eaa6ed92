// Wiring for the public process.

import { errorFields, type Logger } from '../../core/logger.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { BridleError } from '../../values/errors.ts';
import { messageOf } from '../../values/text.ts';
import { readerOf } from '../documents/store/reader.ts';
import { publicVersions } from '../documents/store/versions.ts';
import { buildPublicApp } from './app.ts';
import { createMeter } from './meter.ts';
import { ROLE_URL, serverUrl } from './owner.ts';
import { requireConfinedRole } from './role.ts';

const PRUNE_EVERY_MS = 10 * 60_000;

interface Options {
  host: string;
  port: number;
  env: NodeJS.ProcessEnv;
  logger: Logger;
}

export async function startPublicServer({ host, port, env, logger }: Options) {
  const database = await connectPostgres(serverUrl(env, ROLE_URL), logger, { variable: ROLE_URL });
  try {
    await requireConfinedRole(database);
    const meter = createMeter(database);
    await meter.prune();
    const app = buildPublicApp({ documents: readerOf(publicVersions(database)), meter, logger });
    const url = await app.listen({ host, port }).catch((error) => {
      throw new BridleError('setup_failed', `Cannot serve on ${host}, port ${port}: ${messageOf(error)}`);
    });
    const pruning = setInterval(
      () => meter.prune().catch((error) => logger.error(errorFields(error), 'Could not delete old audit records')),
      PRUNE_EVERY_MS,
    );
    return {
      url,
      async close(): Promise<void> {
        clearInterval(pruning);
        await app.close();
        await database.close();
      },
    };
  } catch (error) {
    await database.close();
    throw error;
  }
}
