import Fastify from 'fastify';
import { serializerCompiler } from 'fastify-type-provider-zod';
import type { Logger } from '../core/logger.ts';
import { BridleError } from '../values/errors.ts';
import type { App } from './context.ts';
import { problemHandler } from './problems.ts';
import { healthRoutes } from './routes/health.ts';

/** Holds the port of a process that cannot start yet. It answers every request but `/healthz` with `unavailable`. */
export function buildWaitingApp(reason: () => string, logger: Logger): App {
  const onProblem = problemHandler(logger);
  const unavailable = () => Promise.reject(new BridleError('unavailable', reason()));
  const app: App = Fastify({ frameworkErrors: onProblem, forceCloseConnections: true }).withTypeProvider();
  app.setSerializerCompiler(serializerCompiler);
  app.setErrorHandler(onProblem);
  app.addHook('onRequest', async ({ is404 }) => (is404 ? unavailable() : undefined));
  healthRoutes(app, { checkReady: unavailable });
  return app;
}
