import { createDetectors } from '../models/privacy/detectors.ts';
import type { TenantPolicy } from '../models/tenant-policy.ts';
import type { Settings } from './config.ts';
import { budgetPolicyOf } from './model-options.ts';

/** A tenant's own options, over those at the top level, over the defaults. */
export function tenantPolicyOf({ privacy: shared, budgets, tenants }: Settings, name: string): TenantPolicy {
  const tenant = tenants.get(name);
  const own = tenant?.privacy;
  return {
    routing: {
      privacyMode: own?.mode ?? shared.mode ?? 'auto',
      federal: tenant?.federal ?? false,
      sovereign: tenant?.sovereign ?? false,
    },
    detectors: createDetectors(
      name,
      own?.names ?? shared.names ?? 'light',
      own ? [own.terms, shared.terms] : [shared.terms],
    ),
    redacts: own?.redact ?? shared.redact ?? true,
    spend: budgetPolicyOf(budgets, tenant?.budgets),
  };
}
