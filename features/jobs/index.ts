// Jobs: one session for each row of a table, a few at a time and on one budget.
import type { Feature } from '../feature.ts';
import type { routes } from './routes.ts';

export type { Job, JobResult, NewJob } from './schema.ts';

export const jobs: Feature<typeof routes> = {
  name: 'jobs',
  routes: () => import('./routes.ts'),

  async serve(api, { defer }) {
    const runner = (await import('./runner.ts')).startRunner(api);
    defer(runner.stop);
    return { services: { ...api, runner } };
  },

  commands: async (program) => (await import('./commands/grammar.ts')).addJobCommands(program),
};
