// A schedule as Temporal has it. None of its text goes there.
import {
  type Client,
  DAYS_OF_WEEK,
  MONTHS,
  type ScheduleDescription,
  ScheduleNotFoundError,
  type ScheduleOptions,
} from '@temporalio/client';
import type { Store } from '../../store/index.ts';
import { digestOf } from '../../values/digest.ts';
import { RUN_WORKFLOW, type RunRequest } from './contract.ts';
import { calendarsOf } from './cron.ts';
import type { Schedule, ScheduleRef } from './options.ts';
import type { Pause } from './schema.ts';

export interface Backends {
  store: Store;
  temporal: Client;
}

const DEADLINE_MS = 10_000;

export const OVERLAP_POLICIES = {
  skip: 'SKIP',
  queue: 'BUFFER_ONE',
  replace: 'CANCEL_OTHER',
  allow: 'ALLOW_ALL',
} as const;

export const taskQueueOfRuns = ({ installationId }: Store) => `bridle-${installationId}-schedules`;

export const handleOf = ({ store, temporal }: Backends, { tenant, name }: ScheduleRef) =>
  temporal.schedule.getHandle(`bridle-${store.installationId}-schedule:${tenant}:${name}`);

export const inTime = <Result>({ temporal }: Backends, calls: () => Promise<Result>) =>
  temporal.withDeadline(Date.now() + DEADLINE_MS, calls);

/** For `catch`. */
export function ifAbsent(error: unknown): undefined {
  if (error instanceof ScheduleNotFoundError) return undefined;
  throw error;
}

export function describe(backends: Backends, ref: ScheduleRef): Promise<ScheduleDescription | undefined> {
  return inTime(backends, () => handleOf(backends, ref).describe()).catch(ifAbsent);
}

/** An update replaces a schedule's state with the one that was read, so it must not run beside a pause. */
export const exclusively = <Result>({ store }: Backends, work: () => Promise<Result>) =>
  store.database.exclusively('bridle.schedules', work);

/** Of all that goes into `definitionOf`. */
export function digestOfDefinition({
  tenant,
  name,
  cron,
  every,
  timeZone,
  overlap,
  catchUp,
  timeout,
}: Schedule): string {
  return digestOf([tenant, name, cron ?? null, every ?? null, timeZone, overlap, catchUp, timeout ?? null]);
}

export function definitionOf(backends: Backends, schedule: Schedule) {
  const { tenant, name, cron, every, timeZone, overlap, catchUp, timeout } = schedule;
  const calendars = (cron ? calendarsOf(cron) : []).map(({ month, dayOfWeek, ...numbers }) => ({
    ...numbers,
    month: MONTHS.filter((_, index) => month.includes(index + 1)),
    dayOfWeek: DAYS_OF_WEEK.filter((_, index) => dayOfWeek.includes(index)),
  }));
  const request: RunRequest = { tenant, name, catchUpMs: catchUp, timeoutMs: timeout };
  const { scheduleId } = handleOf(backends, schedule);
  return {
    scheduleId,
    spec: { calendars, intervals: every ? [{ every }] : [], timezone: timeZone },
    policies: { overlap: OVERLAP_POLICIES[overlap], catchupWindow: catchUp },
    action: {
      type: 'startWorkflow',
      workflowType: RUN_WORKFLOW,
      workflowId: scheduleId,
      taskQueue: taskQueueOfRuns(backends.store),
      args: [request],
      memo: { definition: digestOfDefinition(schedule) },
    },
  } satisfies ScheduleOptions;
}

/** While Temporal has the schedule, it says whether that is paused, since a person can pause it there too. */
export function pauseOf(found: ScheduleDescription | undefined, stored: Pause | null): Pause | null {
  if (!found) return stored;
  return found.state.paused ? (stored ?? { actor: null, at: null, reason: null }) : null;
}
