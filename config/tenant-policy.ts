import { DEFAULT_TENANT } from '../core/types/identity.ts';
import { createDetectors } from '../models/detectors/detectors.ts';
import type { TenantPolicy } from '../models/tenant-policy.ts';
import { budgetPolicyOf } from './model-options.ts';
import type { Settings } from './settings.ts';

const nameDetectionOf = ({ privacy, tenants }: Settings, name: string) =>
  tenants.get(name)?.privacy?.names ?? privacy.names ?? 'light';

/** Detectors without the tenant's terms, since a stranger could work the lists out from which words are masked. */
export const detectorsForStrangers = (settings: Settings, name: string) =>
  createDetectors(name, nameDetectionOf(settings, name), []);

/** No provider is allowed for a tenant that this config lacks, as its restrictions are unknown. */
const NOTHING_CLEARED: string[] = [];

/** A tenant's own options, over those at the top level, over the defaults. */
export function tenantPolicyOf(settings: Settings, name: string): TenantPolicy {
  const { privacy: shared, budgets, tenants } = settings;
  const tenant = tenants.get(name);
  const own = tenant?.privacy;
  return {
    routing: {
      privacyMode: own?.mode ?? shared.mode ?? 'auto',
      federal: tenant?.federal ?? (name === DEFAULT_TENANT ? false : NOTHING_CLEARED),
      sovereign: tenant?.sovereign ?? false,
    },
    detectors: createDetectors(
      name,
      nameDetectionOf(settings, name),
      own ? [own.terms, shared.terms] : [shared.terms],
      own?.readable ?? shared.readable,
    ),
    redacts: own?.redact ?? shared.redact ?? true,
    spend: budgetPolicyOf(budgets, tenant?.budgets),
  };
}
