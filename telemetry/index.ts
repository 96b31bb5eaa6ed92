import type { Tracer } from '@opentelemetry/api';
import { errorFields, type Logger } from '../core/logger.ts';
import type { Rulebook } from '../core/session/rulebook.ts';
import type { Database } from '../store/database.ts';
import type { Journal } from '../store/journal.ts';
import { logEvent } from './event-lines.ts';
import { countEvent } from './event-metrics.ts';
import { traceEvent } from './event-spans.ts';
import { createMetrics, type Metrics } from './metrics.ts';
import { findTracer, flushSpans } from './provider.ts';
import { backlogMetrics, processMetrics } from './scrape.ts';

export interface Telemetry {
  metrics: Metrics;
  /** Undefined while tracing is off. */
  tracer: Tracer | undefined;
  /** What a scraper must send, if it is set. */
  metricsToken: string | undefined;
  /** In Prometheus's text format. `installation` adds the gauges that are read from the database. */
  scrape(scope: 'process' | 'installation'): Promise<string>;
  flush(): Promise<void>;
}

interface Watched {
  rulebook: Rulebook;
  database: Database;
  journal: Journal;
  tenants: Iterable<string>;
}

/** From now on, each event that this process commits is counted, traced and perhaps logged. */
export async function startTelemetry(
  { database, journal, rulebook, tenants }: Watched,
  { env, logger }: { env: NodeJS.ProcessEnv; logger: Logger },
): Promise<Telemetry> {
  const metrics = createMetrics(database, Object.keys(rulebook.events));
  const tracer = await findTracer(logger);
  const backlog = backlogMetrics(database, [...tenants], logger);

  journal.onCommit((session, events) => {
    try {
      const last = events.at(-1);
      if (last) metrics.commits.observe(Math.max(Date.now() - Date.parse(last.at), 0) / 1000);
      for (const event of events) {
        countEvent(metrics, session, event);
        logEvent(logger, session, event, tracer !== undefined);
        if (tracer) traceEvent(tracer, session, event);
      }
    } catch (error) {
      logger.error({ session: session.ref.id, ...errorFields(error) }, 'Could not report a commit');
    }
  });

  return {
    metrics,
    tracer,
    metricsToken: env.BRIDLE_METRICS_TOKEN || undefined,
    async scrape(scope) {
      const parts = [metrics.registry.metrics(), processMetrics(), ...(scope === 'installation' ? [backlog()] : [])];
      return (await Promise.all(parts)).join('\n');
    },
    flush: flushSpans,
  };
}
