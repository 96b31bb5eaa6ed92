import { makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { destination, pino } from 'pino';
import type { Logger } from '../core/logger.ts';

/** JSON lines on stderr, from warnings up unless `BRIDLE_LOG_LEVEL` says otherwise. */
export function createLogger(env: NodeJS.ProcessEnv): Logger {
  return pino({ level: env.BRIDLE_LOG_LEVEL || 'warn', base: undefined }, destination({ fd: 2, sync: true }));
}

/** Sends Temporal's own warnings to `logger`, and leaves process signals to the program. */
export function installTemporalRuntime(logger: Logger): void {
  const ignore = () => {};
  const forward =
    (level: keyof Logger) =>
    (message: string, { workflowId: session, sdkComponent }: Record<string, unknown> = {}) => {
      // Failed attempts are already events in the log, or errors that the step logged itself.
      if (message !== 'Activity failed') logger[level]({ session, temporal: sdkComponent }, message);
    };
  const levels = { TRACE: ignore, DEBUG: ignore, INFO: ignore, WARN: forward('warn'), ERROR: forward('error') };
  try {
    Runtime.install({
      shutdownSignals: [],
      logger: {
        log: (level, message, meta) => levels[level](message, meta),
        trace: ignore,
        debug: ignore,
        info: ignore,
        warn: levels.WARN,
        error: levels.ERROR,
      },
      telemetryOptions: {
        logging: { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} },
      },
    });
  } catch {
    // A process has one runtime. Another harness, or the embedding program, has installed it.
  }
}
