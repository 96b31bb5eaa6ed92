import type { ApiServices } from '../api/context.ts';
import { type IngressRoutes, listenForIngress } from '../api/ingress.ts';
import type { Settings } from '../config/settings.ts';
import { publicA2aRoutes } from '../features/a2a/answering/ingress.ts';
import { telnyxRoutes } from '../features/telephony/telnyx/routes.ts';
import type { InboundWebhook } from '../features/webhooks/inbound/options.ts';
import { inboundWebhookRoutes } from '../features/webhooks/inbound/routes.ts';
import { BridleError } from '../values/errors.ts';

function checkWebhooks(
  webhooks: Record<string, InboundWebhook>,
  { tenants, agentNames, defaultAgent }: ApiServices,
): void {
  for (const [name, { tenant, agent = defaultAgent ?? '' }] of Object.entries(webhooks)) {
    const problem =
      (!tenants.has(tenant) && `tenant: there is no tenant "${tenant}"`) ||
      (!agentNames.includes(agent) && `agent: name one of ${agentNames.join(', ')}`);
    if (problem)
      throw new BridleError('invalid_config', `The config is not valid. ingress.webhooks.${name}.${problem}`);
  }
}

export async function startIngress(settings: Settings, services: ApiServices) {
  if (!settings.ingress) return undefined;
  checkWebhooks(settings.ingress.webhooks, services);
  const routes: IngressRoutes[] = [inboundWebhookRoutes(settings.ingress.webhooks)];
  if (settings.telnyx) routes.push(telnyxRoutes(settings.telnyx.publicKey));
  if (settings.ingress.a2a) routes.push(publicA2aRoutes);
  return listenForIngress(services, settings.ingress, routes);
}
