import { once } from 'node:events';
import { createServer } from 'node:http';
import { context, propagation, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import Fastify from 'fastify';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { metricsRoutes } from '../../api/routes/metrics.ts';
import { errorFields, SILENT } from '../../core/logger.ts';
import { traceEvent } from '../../telemetry/event-spans.ts';
import { createMetrics } from '../../telemetry/metrics.ts';
import { findTracer, flushSpans } from '../../telemetry/provider.ts';
import { backlogMetrics } from '../../telemetry/scrape.ts';
import { placeOf } from '../../telemetry/turn-trace.ts';
import { createLogger } from '../../workers/logging.ts';
import { sumOf } from './exposition.ts';

afterEach(() => {
  for (const api of [trace, context, propagation]) api.disable();
  vi.unstubAllEnvs();
});

describe('what is logged of an error', () => {
  test('its class, its code and where it was thrown', () => {
    const error = new TypeError('', { cause: Object.assign(new Error('canary'), { code: 'ECONNREFUSED' }) });
    expect(errorFields(error)).toEqual({
      error: 'TypeError',
      code: 'ECONNREFUSED',
      at: expect.stringMatching(/^at .*parts\.test\.ts/),
    });
  });

  const framed = () => new Error('No such address:\n    at canary street:1:2');
  const reworded = framed();
  void reworded.stack;
  reworded.message = 'Changed';
  test.each([
    framed(),
    reworded,
    Object.assign(new Error('x'), { name: 'No canary', code: 'https://example.com/?token=canary' }),
    { message: 'canary' },
    'canary',
  ])('and none of its text (%#)', (error) => {
    expect(JSON.stringify(errorFields(error))).not.toContain('canary');
  });
});

test('a wrong setting is named', async () => {
  expect(() => createLogger({ BRIDLE_LOG_LEVEL: 'loud' })).toThrow('BRIDLE_LOG_LEVEL');
  vi.stubEnv('OTEL_TRACES_EXPORTER', 'otlp');
  vi.stubEnv('OTEL_EXPORTER_OTLP_PROTOCOL', 'udp');
  await expect(findTracer(SILENT)).rejects.toThrow('OTEL_EXPORTER_OTLP_PROTOCOL: expected one of');
});

test.each([
  { OTEL_EXPORTER_OTLP_ENDPOINT: '' },
  { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1', OTEL_SDK_DISABLED: 'true' },
  { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1', OTEL_TRACES_EXPORTER: 'none' },
])('tracing is off with %o', async (env) => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  expect(await findTracer(SILENT)).toBeUndefined();
});

test("a program's own provider gets the spans, and a turn that no span began is the root of its trace", async () => {
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  const at = new Date().toISOString();
  const turn = { id: 'turn_1', receivedAt: at };
  const session = { ref: { tenant: 't', id: 's' }, identity: { agent: 'a' }, turns: new Map([[turn.id, turn]]) };
  const data = { turnId: turn.id, outcome: 'failed', failure: 'step_limit' };
  traceEvent(await findTracer(SILENT), session, { type: 'agent.turn.completed', at, data });

  const [span] = exporter.getFinishedSpans();
  const { traceId, spanId } = placeOf(turn).own;
  expect(span.spanContext()).toMatchObject({ traceId, spanId });
  expect([span.parentSpanContext, span.attributes['error.type']]).toEqual([undefined, 'step_limit']);
});

test('a server that keeps renaming its tools cannot add labels for ever', () => {
  const { toolLabel } = createMetrics({}, []);
  const labels = Array.from({ length: 300 }, (_, index) => toolLabel(`tool${index}`));
  expect([new Set(labels).size, labels.at(-1), toolLabel('tool0')]).toEqual([201, '(other)', 'tool0']);
});

test('a scrape goes on while the database is down', async () => {
  const text = await backlogMetrics({ query: () => Promise.reject(new Error('down')) }, [], SILENT)();
  expect([sumOf(text, 'bridle_database_up'), sumOf(text, 'bridle_sessions')]).toEqual([0, undefined]);
});

test('a collector that refuses spans is logged once, and holds nothing up', async () => {
  const collector = createServer((_, response) => response.writeHead(401).end()).listen(0, '127.0.0.1');
  onTestFinished(() => collector.close().closeAllConnections());
  await once(collector, 'listening');
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', `http://127.0.0.1:${collector.address().port}`);
  const warn = vi.fn();
  const tracer = await findTracer({ ...SILENT, warn });
  for (const name of ['first', 'second']) {
    tracer.startSpan(name).end();
    await flushSpans();
  }
  expect(warn.mock.calls).toEqual([[expect.objectContaining({ code: '401' }), 'Could not export spans']]);
});

test.each([
  [['default'], 'default', 200],
  [['default', 'other'], 'default', 401],
  [['default'], 'removed', 401],
])('with the tenants %j, an admin of %s gets %i from /metrics', async (tenants, tenant, status) => {
  const app = Fastify();
  const store = { actors: { authenticate: async () => ({ actor: { tenant, role: 'admin' } }) } };
  metricsRoutes(app, { store, tenants: new Set(tenants), telemetry: { scrape: async () => '' } });
  expect((await app.inject({ url: '/metrics', headers: { authorization: 'Bearer key' } })).statusCode).toBe(status);
});
