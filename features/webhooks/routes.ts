import { type ApiServices, type App, idParams } from '../../api/context.ts';
import { pageOf } from '../../core/types/resources.ts';
import { BridleError } from '../../values/errors.ts';
import { listWebhookDeliveries, resendWebhookDelivery } from './outbound/store.ts';
import { webhookDelivery, webhookDeliveryQuery } from './schema.ts';

export function webhookRoutes(app: App, { store }: ApiServices): void {
  app.get(
    '/v1/webhook-deliveries',
    {
      config: { access: [] },
      schema: {
        summary: 'List the webhook deliveries that have not been accepted, oldest first',
        querystring: webhookDeliveryQuery,
        response: { 200: pageOf(webhookDelivery) },
      },
    },
    ({ actor, query }) => listWebhookDeliveries(store.scope(actor.tenant), query),
  );

  app.post(
    '/v1/webhook-deliveries/:id/resend',
    {
      config: { access: [] },
      schema: { summary: 'Send a failed delivery again', params: idParams, response: { 202: webhookDelivery } },
    },
    async ({ actor, params }, reply) => {
      const delivery = await resendWebhookDelivery(store.scope(actor.tenant), params.id);
      if (!delivery) throw new BridleError('not_found', `There is no undelivered webhook ${params.id}`);
      return reply.code(202).send(delivery);
    },
  );
}
