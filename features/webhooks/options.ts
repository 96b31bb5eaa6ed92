import { z } from 'zod';
import { invalidConfig } from '../../config/extension.ts';
import { configName } from '../../config/governance-options.ts';
import type { Settings } from '../../config/settings.ts';
import { defaultAgentOf } from '../../config/settings.ts';
import { DEFAULT_TENANT } from '../../core/types/tenant.ts';
import { inboundWebhook } from './inbound/options.ts';
import { endpointsOf } from './outbound/endpoints.ts';
import { webhooksOptions } from './outbound/options.ts';

const inbound = z.record(configName, inboundWebhook).default({});

export const options = {
  top: { webhooks: webhooksOptions },
  tenant: { webhooks: webhooksOptions },
  ingress: { webhooks: inbound },
};

declare module '../../config/extension.ts' {
  interface TopOptions {
    /** Endpoints that hear of the default tenant's proposals, replies, dead letters and escalations. */
    webhooks: typeof webhooksOptions;
  }
  interface TenantOptions {
    webhooks: typeof webhooksOptions;
  }
  interface IngressOptions {
    /** Each is served at `POST /webhooks/<name>`. */
    webhooks: typeof inbound;
  }
}

export function checkWebhooks(settings: Settings): void {
  endpointsOf(settings);
  for (const [name, { tenant, agent = defaultAgentOf(settings) ?? '' }] of Object.entries(
    settings.ingress?.webhooks ?? {},
  )) {
    const problem =
      (tenant !== DEFAULT_TENANT && !settings.tenants.has(tenant) && `tenant: there is no tenant "${tenant}"`) ||
      (!settings.agents.has(agent) && `agent: name one of ${[...settings.agents.keys()].join(', ')}`);
    if (problem) throw invalidConfig(`ingress.webhooks.${name}.${problem}`);
  }
}
