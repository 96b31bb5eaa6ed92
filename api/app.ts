import rateLimit from '@fastify/rate-limit';
import Fastify from 'fastify';
import { serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod';
import { ACTOR_LIMITS } from '../resources/actors.ts';
import { BridleError } from '../values/errors.ts';
import { cleanJson, nestsDeeperThan } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { longNumberProblem, markLongNumbersAt } from '../values/numbers.ts';
import { authorizer, requireAccessRule } from './access.ts';
import { keepOutOfCache } from './console/cookie.ts';
import { consolePages } from './console/pages.ts';
import type { ApiServices, App } from './context.ts';
import { allowOrigins } from './customer/cors.ts';
import { drainOnClose } from './drain.ts';
import { limitKeyless } from './keyless.ts';
import { observeRequests } from './observed.ts';
import { describeRoutes } from './openapi.ts';
import { problemHandler, refuseUnreadable } from './problems.ts';
import { addCustomerRoutes } from './routes/customer.ts';
import { healthRoutes } from './routes/health.ts';
import { KERNEL_ROUTES } from './routes/index.ts';
import { metricsRoutes } from './routes/metrics.ts';

export async function buildApp(services: ApiServices, further: ((app: App) => void)[]): Promise<App> {
  const onProblem = problemHandler(services.logger);
  const app: App = Fastify({
    bodyLimit: LIMITS.requestBytes,
    frameworkErrors: onProblem,
    trustProxy: services.trustedProxies,
    clientErrorHandler: refuseUnreadable,
    serverFactory: services.serverFactory,
    routerOptions: { maxParamLength: ACTOR_LIMITS.idChars },
  }).withTypeProvider();
  app.setValidatorCompiler(validatorCompiler);
  app.setSerializerCompiler(serializerCompiler);
  app.setErrorHandler(onProblem);
  app.setNotFoundHandler(({ method, url }) => {
    throw new BridleError('not_found', `There is no route ${method} ${url}`);
  });
  observeRequests(app, services, 'api');
  acceptJson(app);
  drainOnClose(app);

  app.addHook('onRoute', requireAccessRule);
  app.addHook('onRequest', async (request, reply) => allowOrigins(services.customers.origins, request, reply));
  app.addHook('onRequest', keepOutOfCache);
  await app.register(rateLimit, {
    max: services.requestsPerSecond,
    timeWindow: 1000,
    keyGenerator: ({ actor }) => `${actor.tenant}/${actor.id}`,
  });
  app.addHook('onRequest', limitKeyless(app, services.keylessPerSecond, authorizer(services)));
  await describeRoutes(app);

  for (const route of KERNEL_ROUTES) route.addTo(app, services);
  for (const add of [addCustomerRoutes, healthRoutes, metricsRoutes, consolePages]) add(app, services);
  for (const add of further) add(app);
  return app;
}

/** No body at all counts as `{}`. Text is cleaned here, once, before anything is derived from it. */
export function acceptJson(app: App): void {
  const parse = app.getDefaultJsonParser('error', 'ignore');
  app.removeAllContentTypeParsers();
  app.addContentTypeParser<string>('application/json', { parseAs: 'string' }, (request, text, done) => {
    // In an MCP call, a long number is only marked, so that the gate refuses it in words that the model can read.
    if (request.routeOptions.url?.startsWith('/mcp'))
      return parse(request, markLongNumbersAt(text, 'params', 'arguments') || '{}', done);
    const problem = longNumberProblem(text);
    if (problem) return done(new BridleError('invalid_request', `The body is ${problem}`));
    return parse(request, text || '{}', done);
  });
  app.addHook('preValidation', async (request) => {
    if (nestsDeeperThan(LIMITS.jsonDepth, request.body)) {
      throw new BridleError('invalid_request', `body: nested more than ${LIMITS.jsonDepth} levels deep`);
    }
    request.body = cleanJson(request.body ?? {});
    request.query = cleanJson(request.query);
  });
}
