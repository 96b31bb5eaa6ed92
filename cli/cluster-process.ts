// Start-up and shutdown of `bridle serve` and `bridle worker`.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/config.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import { loadConfigFile } from '../workers/config-file.ts';
import { createLogger } from '../workers/logging.ts';
import type { Surroundings } from '../workers/services.ts';
import { CliError } from './failure.ts';
import { superviseProcess } from './lifetime.ts';
import type { Output } from './output.ts';

export interface ProcessOptions {
  config?: string;
  host: string;
  port: number;
  drainTimeout: number;
}

interface Started {
  /** Resolves if it can no longer do its work. */
  ended?: Promise<unknown>;
  close(): Promise<void>;
}

/** Runs what `start` starts until a signal comes, and then gives it `drainTimeout` to close. */
export async function runProcess(
  output: Output,
  { config: file, drainTimeout }: ProcessOptions,
  start: (config: Config, surroundings: Surroundings & { signal: AbortSignal }) => Promise<Started>,
): Promise<void> {
  const { env } = process;
  const logger = createLogger(env, 'info');
  const config = await loadConfigFile(file);
  // Whatever collects the log expects only JSON lines.
  const progress = process.stderr.isTTY ? output.progress : () => {};
  const lifetime = superviseProcess({ ...output, progress }, logger);
  const broken = () => Promise.reject(new CliError('crashed', 'Stopped working; the log above says why.'));

  async function run(): Promise<void> {
    const { signal } = lifetime;
    const started = await start(config, { env, logger, onProgress: progress, signal }).catch((error) => {
      if (!signal.aborted || error.name !== 'AbortError') throw error;
    });
    if (!started) return lifetime.ended();
    const { ended = new Promise(() => {}), close } = started;
    logger.info({ version: HARNESS_VERSION }, 'Ready');
    const stopping = Promise.race([lifetime.ended(), ended.then(broken)]);
    await stopping.finally(lifetime.end).finally(async () => {
      logger.info({ drainTimeout }, 'Draining');
      await close();
      logger.info({}, 'Stopped');
    });
  }

  async function overdue(): Promise<never> {
    await lifetime.ended().catch(() => {});
    await sleep(drainTimeout * 1000);
    throw new CliError('drain_timeout', `Work was still under way after ${drainTimeout} s, and is cut off.`);
  }

  await Promise.race([run(), overdue()]);
}
