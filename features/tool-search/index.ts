// An agent with many tools is offered those that bear on its task, and a search for the rest.
import type { Feature } from '../feature.ts';
import { checkAlways, DEFAULTS, options } from './options.ts';
import { rules } from './rules.ts';
import { FIND, type Find } from './searcher.ts';

export type {} from './options.ts';
export type {} from './rules.ts';

export const toolSearch: Feature = {
  name: 'tool-search',
  rules,
  options,
  check: checkAlways,

  adjustAgent: (agent, { agents }, profile) => ({
    ...agent,
    toolSearch: agents.get(profile.agent)?.ofFeatures.toolSearch,
  }),

  async amend({ rulebook }, { toolSearch: settings = DEFAULTS, tools, sources }) {
    if (!settings || (sources.length === 0 && tools.length <= settings.threshold)) return undefined;
    return (await import('./amendment.ts')).amendmentFor(rulebook, settings);
  },

  async chooseTools(step, choice) {
    const { toolSearch } = choice.manifest;
    return toolSearch && (await import('./choice.ts')).chooseTools(step, choice, toolSearch.offer);
  },

  toolContext(_, { call }) {
    if (!call?.spec.findsTools) return undefined;
    const find: Find = async (query) => (await import('./choice.ts')).findTools(call.step, query);
    return { [FIND]: find };
  },
};
