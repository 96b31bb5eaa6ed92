import { trace } from '@opentelemetry/api';
import { IllegalStateError, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { destination, pino, stdTimeFunctions } from 'pino';
import type { Logger } from '../core/logger.ts';
import { BridleError } from '../values/errors.ts';
import { messageOf } from '../values/text.ts';

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

/** JSON lines on stderr, from `usualLevel` up unless `BRIDLE_LOG_LEVEL` says otherwise. */
export function createLogger(env: NodeJS.ProcessEnv, usualLevel: keyof Logger = 'warn'): Logger {
  const level = env.BRIDLE_LOG_LEVEL?.toLowerCase() || usualLevel;
  if (!LEVELS.includes(level))
    throw new BridleError('invalid_config', 'BRIDLE_LOG_LEVEL: expected info, warn, error or silent');
  return pino(
    {
      level,
      base: undefined,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
      mixin() {
        const span = trace.getActiveSpan()?.spanContext();
        return span ? { trace_id: span.traceId, span_id: span.spanId } : {};
      },
    },
    destination({ fd: 2, sync: true }),
  );
}

/**
 * Sends Temporal's own warnings to `logger`, and leaves process signals to the program. With `metricsAddress`, the SDK
 * serves its own metrics there.
 */
export function installTemporalRuntime(logger: Logger, metricsAddress?: string): void {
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
        metrics: metricsAddress ? { prometheus: { bindAddress: metricsAddress } } : undefined,
      },
    });
  } catch (error) {
    // A process has one runtime. Another harness, or the embedding program, has installed it.
    if (error instanceof IllegalStateError) return;
    if (!metricsAddress) throw error;
    const expected = 'expected a free IP address and port, such as 127.0.0.1:9464';
    throw new BridleError('setup_failed', `BRIDLE_TEMPORAL_METRICS_ADDRESS: ${expected}. ${messageOf(error)}`);
  }
}
