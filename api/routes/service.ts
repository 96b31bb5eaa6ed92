import { z } from 'zod';
import { keyRole } from '../../core/types/identity.ts';
import { permissions } from '../../resources/access.ts';
import { STAFF } from '../context.ts';
import { route } from '../route.ts';

export const serviceRoutes = [
  route(
    'me',
    'GET /v1/me',
    {
      access: STAFF,
      summary: 'Who this key acts as',
      response: { 200: permissions.extend({ role: keyRole, tenant: z.string(), id: z.string() }) },
    },
    ({ actor }) => actor,
  ),
];
