// What passes between a schedule, its workflow and that workflow's activities: names, times and codes.
import type { SessionRef } from '../../core/types/identity.ts';
import type { Abandonment, RunOutcome } from './events.ts';
import type { ScheduleRef } from './options.ts';

export const RUN_WORKFLOW = 'bridleScheduledRun';

export interface RunRequest extends ScheduleRef {
  catchUpMs: number;
  timeoutMs?: number;
}

export interface Firing extends ScheduleRef {
  scheduledFor: string;
  workflowId?: string;
}

export interface RunActivities {
  /** After `startBy`, in epoch milliseconds, it records that the run did not start. Null if it is another workflow's run. */
  startRun(firing: Firing, startBy: number): Promise<SessionRef | null>;
  /** Null until the run is over, and then the workflow is signalled. */
  readRun(session: SessionRef): Promise<RunOutcome | null>;
  /** Closes the session, unless the run is over. */
  abandonRun(session: SessionRef, reason: Abandonment): Promise<void>;
}
