// Keeps Temporal's schedules as the config has them, for as long as no running worker has a newer config.
import { randomUUID } from 'node:crypto';
import { errorFields } from '../../../core/logger.ts';
import { digestOf } from '../../../values/digest.ts';
import type { StartUp, WorkServices } from '../../feature.ts';
import { type ScheduleRef, schedulesOf } from '../options.ts';
import { digestOfDefinition, exclusively } from '../temporal.ts';
import { applySchedule, removeSchedule } from './apply.ts';
import { candidacy, createdSchedules } from './store.ts';

const ROUND_MS = 10_000;
const AT_ONCE = 8;

const keyOf = ({ tenant, name }: ScheduleRef) => `${tenant}:${name}`;

/** Resolves after the first round. What fails in one round is tried again in the next. */
export async function keepSchedules(services: WorkServices, defer: StartUp['defer']): Promise<void> {
  const { store, settings, logger } = services;
  const wanted = new Map(schedulesOf(settings).map((schedule) => [keyOf(schedule), schedule]));
  const config = candidacy(store.database, randomUUID(), digestOf([...wanted.values()].map(digestOfDefinition).sort()));
  let isStopped = false;

  /** A schedule that is as it should be is still looked at now and then, as Temporal may have lost it or its firings. */
  async function due(isFirst: boolean): Promise<ScheduleRef[]> {
    const created = new Map((await createdSchedules(store.database)).map((row) => [keyOf(row), row]));
    const refs = [...new Map<string, ScheduleRef>([...created, ...wanted])].filter(([key]) => {
      const [row, schedule] = [created.get(key), wanted.get(key)];
      return isFirst || !schedule || row?.digest !== digestOfDefinition(schedule) || row.isStale;
    });
    return refs.length > 0 && (await config.holds()) ? refs.map(([, ref]) => ref) : [];
  }

  async function settle(ref: ScheduleRef): Promise<boolean> {
    const schedule = wanted.get(keyOf(ref));
    try {
      await (schedule ? applySchedule(services, schedule) : removeSchedule(services, ref));
      return true;
    } catch (error) {
      logger.warn(
        { tenant: ref.tenant, schedule: ref.name, ...errorFields(error) },
        'Could not set up a schedule in Temporal; will retry',
      );
      return false;
    }
  }

  async function round(isFirst: boolean): Promise<void> {
    if ((await due(isFirst)).length === 0) return;
    await exclusively(services, async () => {
      const refs = await due(isFirst);
      while (refs.length > 0 && !isStopped) {
        const settled = await Promise.all(refs.splice(0, AT_ONCE).map(settle));
        // Temporal is not answering, and start-up and pauses should not wait for it once for each schedule.
        if (!settled.includes(true)) return;
      }
    });
  }

  let renewing: Promise<unknown> = config.renew();
  let running: Promise<void> | undefined;
  const warn = (error: unknown) => logger.warn(errorFields(error), 'Could not check the schedules; will retry');
  function startRound(isFirst: boolean): Promise<void> {
    running ??= renewing
      .then(() => round(isFirst))
      .catch(warn)
      .finally(() => {
        running = undefined;
      });
    return running;
  }
  const timer = setInterval(() => {
    renewing = config.renew().catch(warn);
    void startRound(false);
  }, ROUND_MS).unref();
  defer(async () => {
    isStopped = true;
    clearInterval(timer);
    await Promise.allSettled([renewing, running]);
    // If the database is gone, the lease runs out.
    await config.withdraw().catch(() => {});
  });
  await startRound(true);
}
