// Makes one Temporal Schedule what the config says. The caller holds the lock.
import { type ScheduleDescription, WorkflowNotFoundError } from '@temporalio/client';
import { msToTs, tsToDate } from '@temporalio/common';
import { usedRequestKeys } from '../../../store/listings.ts';
import type { WorkServices } from '../../feature.ts';
import { leftOutTimeOf } from '../clock-changes.ts';
import type { Schedule, ScheduleRef } from '../options.ts';
import { recordNotStarted } from '../runs/sessions.ts';
import { runKey } from '../runs/store.ts';
import { definitionOf, describe, digestOfDefinition, handleOf, ifAbsent, inTime, pauseOf } from '../temporal.ts';
import { markChecked, markInDoubt } from './store.ts';

export async function applySchedule(services: WorkServices, schedule: Schedule): Promise<void> {
  const { store, temporal, logger } = services;
  const { tenant, name, timeZone } = schedule;
  const scope = store.scope(tenant);
  const known = await markInDoubt(scope, name);
  const found = await describe(services, schedule);
  const digest = digestOfDefinition(schedule);
  const pause = pauseOf(found, known.pause);

  if (found?.action.memo?.definition !== digest) {
    const definition = definitionOf(services, schedule);
    await inTime(services, async () => {
      if (found) await handleOf(services, schedule).update(({ state }) => ({ ...definition, state }));
      else await temporal.schedule.create({ ...definition, state: { paused: pause !== null } });
    });
    logger.info({ tenant, schedule: name }, found ? 'Updated a schedule' : 'Created a schedule');
    const leftOut = leftOutTimeOf(schedule, new Date());
    if (leftOut)
      logger.warn(
        { tenant, schedule: name, leftOut, timeZone },
        'A schedule will not fire at a time that the clocks leave out',
      );
  }

  const missed = found?.info.numActionsMissedCatchupWindow ?? 0;
  const hasMissed = found && missed > known.missed;
  if (hasMissed) await announceMissed(services, schedule, found, known.missedAfter);
  const lastFired = found?.info.recentActions.at(-1)?.scheduledAt ?? known.missedAfter;
  await markChecked(scope, name, digest, {
    pause,
    missed,
    missedAfter: hasMissed || pause || !found ? new Date() : lastFired,
  });
}

/**
 * Temporal only counts the firings that it drops after an outage of its own, and may count one again later. The first
 * is recorded for them all.
 */
async function announceMissed(
  services: WorkServices,
  schedule: Schedule,
  { scheduleId }: ScheduleDescription,
  after: Date,
) {
  const { workflowService, options } = services.temporal;
  const { tenant, name } = schedule;
  const before = Date.now() - schedule.catchUp;
  if (before < after.getTime()) return;
  const span = { startTime: msToTs(after.getTime()), endTime: msToTs(before) };
  const { startTime } = await inTime(services, () =>
    workflowService.listScheduleMatchingTimes({ namespace: options.namespace, scheduleId, ...span }),
  );
  const times = startTime.map((each) => tsToDate(each).toISOString());
  const run = await usedRequestKeys(
    services.store.scope(tenant),
    times.map((time) => runKey(name, time)),
  );
  const scheduledFor = times.find((time) => !run.has(runKey(name, time)));
  if (scheduledFor) await recordNotStarted(services, schedule, { tenant, name, scheduledFor }, 'temporal_down');
}

/** Temporal keeps no list of the running workflows if they may overlap. */
const mayBeRunning = ({ policies, info }: ScheduleDescription) =>
  policies.overlap === 'ALLOW_ALL' ? info.recentActions.map(({ action }) => action) : info.runningActions;

/** A session that has started goes on. Its workflow is ended, as no worker may be left to run that. */
export async function removeSchedule(services: WorkServices, ref: ScheduleRef): Promise<void> {
  const scope = services.store.scope(ref.tenant);
  const known = await markInDoubt(scope, ref.name);
  const found = await describe(services, ref);
  await inTime(services, async () => {
    await handleOf(services, ref).delete().catch(ifAbsent);
    for (const { workflow } of found ? mayBeRunning(found) : []) {
      await services.temporal.workflow
        .getHandle(workflow.workflowId)
        .terminate('Its schedule was removed')
        .catch((error) => {
          if (!(error instanceof WorkflowNotFoundError)) throw error;
        });
    }
  });
  await markChecked(scope, ref.name, null, { ...known, pause: pauseOf(found, known.pause), missed: 0 });
  services.logger.info({ tenant: ref.tenant, schedule: ref.name }, 'Removed a schedule');
}
