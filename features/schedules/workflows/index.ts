import { defineSearchAttributeKey } from '@temporalio/common';
import {
  ApplicationFailure,
  CancellationScope,
  isCancellation,
  proxyActivities,
  workflowInfo,
} from '@temporalio/workflow';
import { UNTIL_DONE, untilEnded } from '../../temporal/workflows/waiting.ts';
import type { RunActivities, RunRequest } from '../contract.ts';

const { startRun, readRun, abandonRun } = proxyActivities<RunActivities>(UNTIL_DONE);

const SCHEDULED_FOR = defineSearchAttributeKey('TemporalScheduledStartTime', 'DATETIME');

/** One firing. It stays open until its run is over, so that the schedule's overlap policy covers the whole run. */
export async function bridleScheduledRun({ tenant, name, catchUpMs, timeoutMs }: RunRequest): Promise<void> {
  const { workflowId, startTime, typedSearchAttributes } = workflowInfo();
  const scheduledFor = (typedSearchAttributes.get(SCHEDULED_FOR) ?? startTime).toISOString();
  // The time is counted from the workflow's start, as a firing that was queued behind a run is not late.
  const session = await CancellationScope.nonCancellable(() =>
    startRun({ tenant, name, scheduledFor, workflowId }, startTime.getTime() + catchUpMs),
  );
  if (!session) return;

  const whole = CancellationScope.current();
  const ended = () => untilEnded(() => readRun(session));
  const outcome = await (timeoutMs ? CancellationScope.withTimeout(timeoutMs, ended) : ended()).catch((error) => {
    if (!isCancellation(error)) throw error;
    return CancellationScope.nonCancellable(async () => {
      await abandonRun(session, whole.consideredCancelled ? 'cancelled' : 'timed_out');
      // An effect that has started is not cut off, and the next run must not overlap it.
      return ended();
    });
  });
  if (outcome !== 'succeeded') throw ApplicationFailure.nonRetryable(`The run ended as ${outcome}`, outcome);
}
