import { setTimeout as sleep } from 'node:timers/promises';
import { type Address, listen } from '../../api/listen.ts';
import { buildWaitingApp } from '../../api/waiting-app.ts';
import { backoffMs } from '../../core/types/retry.ts';
import { UnreachableError } from '../../values/errors.ts';
import type { Assembly } from '../assembly.ts';
import { installTemporalRuntime } from '../logging.ts';
import { connectTemporal, type TemporalTarget } from '../temporal/connect.ts';
import { connectServer } from './database.ts';

const BACKOFF = { attempts: Number.POSITIVE_INFINITY, initialDelayMs: 250, maxDelayMs: 5000 };

export interface Waiting extends Address {
  /** Ends the wait, which then rejects. */
  signal?: AbortSignal;
}

/**
 * Resolves once PostgreSQL and Temporal both answer, and rejects if one refuses this process. If it has to wait, it
 * answers health checks at the address until the function that it gives is called.
 */
export async function waitForServers(temporal: TemporalTarget, options: Assembly & Waiting) {
  const { env, logger, signal, defer } = options;
  let reason = '';
  const app = buildWaitingApp(() => reason, logger);
  const stopWaitingListener = async () => void (await app.close());
  defer(stopWaitingListener);

  /** Health checks need no key, so their reason names only the server, and the cause goes to the log. */
  async function answers(server: string, connect: () => Promise<{ close(): Promise<void> }>): Promise<boolean> {
    try {
      await (await connect()).close();
      return true;
    } catch (error) {
      if (!(error instanceof UnreachableError)) throw error;
      const waiting = `Waiting for ${server}`;
      if (waiting !== reason) logger.warn({ cause: error.message }, waiting);
      reason = waiting;
      return false;
    }
  }

  const toTemporal = () => {
    installTemporalRuntime(logger, env.BRIDLE_TEMPORAL_METRICS_ADDRESS);
    return connectTemporal(temporal);
  };
  for (let failures = 1; ; failures++) {
    if ((await answers('PostgreSQL', () => connectServer(env, logger))) && (await answers('Temporal', toTemporal))) {
      return stopWaitingListener;
    }
    if (failures === 1) await listen(app, options);
    await sleep(backoffMs(BACKOFF, failures), undefined, { signal });
  }
}
