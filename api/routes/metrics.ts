import { timingSafeEqual } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { Registry } from 'prom-client';
import type { Telemetry } from '../../telemetry/index.ts';
import { sha256 } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { bearerIn } from '../access.ts';
import type { ApiServices, App } from '../context.ts';

const options = { config: { access: 'public', rateLimit: false }, schema: { hide: true } } as const;
const NEEDS_TOKEN = "Send the server's BRIDLE_METRICS_TOKEN as Authorization: Bearer <token>";

function hasToken({ metricsToken }: Telemetry, request: FastifyRequest): boolean {
  const bearer = bearerIn(request);
  if (!metricsToken || !bearer) return false;
  return timingSafeEqual(Buffer.from(sha256(bearer)), Buffer.from(sha256(metricsToken)));
}

/** Metrics span tenants, so an admin may read them only if there is no other tenant. */
export function metricsRoutes(app: App, { telemetry, tenants, store }: ApiServices): void {
  async function isSoleAdmin(request: FastifyRequest): Promise<boolean> {
    const key = tenants.size === 1 && bearerIn(request);
    const actor = key ? (await store.actors.authenticate(key))?.actor : undefined;
    return actor?.role === 'admin' && tenants.has(actor.tenant);
  }

  app.get('/metrics', options, async (request, reply) => {
    if (!hasToken(telemetry, request) && !(await isSoleAdmin(request)))
      throw new BridleError('unauthenticated', `${NEEDS_TOKEN}. With one tenant, an admin's key serves too`);
    return reply.type(Registry.PROMETHEUS_CONTENT_TYPE).send(await telemetry.scrape('installation'));
  });
}

/** A worker's port is not exposed to tenants, so it asks for a token only if one is configured. */
export function workerMetricsRoutes(app: App, { telemetry }: Pick<ApiServices, 'telemetry'>): void {
  app.get('/metrics', options, async (request, reply) => {
    if (telemetry.metricsToken && !hasToken(telemetry, request)) throw new BridleError('unauthenticated', NEEDS_TOKEN);
    return reply.type(Registry.PROMETHEUS_CONTENT_TYPE).send(await telemetry.scrape('process'));
  });
}
