// Talking with other agents: answering them, asking them, and brokering between tenants.
import type { Feature } from '../feature.ts';
import { allToolsForAgents, amongAgents, servingOf } from './agents.ts';
import { options } from './options.ts';
import type { routes } from './routes.ts';
import { rules } from './rules.ts';
import { requireA2aSdk } from './sdk.ts';
import { SPEAKER } from './speaker.ts';

export type {} from './events.ts';
export type {} from './options.ts';

export const a2a: Feature<typeof routes> = {
  name: 'a2a',
  rules,
  options,
  check: (settings) => void servingOf(settings),
  adjustAgent: amongAgents,
  tools: allToolsForAgents,
  toolContext: (_, { call }) =>
    call?.spec.peer ? { [SPEAKER]: { step: call.step, callId: call.id, again: call.mayHaveRun } } : undefined,

  async preflight({ peers, tenants, ingress }) {
    const asks = [peers, ...[...tenants.values()].map((tenant) => tenant.peers)].some(
      (named) => Object.keys(named).length > 0,
    );
    if (asks || ingress?.a2a) requireA2aSdk();
  },

  routes: () => import('./routes.ts'),

  async serve(api) {
    const services = { ...api, a2a: servingOf(api.settings) };
    const { a2aRoutes } = await import('./answering/routes.ts');
    return {
      extendApp: (app) => a2aRoutes(app, services),
      ingress: api.settings.ingress?.a2a
        ? (await import('./answering/ingress.ts')).publicA2aRoutes(services)
        : undefined,
    };
  },
};
