// Composing with a team's own Temporal code: their workflows run turns, and their activities and workflows are tools.
import type { Feature } from '../feature.ts';
import { checkTaskQueues, options } from './options.ts';
import { rules } from './rules.ts';
import { EXECUTE, type Execute } from './tools/execution.ts';

export type {} from './options.ts';
export type {} from './rules.ts';

export const temporal: Feature = {
  name: 'temporal',
  rules,
  options,
  check: checkTaskQueues,

  async serve(services, startUp) {
    if (Object.keys(services.settings.taskQueues).length > 0)
      await (await import('./turns/serve.ts')).serveTaskQueues(services, startUp);
    return {};
  },

  extendSteps(services, { defer }) {
    let loaded: Promise<import('./tools/executor.ts').Executor> | undefined;
    defer(async () => (await loaded)?.stop());
    return {
      toolContext(_, { call }) {
        if (!call) return undefined;
        const execute: Execute = async (target, context) => {
          loaded ??= import('./tools/executor.ts').then(({ createExecutor }) => createExecutor(services));
          return (await loaded).execute(target, call, context);
        };
        return { [EXECUTE]: execute };
      },
    };
  },
};
