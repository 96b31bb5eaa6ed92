import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../../config/config.ts';
import { prepareApi } from '../api-side.ts';
import { assemble } from '../assembly.ts';
import { resolveConfig } from '../features.ts';
import type { Surroundings } from '../services.ts';
import { dispatch } from '../worker-side.ts';
import { joinCluster } from './backends.ts';
import { watchForUnserved } from './unserved.ts';
import type { Waiting } from './waiting.ts';

interface Options extends Surroundings, Waiting {
  /** How long a closing server goes on answering while it reports that it is not ready. */
  drainDelayMs: number;
}

/** One of any number of API processes. It runs no session. */
export function startServer(config: Config, options: Options) {
  const settings = resolveConfig(config, options.env);
  return assemble(options.logger, async (defer) => {
    const assembly = { ...options, defer, isCluster: true };
    const { runtime, stopWaitingListener } = await joinCluster(settings, assembly);
    dispatch(runtime, assembly, watchForUnserved(runtime));
    const api = await prepareApi(runtime, runtime.readiness.checkForRequests, assembly);
    await stopWaitingListener();
    const urls = await api.listenAt(options);
    defer(() => {
      runtime.readiness.withdraw();
      return sleep(options.drainDelayMs);
    });
    return urls;
  });
}
