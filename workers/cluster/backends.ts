// The servers and the key that a cluster's processes share. Nothing here falls back to an embedded one.

import type { Settings } from '../../config/settings.ts';
import { must } from '../../core/session/state.ts';
import type { Assembly } from '../assembly.ts';
import { checkSettings, openRuntime } from '../runtime.ts';
import { signingKeyFromEnvironment } from '../secrets.ts';
import { temporalFromEnvironment } from '../temporal/connect.ts';
import { connectServer, DATABASE, requireSchema, unset } from './database.ts';
import { type Waiting, waitForServers } from './waiting.ts';

const TEMPORAL = 'TEMPORAL_ADDRESS (a Temporal cluster or Temporal Cloud)';
const KEY = 'BRIDLE_SIGNING_KEY or BRIDLE_SIGNING_KEY_PATH (`openssl genpkey -algorithm ed25519` makes a key)';

/** Waits for the servers. Call `stopWaitingListener` just before listening at the address. */
export async function joinCluster(settings: Settings, assembly: Assembly & Waiting) {
  const { env, logger, defer } = assembly;
  const temporal = temporalFromEnvironment(env);
  const signingKey = await signingKeyFromEnvironment(env);
  const given = { [DATABASE]: env.BRIDLE_DATABASE_URL, [TEMPORAL]: temporal, [KEY]: signingKey };
  const missing = Object.entries(given).flatMap(([name, value]) => (value ? [] : [name]));
  if (missing.length > 0) throw unset(missing);

  const checked = await checkSettings(settings, assembly);
  const target = must(temporal, TEMPORAL);
  const stopWaitingListener = await waitForServers(target, assembly);
  const database = await connectServer(env, logger);
  defer(database.close);
  await requireSchema(database);
  const backends = { database, temporal: target, signingKey: must(signingKey, KEY) };
  return { runtime: await openRuntime(checked, backends, assembly), stopWaitingListener };
}
