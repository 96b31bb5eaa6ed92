// Published documents for developers outside any tenant, served by a process of its own.

import type { Feature } from '../feature.ts';
export const publicCatalog: Feature = {
  name: 'public-catalog',
  commands: async (program) => (await import('./commands/grammar.ts')).addPublicCommands(program),
};
