// Scenarios that grade an agent before a change, and hooks that grade it in production.
import type { Feature } from '../feature.ts';
import { options } from './options.ts';
import { projectGrading } from './queue.ts';

export type { Board, Check, EvalRun, EvalSummary, Grade, NewEval, Trial } from './schema/runs.ts';
export type { Scenario } from './schema/scenario.ts';

export const evals: Feature = {
  name: 'evals',
  options,
  adjustAgent: (agent, { gradeboard }) => ({ ...agent, grading: gradeboard }),
  queues: ({ gradeboard }) => [projectGrading(gradeboard)],

  async serve(services) {
    const { evalRoutes } = await import('./routes.ts');
    return { routes: (app) => evalRoutes(app, services) };
  },

  async work(services, { defer }) {
    defer((await import('./production.ts')).startGrading(services, services.settings.gradeboard));
  },

  commands: async (program) => (await import('./commands/grammar.ts')).addEvalCommands(program),
};
