// Sessions that Temporal Schedules start.
import type { Feature } from '../feature.ts';
import { checkSchedules, options } from './options.ts';
import type { routes } from './routes.ts';
import { rules } from './rules.ts';
import { projectRunEnds } from './runs/ends.ts';

export type {} from './events.ts';
export type {} from './options.ts';
export type { ScheduledRun, ScheduleView } from './schema.ts';

export const schedules: Feature<typeof routes> = {
  name: 'schedules',
  rules,
  options,
  check: checkSchedules,
  queues: () => [projectRunEnds],
  routes: () => import('./routes.ts'),
  commands: async (program) => (await import('./commands/grammar.ts')).addScheduleCommands(program),

  async work(services, { defer }) {
    if (Object.keys(services.settings.schedules).length > 0)
      defer(await (await import('./runs/worker.ts')).serveRuns(services));
    // A config with no schedules takes part too, as it may be the one that removes the last.
    await (await import('./sync/keeper.ts')).keepSchedules(services, defer);
  },
};
