// What people see of a schedule, and do to it.
import { setTimeout as sleep } from 'node:timers/promises';
import { sessionWithRequestKey } from '../../store/listings.ts';
import { BridleError } from '../../values/errors.ts';
import { cleanJson } from '../../values/json.ts';
import type { Schedule } from './options.ts';
import { listRuns, runKey } from './runs/store.ts';
import type { Pause, ScheduleView } from './schema.ts';
import { storedPause, storePause } from './sync/store.ts';
import {
  type Backends,
  describe,
  exclusively,
  handleOf,
  ifAbsent,
  inTime,
  OVERLAP_POLICIES,
  pauseOf,
} from './temporal.ts';

const NEXT_SHOWN = 3;
const RUNS_SHOWN = 5;
const START_WITHIN_MS = 5000;
const LOOK_EVERY_MS = 100;

function unavailable(): never {
  throw new BridleError('unavailable', 'Temporal does not answer, or does not allow schedules');
}

export async function viewOf(backends: Backends, schedule: Schedule): Promise<ScheduleView> {
  const { tenant, name, agent, cron = null, every: everyMs = null, timeZone, overlap } = schedule;
  const scope = backends.store.scope(tenant);
  const [found, stored, runs] = await Promise.all([
    describe(backends, schedule).catch(unavailable),
    storedPause(scope, name),
    listRuns(scope, name, { limit: RUNS_SHOWN }),
  ]);
  const pause = pauseOf(found, stored);
  return {
    ...{ name, agent, cron, everyMs, timeZone, overlap, pause },
    state: pause ? 'paused' : found ? 'active' : 'pending',
    next: pause || !found ? [] : found.info.nextActionTimes.slice(0, NEXT_SHOWN).map((at) => at.toISOString()),
    skipped: found?.info.numActionsSkippedOverlap ?? 0,
    runs: runs.items,
  };
}

/** Null resumes. Who paused it and why stay out of Temporal. */
export async function setPause(backends: Backends, schedule: Schedule, pause: Pause | null): Promise<ScheduleView> {
  const handle = handleOf(backends, schedule);
  await exclusively(backends, async () => {
    await inTime(backends, () => (pause ? handle.pause('Paused in Bridle') : handle.unpause('Resumed in Bridle')))
      .catch(ifAbsent)
      .catch(unavailable);
    await storePause(backends.store.scope(schedule.tenant), schedule.name, cleanJson(pause));
  });
  return viewOf(backends, schedule);
}

/** Fires the schedule, paused or not, under its overlap policy. Gives the run's session if that starts soon. */
export async function runNow(backends: Backends, schedule: Schedule): Promise<string | null> {
  const { tenant, name, overlap } = schedule;
  const look = async () => {
    const found = await describe(backends, schedule).catch(unavailable);
    if (!found) throw new BridleError('not_ready', `No worker has created the schedule ${name} in Temporal yet`);
    return found.info;
  };
  const overlapping = () => new BridleError('not_ready', `A run of ${name} is not over, and its overlap is 'skip'`);

  const before = await look();
  const isBusy = before.runningActions.length > 0;
  if (isBusy && overlap === 'skip') throw overlapping();
  // Firings within one second are the same firing.
  const lastAt = before.recentActions.at(-1)?.scheduledAt.setUTCMilliseconds(0) ?? 0;
  await sleep(Math.min(Math.max(lastAt + 1000 - Date.now(), 0), 1000));
  await inTime(backends, () => handleOf(backends, schedule).trigger(OVERLAP_POLICIES[overlap])).catch(unavailable);
  if (isBusy && overlap === 'queue') return null;

  // Temporal does not say what came of a trigger.
  for (const giveUpAt = Date.now() + START_WITHIN_MS; Date.now() < giveUpAt; await sleep(LOOK_EVERY_MS)) {
    const { recentActions, numActionsTaken, numActionsSkippedOverlap } = await look();
    const firedAt = numActionsTaken > before.numActionsTaken && recentActions.at(-1)?.scheduledAt;
    if (!firedAt && numActionsSkippedOverlap > before.numActionsSkippedOverlap) throw overlapping();
    if (!firedAt) continue;
    const scheduledFor = new Date(firedAt.setUTCMilliseconds(0)).toISOString();
    const id = await sessionWithRequestKey(backends.store.scope(tenant), runKey(name, scheduledFor));
    if (id) return id;
  }
  return null;
}
