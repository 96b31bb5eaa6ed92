// An agent sleeps until a time, or waits for an event from the API or a webhook.
import { invalidConfig } from '../../config/extension.ts';
import type { Settings } from '../../config/settings.ts';
import { errorFields } from '../../core/logger.ts';
import type { Feature } from '../feature.ts';
import { options } from './options.ts';
import type { routes } from './routes.ts';
import { rules } from './rules.ts';
import { waitTools } from './tools.ts';

export type {} from './events.ts';
export type {} from './options.ts';
export type { NewEvent, NewSessionEvent, RaisedEvent } from './schema.ts';

const SWEEP_MS = 600_000;

const isUsed = ({ agents }: Settings) => [...agents.values()].some(({ ofFeatures }) => ofFeatures.waits);

export const waits: Feature<typeof routes> = {
  name: 'waits',
  rules,
  options,

  check({ agents }) {
    for (const [name, { tools, ofFeatures }] of agents) {
      const added = ofFeatures.waits ? waitTools(ofFeatures.waits).map(({ spec }) => spec.name) : [];
      const taken = tools.find(({ spec }) => added.includes(spec.name));
      if (taken) throw invalidConfig(`agents.${name}.waits: the agent already has a tool named ${taken.spec.name}`);
    }
  },
  tools: (settings) => (isUsed(settings) ? waitTools({}) : []),
  adjustAgent(agent, { agents }, profile) {
    const policy = agents.get(profile.agent)?.ofFeatures.waits;
    return policy ? { ...agent, waits: policy, tools: [...agent.tools, ...waitTools(policy)] } : agent;
  },

  attendCall: async (step) => (await import('./step.ts')).attendWait(step),
  routes: () => import('./routes.ts'),
  commands: async (program) => (await import('./commands/grammar.ts')).addRaiseCommand(program),

  async work({ store, logger }, { defer }) {
    const sweep = () =>
      import('./store.ts')
        .then(({ dropOldEvents }) => dropOldEvents(store.database))
        .catch((error) => logger.warn(errorFields(error), 'Could not drop old events'));
    const timer = setInterval(sweep, SWEEP_MS);
    defer(() => clearInterval(timer));
  },
};
