// The metric, the span and the log line of each request. They name the route's pattern, since a URL is the caller's text.
import { randomUUID } from 'node:crypto';
import { context, propagation, ROOT_CONTEXT, type Span, SpanKind, type Tracer, trace } from '@opentelemetry/api';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { markFailed } from '../telemetry/event-spans.ts';
import type { ApiServices, App } from './context.ts';

/** Monitors poll these routes every few seconds, so they are counted but not logged or traced. */
const PROBES = new Set(['/healthz', '/readyz', '/metrics']);
const SESSION_ID = /^[\dA-Z]{26}$/;
/** By nginx's convention: the caller left before there was an answer. */
const CALLER_LEFT = 499;

/** Call it before any other hook is added, so that it sees the requests that they refuse. */
export function observeRequests(
  app: App,
  { telemetry: { metrics, tracer }, logger }: Pick<ApiServices, 'telemetry' | 'logger'>,
  listener: 'api' | 'ingress',
): void {
  app.setGenReqId(() => randomUUID());
  app.decorateReply('problemCode');
  app.addHook('onRequest', (request, reply, next) => {
    const startedAt = performance.now();
    const { method } = request;
    const route = request.routeOptions.url ?? '(none)';
    const isProbe = PROBES.has(route);
    const span = tracer && !isProbe ? startSpan(tracer, request) : undefined;
    const within = (work: () => void) => (span ? context.with(trace.setSpan(ROOT_CONTEXT, span), work) : work());

    metrics.openRequests.inc();
    reply.raw.setHeader('x-request-id', request.id);
    // Unlike `onResponse`, this comes also for a stream that its reader ends.
    reply.raw.once('close', () => {
      const ms = performance.now() - startedAt;
      const ended = endOf(request, reply);
      metrics.openRequests.dec();
      metrics.requests.observe({ listener, method, route, status: ended.status }, ms / 1000);
      if (ended.code) metrics.problems.inc({ code: ended.code });
      if (isProbe) return;
      within(() =>
        logger.info({ request: request.id, method, route, ...ended, durationMs: Math.round(ms) }, 'A request ended'),
      );
      if (span) endSpan(span, ended);
    });
    within(next);
  });
}

function endOf({ actor, customer, params, routeOptions }: FastifyRequest, { raw, problemCode }: FastifyReply) {
  const named = routeOptions.url?.startsWith('/v1/sessions/:id') ? (params as { id: string }).id : '';
  return {
    status: raw.headersSent ? raw.statusCode : CALLER_LEFT,
    code: problemCode,
    tenant: actor?.tenant ?? customer?.tenant,
    session: customer?.id ?? (SESSION_ID.test(named) ? named : undefined),
  };
}

function startSpan(tracer: Tracer, { id, method, protocol, headers, routeOptions }: FastifyRequest): Span {
  // Trace headers from the public are ignored, so that a caller cannot force sampling or join a trace.
  const needsKey = Array.isArray(routeOptions.config.access);
  const parent = needsKey ? propagation.extract(ROOT_CONTEXT, headers) : ROOT_CONTEXT;
  const route = routeOptions.url;
  const attributes = {
    'http.request.method': method,
    'http.route': route,
    'url.scheme': protocol,
    'bridle.request.id': id,
  };
  return tracer.startSpan(route ? `${method} ${route}` : method, { kind: SpanKind.SERVER, attributes }, parent);
}

function endSpan(span: Span, { status, code, tenant, session }: ReturnType<typeof endOf>): void {
  span.setAttributes({
    'http.response.status_code': status,
    'bridle.problem.code': code,
    'bridle.tenant': tenant,
    'gen_ai.conversation.id': session,
  });
  if (status >= 500) markFailed(span, String(status));
  span.end();
}
