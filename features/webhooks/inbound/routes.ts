import rateLimit from '@fastify/rate-limit';
import type { ApiServices } from '../../../api/context.ts';
import type { IngressRoutes } from '../../../api/ingress.ts';
import { BridleError } from '../../../values/errors.ts';
import { LIMITS } from '../../../values/limits.ts';
import { deliver } from './deliveries.ts';
import type { InboundWebhook } from './options.ts';
import { readEmail, readEvent } from './payloads.ts';

/** One route for each webhook. It answers once the delivery is committed, and a repeat changes nothing. */
export function inboundWebhookRoutes(services: ApiServices, webhooks: Record<string, InboundWebhook>): IngressRoutes {
  return async (app) => {
    await app.register(rateLimit, { global: false });
    for (const [name, hook] of Object.entries(webhooks)) {
      const isEmail = hook.format === 'email';
      const count = app.createRateLimit({ max: hook.requestsPerMinute, timeWindow: 60_000, keyGenerator: () => name });
      const bodyLimit = isEmail ? LIMITS.emailBytes : LIMITS.webhookBytes;
      app.post<{ Body: Buffer | undefined }>(`/webhooks/${name}`, { bodyLimit }, async (request, reply) => {
        const { body = Buffer.alloc(0), headers } = request;
        const id = hook.verify(body, headers);
        // Counted only now, so that a stranger cannot use up the sender's allowance.
        const allowance = await count(request);
        if (!allowance.isAllowed && allowance.isExceeded) {
          reply.header('retry-after', allowance.ttlInSeconds);
          throw new BridleError('rate_limited', `This webhook takes ${hook.requestsPerMinute} deliveries a minute`);
        }
        const payload = await (isEmail ? readEmail : readEvent)(hook, body);
        const delivered = await services.withinLoadLimit(hook.tenant, () =>
          deliver(services, { name, hook, id }, payload),
        );
        return reply.code(202).send(delivered);
      });
    }
  };
}
