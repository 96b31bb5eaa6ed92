import { idParams } from '../../api/context.ts';
import { route } from '../../api/route.ts';
import { pageOf } from '../../core/types/resources.ts';
import { BridleError } from '../../values/errors.ts';
import { webhookDelivery, webhookDeliveryQuery } from './schema.ts';

export const routes = [
  route(
    'webhookDeliveries.list',
    'GET /v1/webhook-deliveries',
    {
      access: [],
      summary: 'List the webhook deliveries that have not been accepted, oldest first',
      querystring: webhookDeliveryQuery,
      response: { 200: pageOf(webhookDelivery) },
    },
    async ({ actor, query }, { store }) => {
      const { listWebhookDeliveries } = await import('./outbound/store.ts');
      return listWebhookDeliveries(store.scope(actor.tenant), query);
    },
  ),

  route(
    'webhookDeliveries.resend',
    'POST /v1/webhook-deliveries/:id/resend',
    { access: [], summary: 'Send a failed delivery again', params: idParams, response: { 202: webhookDelivery } },
    async ({ actor, params }, { store }, reply) => {
      const { resendWebhookDelivery } = await import('./outbound/store.ts');
      const delivery = await resendWebhookDelivery(store.scope(actor.tenant), params.id);
      if (!delivery) throw new BridleError('not_found', `There is no undelivered webhook ${params.id}`);
      return reply.code(202).send(delivery);
    },
  ),
];
