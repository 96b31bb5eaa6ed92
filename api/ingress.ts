// The listener that faces the world. It has only the routes that it is given.

import Fastify from 'fastify';
import { BridleError } from '../values/errors.ts';
import { messageOf } from '../values/text.ts';
import type { ApiServices, App } from './context.ts';
import { drainOnClose } from './drain.ts';
import { observeRequests } from './observed.ts';
import { problemHandler, refuseUnreadable } from './problems.ts';

/**
 * Adds routes that authenticate their own callers, in a scope of their own. A body is the `Buffer` that was sent, or
 * undefined, as a signature covers its bytes. Call `publicUrl` only once the listener is up.
 */
export type IngressRoutes = (app: App, publicUrl: () => string) => void | Promise<void>;

const BODY_BYTES = 1024 * 1024;

export async function listenForIngress(
  services: ApiServices,
  { host, port, url }: { host: string; port: number; url?: string },
  routes: IngressRoutes[],
): Promise<{ url: string; close(): Promise<void> }> {
  const onProblem = problemHandler(services.logger);
  const app: App = Fastify({
    bodyLimit: BODY_BYTES,
    requestTimeout: 60_000,
    frameworkErrors: onProblem,
    trustProxy: services.trustedProxies,
    clientErrorHandler: refuseUnreadable,
    serverFactory: services.serverFactory,
  }).withTypeProvider();
  app.setErrorHandler(onProblem);
  app.setNotFoundHandler(() => {
    throw new BridleError('not_found', 'There is no such route');
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, done) => done(null, body));
  observeRequests(app, services, 'ingress');
  drainOnClose(app);

  const publicUrl = () => url ?? app.listeningOrigin;
  for (const add of routes) await app.register(async (scope: App) => add(scope, publicUrl));
  await app.listen({ host, port }).catch((error) => {
    throw new BridleError('setup_failed', `Cannot serve ingress on port ${port}: ${messageOf(error)}`);
  });
  return { url: publicUrl(), close: () => app.close() };
}
