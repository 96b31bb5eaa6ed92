import { z } from 'zod';
import { standing } from '../../core/access.ts';
import { BridleError } from '../../core/errors.ts';
import { keyRole } from '../../core/identity.ts';
import { type ApiServices, type App, STAFF } from '../context.ts';

const ok = { 200: z.object({ ok: z.literal(true) }) };
const open = { access: 'public', rateLimit: false } as const;

export function serviceRoutes(app: App, services: ApiServices): void {
  app.get('/healthz', { config: open, schema: { summary: 'The process is up', response: ok } }, () => ({
    ok: true as const,
  }));

  app.get(
    '/readyz',
    { config: open, schema: { summary: 'PostgreSQL and Temporal answer', response: ok } },
    async () => {
      const down = (name: string) => () => Promise.reject(new BridleError('unavailable', `${name} does not answer`));
      await Promise.all([
        services.store.ping().catch(down('PostgreSQL')),
        services.pingTemporal().catch(down('Temporal')),
      ]);
      return { ok: true as const };
    },
  );

  app.get(
    '/v1/me',
    {
      config: { access: STAFF },
      schema: {
        summary: 'Who this key acts as',
        response: { 200: standing.extend({ role: keyRole, tenant: z.string(), id: z.string() }) },
      },
    },
    ({ actor }) => actor,
  );

  app.get('/openapi.json', { config: open, schema: { hide: true } }, () => app.swagger());
}
