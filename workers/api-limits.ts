import { createAdmission } from '../api/admission.ts';
import type { Settings } from '../config/settings.ts';
import type { Store } from '../store/index.ts';

/** What the API sheds load by. */
export function apiLimitsOf({ limits, tenants, trustedProxies }: Settings, store: Store) {
  const { requestsPerSecond, keylessPerSecond, runningSessions } = limits;
  const admit = createAdmission(store.scope, (name) => tenants.get(name)?.limits?.runningSessions ?? runningSessions);
  return { requestsPerSecond, keylessPerSecond, trustedProxies, admit };
}
