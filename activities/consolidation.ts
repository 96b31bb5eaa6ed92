import { inBackground } from './background.ts';
import type { Services } from './step.ts';

export function consolidationActivities({ memory, logger }: Services, stopping: AbortSignal) {
  return {
    consolidate: () =>
      inBackground(logger, stopping, 'Could not consolidate memory', (signal) => memory.consolidate({ signal })),
  };
}
