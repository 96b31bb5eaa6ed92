// The Tool Bridge's listener, which serves nothing else. Each run of a guest has its own, on loopback.
import Fastify from 'fastify';
import type { Services } from '../../../activities/step.ts';
import { acceptJson } from '../../../api/app.ts';
import type { App } from '../../../api/context.ts';
import { LOOPBACK, requireKnownSite } from '../../../api/mcp/sites.ts';
import { serveMcp } from '../../../api/mcp/transport.ts';
import { problemHandler } from '../../../api/problems.ts';
import { BridleError } from '../../../values/errors.ts';
import { LIMITS } from '../../../values/limits.ts';
import { authenticateGuest } from './tokens.ts';
import { bridgeFor } from './tools.ts';

export async function openBridge(services: Services): Promise<{ url: string; close(): Promise<unknown> }> {
  const app = buildGuestApp(services);
  return { url: `${await app.listen({ host: '127.0.0.1', port: 0 })}/mcp`, close: () => app.close() };
}

function buildGuestApp(services: Services): App {
  const onProblem = problemHandler(services.logger);
  const app: App = Fastify({
    bodyLimit: LIMITS.requestBytes,
    frameworkErrors: onProblem,
    forceCloseConnections: true,
  }).withTypeProvider();
  app.setErrorHandler(onProblem);
  app.setNotFoundHandler(({ method, url }) => {
    throw new BridleError('not_found', `There is no route ${method} ${url}`);
  });
  app.addHook('onRequest', async (request) => requireKnownSite(request, LOOPBACK));

  app.register(async (bridge: App) => {
    acceptJson(bridge);
    bridge.all('/mcp', async (request, reply) => {
      const run = await authenticateGuest(services.store, request.headers.authorization);
      const gone = new AbortController();
      reply.raw.once('close', () => gone.abort());
      await serveMcp(reply, request.body, await bridgeFor(services, run, gone.signal), services.logger);
    });
  });
  return app;
}
