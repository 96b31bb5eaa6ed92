// A worker's listener. It serves no tenant's data, and so takes no key.

import Fastify from 'fastify';
import { serializerCompiler } from 'fastify-type-provider-zod';
import { BridleError } from '../values/errors.ts';
import type { ApiServices, App } from './context.ts';
import { problemHandler } from './problems.ts';
import { healthRoutes } from './routes/health.ts';
import { workerMetricsRoutes } from './routes/metrics.ts';

export function buildWorkerApp(services: Pick<ApiServices, 'checkReady' | 'logger' | 'telemetry'>): App {
  const onProblem = problemHandler(services.logger);
  const app: App = Fastify({ frameworkErrors: onProblem, forceCloseConnections: true }).withTypeProvider();
  app.setSerializerCompiler(serializerCompiler);
  app.setErrorHandler(onProblem);
  app.setNotFoundHandler(({ method, url }) => {
    throw new BridleError('not_found', `There is no route ${method} ${url}`);
  });
  healthRoutes(app, services);
  workerMetricsRoutes(app, services);
  return app;
}
