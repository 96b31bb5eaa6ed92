// The listener that faces other agents. It has their two routes and no others, and takes no key of staff.
import rateLimit from '@fastify/rate-limit';
import Fastify from 'fastify';
import { BridleError } from '../../core/errors.ts';
import { messageOf } from '../../core/text.ts';
import { authorizer } from '../access.ts';
import type { ApiServices, App } from '../context.ts';
import { drainOnClose } from '../drain.ts';
import { problemHandler } from '../problems.ts';
import { a2aRoutes, originOf } from '../routes/a2a.ts';

export async function listenForAgents(
  services: ApiServices,
  listen: { host: string; port: number; url?: string } | undefined,
): Promise<{ url: string; close(): Promise<void> } | undefined> {
  if (!listen) return undefined;
  const { host, port, url } = listen;
  const onProblem = problemHandler(services.logger);
  const app: App = Fastify({ requestTimeout: 30_000, frameworkErrors: onProblem }).withTypeProvider();
  app.setErrorHandler(onProblem);
  app.setNotFoundHandler(() => {
    throw new BridleError('not_found', 'This server has only POST /a2a and GET /.well-known/agent-card.json');
  });
  drainOnClose(app);
  app.addHook('onRequest', authorizer({ ...services, oidc: {} }));
  app.addHook('onRequest', async ({ actor }) => {
    if (actor?.role === 'admin') throw new BridleError('forbidden', 'This needs the role peer or partner');
  });
  await app.register(rateLimit, { global: false, keyGenerator: ({ actor }) => `${actor.tenant}/${actor.id}` });
  a2aRoutes(app, services, { access: ['peer', 'partner'], url });
  await app.listen({ host, port }).catch((error) => {
    throw new BridleError('setup_failed', `Cannot serve other agents on port ${port}: ${messageOf(error)}`);
  });
  return { url: url ?? originOf(app), close: () => app.close() };
}
