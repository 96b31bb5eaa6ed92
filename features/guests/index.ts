// Third-party agents that run their own loop inside a turn, and populations of them.
import { requireMcpSdk } from '../../api/mcp/sdk.ts';
import { invalidConfig } from '../../config/extension.ts';
import type { Feature } from '../feature.ts';
import { options } from './options.ts';
import { rules } from './rules.ts';

export type {} from './events.ts';
export type {} from './options.ts';

export const guests: Feature = {
  name: 'guests',
  rules,
  options,

  check({ agents }) {
    if ([...agents.values()].some(({ ofFeatures, models }) => ofFeatures.guest && models.fetch.length === 0)) {
      throw invalidConfig('guest: it needs models, which the Model Proxy calls for it');
    }
  },

  async preflight({ agents }) {
    if ([...agents.values()].some(({ ofFeatures }) => ofFeatures.guest)) requireMcpSdk('A guest');
  },

  // A partner's session has nothing of the tenant's.
  adjustAgent: (agent, { agents }, profile) =>
    profile.audience === 'partner' ? agent : { ...agent, guest: agents.get(profile.agent)?.ofFeatures.guest },

  amend: (_, { guest }) => guest && { key: guest, apply: (agent) => ({ ...agent, guest: guest.policy }) },

  steps: { guest: { run: async (step) => (await import('./step.ts')).runGuest(step), acts: true } },

  commands: async (program) => (await import('./commands/grammar.ts')).addPopulationCommand(program),

  diagnose({ agents }) {
    const all = new Set([...agents.values()].flatMap(({ ofFeatures }) => ofFeatures.guest ?? []));
    return Promise.all(
      [...all].map(async (guest) => ({
        check: 'Guest',
        ...(await (await import('./commands/doctor.ts')).checkGuest(guest)),
      })),
    );
  },
};
