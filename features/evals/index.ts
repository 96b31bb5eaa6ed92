// Scenarios that grade an agent before a change, and hooks that grade it in production.
import type { Feature } from '../feature.ts';
import { options } from './options.ts';
import { projectGrading } from './queue.ts';
import type { routes } from './routes.ts';

export type {} from './options.ts';
export type { Board, Check, EvalRun, EvalSummary, Grade, NewEval, Trial } from './schema/runs.ts';
export type { Scenario } from './schema/scenario.ts';

export const evals: Feature<typeof routes> = {
  name: 'evals',
  options,
  adjustAgent: (agent, { gradeboard }) => ({ ...agent, grading: gradeboard }),
  queues: ({ gradeboard }) => [projectGrading(gradeboard)],

  routes: () => import('./routes.ts'),

  async serve(api) {
    const running = new Map<Promise<unknown>, string>();
    return {
      services: { ...api, running },
      extendApp: (app) => app.addHook('onClose', () => Promise.all(running.keys())),
    };
  },

  async work(services, { defer }) {
    defer((await import('./production.ts')).startGrading(services, services.settings.gradeboard));
  },

  commands: async (program) => (await import('./commands/grammar.ts')).addEvalCommands(program),
};
