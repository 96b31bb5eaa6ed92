// What one process counts. No label holds a tenant, an id, or anything that a person, a model or a tool wrote.
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Database } from '../store/database.ts';

const QUICK = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
const USUAL = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];
const SLOW = [0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300];
const WITH_PEOPLE = [0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 300, 1800, 14_400, 86_400];

const MAX_LABEL_VALUES = 200;

/** For names that a server can add to while the process runs. */
function bounded(): (name: string) => string {
  const known = new Set<string>();
  return (name) => {
    if (known.size < MAX_LABEL_VALUES) known.add(name);
    return known.has(name) ? name : '(other)';
  };
}

export function createMetrics({ connections }: Pick<Database, 'connections'>, eventTypes: string[]) {
  const registry = new Registry();
  const about = <Label extends string>(name: string, help: string, labelNames: Label[]) => ({
    name: `bridle_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const counter = <Label extends string>(name: string, help: string, ...labels: Label[]) =>
    new Counter(about(`${name}_total`, help, labels));
  const seconds = <Label extends string>(name: string, help: string, buckets: number[], ...labels: Label[]) =>
    new Histogram({ ...about(`${name}_seconds`, help, labels), buckets });

  if (connections) {
    new Gauge({
      ...about('database_connections', 'Connections of the pool, and queries that wait for one.', ['state']),
      collect() {
        for (const [state, count] of Object.entries(connections())) this.set({ state }, count);
      },
    });
  }

  const events = counter('events', 'Events that this process has committed.', 'type');
  // `increase()` misses the first count of a series that did not start at zero.
  for (const type of eventTypes) events.inc({ type }, 0);

  const model = ['provider', 'model'] as const;
  const request = ['listener', 'method', 'route', 'status'] as const;
  return {
    registry,
    toolLabel: bounded(),
    events,
    requests: seconds('http_request_duration', 'HTTP requests, to the end of the response.', USUAL, ...request),
    openRequests: new Gauge(about('http_requests_in_flight', 'Open HTTP requests, streams included.', [])),
    problems: counter('http_problems', 'Requests that were answered with a problem.', 'code'),
    steps: seconds('step_duration', 'Attempts at steps.', USUAL, 'kind', 'outcome'),
    stepWaits: seconds('step_wait', 'How long queued steps waited for a worker.', USUAL),
    openSteps: new Gauge(about('steps_in_flight', 'Steps that are running.', [])),
    commits: seconds('commit_duration', 'From a fact to its being durable.', QUICK),
    turns: seconds('turn_duration', 'Turns, from their input to their end.', WITH_PEOPLE, 'agent', 'outcome'),
    modelCalls: seconds('model_call_duration', 'Attempts at model calls.', SLOW, ...model, 'outcome'),
    tokens: counter('model_tokens', 'Tokens as providers report them. Input includes cached ones.', ...model, 'type'),
    cost: counter('model_cost_usd', 'What model calls with a known price have cost.', ...model),
    unpriced: counter('model_unpriced_calls', 'Replies whose cost is unknown.', ...model),
    toolCalls: counter('tool_calls', 'Attempts at tool calls.', 'tool', 'outcome'),
    toolTimes: seconds('tool_duration', 'Attempts at tool calls that gave a result.', USUAL, 'tool'),
    refusals: counter('tool_refusals', 'Calls that the gate refused.', 'code'),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
