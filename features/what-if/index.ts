// What another auto-approval rule would have done with a tool's past proposals.
import type { Feature } from '../feature.ts';
import type { routes } from './routes.ts';

export type { LetThrough, ReviewedTool, WhatIf } from './schema.ts';

export const whatIf: Feature<typeof routes> = {
  name: 'what-if',
  routes: () => import('./routes.ts'),
  commands: async (program) => (await import('./commands/grammar.ts')).addWhatIfCommand(program),
};
