// Events that go out to a tenant's endpoints, and deliveries and email that come in as messages.
import type { Feature } from '../feature.ts';
import { checkWebhooks, options } from './options.ts';
import { endpointsOf, projectWebhooks } from './outbound/endpoints.ts';
import type { routes } from './routes.ts';

export type {} from './options.ts';
export type { WebhookDelivery } from './schema.ts';

export const webhooks: Feature<typeof routes> = {
  name: 'webhooks',
  options,
  check: checkWebhooks,
  queues: (settings) => [projectWebhooks(endpointsOf(settings))],

  routes: () => import('./routes.ts'),

  async serve(services) {
    const inbound = services.settings.ingress?.webhooks ?? {};
    const hasInbound = Object.keys(inbound).length > 0;
    return {
      ingress: hasInbound ? (await import('./inbound/routes.ts')).inboundWebhookRoutes(services, inbound) : undefined,
    };
  },

  async work({ store, settings, logger }, { defer }) {
    const endpoints = endpointsOf(settings);
    const urls = [...endpoints].flatMap(([tenant, all]) => all.map(({ endpoint }) => ({ tenant, endpoint })));
    await (await import('./outbound/store.ts')).createWebhookQueue(store.database).failOrphans(urls);
    if (urls.length > 0)
      defer((await import('./outbound/sender.ts')).startWebhookSender(store, endpoints, logger).stop);
  },
};
