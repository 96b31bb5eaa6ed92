import { scheduleActivity, workflowInfo } from '@temporalio/workflow';
import type { UpkeepRound } from '../resources/erasure.ts';

/** Archives closed histories and enforces retention, going on from the last round that succeeded. */
export function auditUpkeep(): Promise<UpkeepRound> {
  return scheduleActivity('keepUpAudit', [workflowInfo().lastResult], {
    startToCloseTimeout: '6 hours',
    heartbeatTimeout: '1 minute',
    retry: { maximumAttempts: 3 },
  });
}
