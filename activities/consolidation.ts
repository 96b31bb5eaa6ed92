import { inBackground } from './background.ts';
import type { Services } from './step.ts';

export function consolidationActivities(services: Services, stopping: AbortSignal) {
  return {
    consolidate: () =>
      inBackground(services.logger, stopping, 'Could not consolidate memory', (signal) =>
        services.memory.consolidate({ signal }),
      ),
  };
}
