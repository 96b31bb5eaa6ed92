import { createLoadLimit, isOverloaded } from '../../../api/load-limit.ts';
import { sessionWithRequestKey } from '../../../store/listings.ts';
import { BridleError } from '../../../values/errors.ts';
import type { WorkServices } from '../../feature.ts';
import { attempt } from '../../temporal/turns/activities.ts';
import { firstOccurrenceOf } from '../clock-changes.ts';
import type { Firing, RunActivities } from '../contract.ts';
import { findSchedule } from '../options.ts';
import { abandonRun, openRun, recordNotStarted } from './sessions.ts';
import { outcomeOf, runKey } from './store.ts';

export function runActivities(services: WorkServices): RunActivities {
  const { store, settings, logger } = services;
  const withinLoadLimit = createLoadLimit(
    store.scope,
    (tenant) => settings.tenants.get(tenant)?.limits?.runningSessions ?? settings.limits.runningSessions,
  );

  async function startRun(firing: Firing, startBy: number) {
    const { tenant, name, scheduledFor } = firing;
    const sessionAt = (time: string) => sessionWithRequestKey(store.scope(tenant), runKey(name, time));
    const id = await sessionAt(scheduledFor);
    if (id) return { tenant, id };

    const isLate = Date.now() > startBy;
    const schedule = findSchedule(settings, firing);
    if (!schedule) {
      if (isLate) return recordNotStarted(services, schedule, firing, 'not_configured');
      // During a deploy, a later attempt reaches a worker that has it.
      throw new BridleError('unavailable', "This worker's config lacks the schedule");
    }
    const first = firstOccurrenceOf(schedule, new Date(scheduledFor));
    if (first && (await sessionAt(first.toISOString()))) return null;
    return withinLoadLimit(tenant, () =>
      isLate ? recordNotStarted(services, schedule, firing, 'too_late') : openRun(services, schedule, firing),
    ).catch((error) => {
      if (isLate && isOverloaded(error)) return recordNotStarted(services, schedule, firing, 'overloaded');
      // Even a refusal is retried until it is too late, so that no firing ends unannounced.
      throw error instanceof BridleError ? new BridleError('unavailable', error.code) : error;
    });
  }

  return {
    startRun: (firing, startBy) => attempt(logger, () => startRun(firing, startBy)),
    readRun: ({ tenant, id }) => attempt(logger, () => outcomeOf(store.scope(tenant), id)),
    abandonRun: (session, reason) => attempt(logger, () => abandonRun(services, session, reason)),
  };
}
