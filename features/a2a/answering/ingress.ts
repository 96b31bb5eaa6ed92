import rateLimit from '@fastify/rate-limit';
import { authorizer } from '../../../api/access.ts';
import type { IngressRoutes } from '../../../api/ingress.ts';
import { limitKeyless } from '../../../api/keyless.ts';
import { BridleError } from '../../../values/errors.ts';
import { a2aRoutes } from './routes.ts';
import type { A2aServices } from './serving.ts';

/** The two routes for other agents. No key of staff works here. */
export const publicA2aRoutes =
  (services: A2aServices): IngressRoutes =>
  async (app, url) => {
    await app.register(rateLimit, { global: false, keyGenerator: ({ actor }) => `${actor.tenant}/${actor.id}` });
    app.addHook('onRequest', limitKeyless(app, services.keylessPerSecond, authorizer({ ...services, oidc: {} })));
    app.addHook('onRequest', async ({ actor }) => {
      if (actor?.role === 'admin') throw new BridleError('forbidden', 'This needs the role peer or partner');
    });
    a2aRoutes(app, services, { access: ['peer', 'partner'], url });
  };
