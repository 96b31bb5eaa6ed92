import { scheduleActivity } from '@temporalio/workflow';
import type { Consolidation } from '../resources/memory.ts';

/** One round of memory's upkeep. What it leaves undone is still due at the next. */
export function consolidation(): Promise<Consolidation> {
  return scheduleActivity('consolidate', [], {
    startToCloseTimeout: '50 minutes',
    heartbeatTimeout: '1 minute',
    retry: { maximumAttempts: 3 },
  });
}
