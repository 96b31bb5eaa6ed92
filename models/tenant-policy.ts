import type { BudgetPolicy } from '../core/types/budget.ts';
import { redact } from '../privacy/redact.ts';
import type { Detectors } from './detectors/detectors.ts';
import type { RoutingPolicy } from './routing.ts';

/** What binds every call to a model that carries a tenant's text. */
export interface TenantPolicy {
  routing: RoutingPolicy;
  detectors: Detectors;
  /** Whether card numbers and secrets are removed before storage. */
  redacts: boolean;
  spend: BudgetPolicy;
}

export type TenantPolicies = (tenant: string) => TenantPolicy;

/** What to pass a tenant's text through before it is stored. */
export const redactorOf = ({ redacts }: TenantPolicy) => (redacts ? redact : (text: string) => text);
