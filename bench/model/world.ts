import type { Tool } from '../../index.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Agent, Call, Domain } from './task.ts';

export interface World extends Agent {
  /** Every call that has changed the data since `reset`. */
  effects: Call[];
  reset(): void;
}

/** A domain's agent on data of its own. It serves one task at a time. */
export function openWorld(domain: Domain): World {
  const effects: Call[] = [];
  let data = domain.data();
  const logged = (tool: Tool): Tool => ({
    ...tool,
    async run(args, context) {
      const result = await tool.run(args, context);
      const chosen = Object.entries(args as JsonObject).filter(([name]) => !(name in tool.spec.bind));
      effects.push({ name: tool.spec.name, args: Object.fromEntries(chosen) });
      return result;
    },
  });
  return {
    ...domain,
    tools: domain.tools(() => data).map((tool) => (tool.spec.tier === 'read' ? tool : logged(tool))),
    effects,
    reset() {
      data = domain.data();
      effects.length = 0;
    },
  };
}
