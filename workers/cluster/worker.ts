import { listen } from '../../api/listen.ts';
import { buildWorkerApp } from '../../api/worker-app.ts';
import type { Config } from '../../config/config.ts';
import type { SessionAudience } from '../../core/types/identity.ts';
import { assemble } from '../assembly.ts';
import { resolveConfig } from '../features.ts';
import type { Surroundings } from '../services.ts';
import { startWork } from '../worker-side.ts';
import { joinCluster } from './backends.ts';
import type { Waiting } from './waiting.ts';

interface Options extends Surroundings, Waiting {
  audiences: SessionAudience[];
}

/** One of any number of worker processes. `ended` resolves if it stops polling for any of its audiences. */
export function startWorkerProcess(config: Config, options: Options) {
  const { env, logger, audiences } = options;
  const settings = resolveConfig(config, env);
  return assemble(logger, async (defer) => {
    const assembly = { ...options, defer, isCluster: true };
    const { runtime, stopWaitingListener } = await joinCluster(settings, assembly);
    const app = buildWorkerApp({ ...runtime.services, checkReady: runtime.readiness.check });
    // It listens only once the worker polls, and until the last effect has ended.
    defer(() => app.close());
    const workers = await startWork(runtime, { audiences, onDemand: false }, assembly);
    defer(runtime.readiness.withdraw);
    await stopWaitingListener();
    return { url: await listen(app, options), ended: workers.anyEnded() };
  });
}
