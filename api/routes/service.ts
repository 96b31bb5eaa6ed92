import { z } from 'zod';
import { keyRole } from '../../core/types/identity.ts';
import { permissions } from '../../resources/access.ts';
import { type ApiServices, type App, STAFF } from '../context.ts';
import { healthRoutes } from './health.ts';

const open = { access: 'public', rateLimit: false } as const;

export function serviceRoutes(app: App, services: ApiServices): void {
  healthRoutes(app, services);

  app.get(
    '/v1/me',
    {
      config: { access: STAFF },
      schema: {
        summary: 'Who this key acts as',
        response: { 200: permissions.extend({ role: keyRole, tenant: z.string(), id: z.string() }) },
      },
    },
    ({ actor }) => actor,
  );

  app.get('/openapi.json', { config: open, schema: { hide: true } }, () => app.swagger());
}
