import type { FastifyReply, FastifyRequest } from 'fastify';

export const CUSTOMER_PREFIX = '/v1/customer';

const PREFLIGHT = {
  'access-control-allow-methods': 'GET, POST',
  'access-control-allow-headers': 'authorization, content-type, idempotency-key, last-event-id',
  'access-control-max-age': '600',
};

/** Runs before the token is checked, so that an allowed page can read a refusal too. */
export function allowOrigins(origins: string[], request: FastifyRequest, reply: FastifyReply): void {
  if (!request.routeOptions.url?.startsWith(`${CUSTOMER_PREFIX}/`)) return;
  reply.headers({ vary: 'Origin', 'cache-control': 'no-store' });
  const { origin } = request.headers;
  if (origin === undefined || !origins.includes(origin)) return;
  reply.headers({ 'access-control-allow-origin': origin, 'access-control-expose-headers': 'retry-after' });
  if (request.method === 'OPTIONS') reply.headers(PREFLIGHT);
}
