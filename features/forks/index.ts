// Forks: a new session that goes on from a point of another, and knows what has already been done.
import type { Feature } from '../feature.ts';
import type { routes } from './routes.ts';
import { rules } from './rules.ts';

export type {} from './events.ts';
export type { NewFork } from './request.ts';

export const forks: Feature<typeof routes> = {
  name: 'forks',
  rules,
  routes: () => import('./routes.ts'),
  commands: async (program) => (await import('./commands/grammar.ts')).addForkCommand(program),
};
