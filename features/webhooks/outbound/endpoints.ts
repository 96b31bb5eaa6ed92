import type { Settings } from '../../../config/settings.ts';
import { DEFAULT_TENANT } from '../../../core/types/identity.ts';
import { firstRowOf } from '../../../resources/batches.ts';
import type { Projector } from '../../../store/projections.ts';
import { digestOf } from '../../../values/digest.ts';
import { BridleError } from '../../../values/errors.ts';
import type { Webhook } from './options.ts';

/** By tenant. A tenant with no webhook has no entry. */
export type Endpoints = Map<string, Webhook[]>;

export function endpointsOf({ webhooks: topLevel, tenants }: Settings): Endpoints {
  const endpoints: Endpoints = new Map();
  for (const tenant of new Set([DEFAULT_TENANT, ...tenants.keys()])) {
    const webhooks = [...(tenant === DEFAULT_TENANT ? topLevel : []), ...(tenants.get(tenant)?.webhooks ?? [])];
    if (new Set(webhooks.map(({ endpoint }) => endpoint)).size < webhooks.length) {
      throw new BridleError('invalid_config', `webhooks: two of the tenant "${tenant}" have the same url`);
    }
    if (webhooks.length > 0) endpoints.set(tenant, webhooks);
  }
  return endpoints;
}

/** What a child says is for its parent, and must not be passed on to a customer. */
const FOR_PARENT = ['agent.replied', 'agent.fallback_sent'];

export function projectWebhooks(endpoints: Endpoints): Projector {
  return ({ ref, identity, turn, proposals }, { seq, type, at, data }) => {
    // A turn records each further wait of an outage too, which would be several deliveries a minute.
    if (type === 'agent.model_waiting' && turn?.outage?.since !== at) return [];
    // A batch calls for a reviewer once, at its first row.
    const batchId = type === 'openclaw.action_held' && proposals.get(data.proposalId)?.batchId;
    if (batchId && firstRowOf(batchId) !== data.proposalId) return [];
    return (endpoints.get(ref.tenant) ?? [])
      .filter(({ events }) => events.has(type) && !(identity.child && FOR_PARENT.includes(type)))
      .map(({ endpoint, url }) => {
        const id = `msg_${digestOf([ref.id, seq, endpoint]).slice(0, 32)}`;
        return {
          table: 'webhook_deliveries',
          row: { id, endpoint, origin: url.origin, session_id: ref.id, seq, type },
        };
      });
  };
}
