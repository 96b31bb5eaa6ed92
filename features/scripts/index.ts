// Scripts: a model writes one program over its tools, and each call in it passes the gate like any other.
import { invalidConfig } from '../../config/extension.ts';
import type { Feature } from '../feature.ts';
import type { routes } from './batches/routes.ts';
import { options } from './options.ts';
import { rules } from './rules.ts';
import { scriptTool } from './tool.ts';

export type { Batch, BatchDecision, BatchRow, ScriptRun } from './batches/schema.ts';
export type {} from './events.ts';
export type {} from './options.ts';

export const scripts: Feature<typeof routes> = {
  name: 'scripts',
  rules,
  options,
  routes: () => import('./batches/routes.ts'),
  commands: async (program) => (await import('./batches/commands/grammar.ts')).addBatchCommands(program),

  tools: ({ agents }) =>
    [...agents.values()]
      .flatMap(({ ofFeatures }) => (ofFeatures.scripts ? scriptTool(ofFeatures.scripts) : []))
      .slice(0, 1),

  check({ agents }) {
    const [name] = [...agents].find(([, { ofFeatures }]) => ofFeatures.scripts && 'guest' in ofFeatures) ?? [];
    if (name) throw invalidConfig(`agents.${name}.scripts: a guest runs its own loop, and cannot have scripts`);
  },

  adjustAgent(agent, { agents }, profile) {
    const limits = agents.get(profile.agent)?.ofFeatures.scripts;
    if (!limits) return agent;
    return { ...agent, scripts: limits, tools: [...agent.tools, scriptTool(limits)] };
  },

  steps: { script: { run: async (step) => (await import('./step.ts')).runScript(step), mayCrash: true } },
};
