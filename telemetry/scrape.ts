// The metrics that are worked out only when they are asked for.
import { LRUCache } from 'lru-cache';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { errorFields, type Logger } from '../core/logger.ts';
import { type Backlog, readBacklog } from '../store/backlog.ts';
import type { Database } from '../store/database.ts';
import { withinTime } from '../values/time.ts';

const BACKLOG_FRESH_MS = 5000;
/** Well within the ten seconds that Prometheus waits. */
const BACKLOG_TIMEOUT_MS = 3000;

/** Gauges that are named like counters. Each has a twin without the suffix. */
const MISNAMED = ['handles', 'requests', 'resources'].map((name) => `nodejs_active_${name}_total`);

let ofProcess: Registry | undefined;

/** Watching the event loop takes a timer that cannot be stopped, so it begins with the first scrape. */
export function processMetrics(): Promise<string> {
  if (!ofProcess) {
    ofProcess = new Registry();
    collectDefaultMetrics({ register: ofProcess });
    for (const name of MISNAMED) ofProcess.removeSingleMetric(name);
  }
  return ofProcess.metrics();
}

/** Scrapes share one reading. While the database does not answer, they say so and go on without it. */
export function backlogMetrics(database: Database, tenants: string[], logger: Logger): () => Promise<string> {
  const readings = new LRUCache<'backlog', Backlog>({
    max: 1,
    ttl: BACKLOG_FRESH_MS,
    fetchMethod: () => readBacklog(database, tenants),
  });
  return async () => {
    const backlog = await withinTime(BACKLOG_TIMEOUT_MS, () => readings.fetch('backlog')).catch(
      (error) => void logger.warn(errorFields(error), 'Could not read the backlog for /metrics'),
    );
    return gaugesOf(backlog).metrics();
  };
}

const QUEUES = [
  { kind: 'proposal', status: 'pending' },
  { kind: 'proposal', status: 'awaiting_confirmation' },
  { kind: 'dead_letter', status: 'open' },
  { kind: 'escalation', status: 'open' },
  { kind: 'escalation', status: 'taken' },
];

function gaugesOf(backlog: Backlog | undefined): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name: `bridle_${name}`, help, labelNames, registers: [registry] });
  gauge('database_up', 'Whether the database answered this scrape.').set(backlog ? 1 : 0);
  if (!backlog) return registry;

  const sessions = gauge('sessions', 'Sessions of the installation that are not closed.', 'status');
  for (const { status, count } of backlog.sessions) sessions.set({ status }, count);

  const items = gauge('review_items', 'What waits for a person in the installation.', 'kind', 'status');
  const ages = gauge('review_oldest_age_seconds', 'How long the oldest has waited for a person.', 'kind', 'status');
  for (const queue of QUEUES) {
    const found = backlog.reviews.find(({ kind, status }) => kind === queue.kind && status === queue.status);
    items.set(queue, found?.count ?? 0);
    ages.set(queue, found?.seconds ?? 0);
  }

  const [outbox] = backlog.outbox;
  gauge('outbox_notices', 'Commits that their workflow is not known to have heard of.').set(outbox?.count ?? 0);
  gauge('outbox_oldest_age_seconds', 'The age of the oldest such commit.').set(outbox?.seconds ?? 0);
  return registry;
}
