import { z } from 'zod';
import { invalidConfig } from '../../config/extension.ts';
import type { Settings } from '../../config/settings.ts';

const policy = z.strictObject({
  /** An agent with up to this many tools is offered them all. */
  threshold: z.int().min(0).default(40),
  /** The names of the tools that every request offers. `*` stands for any characters. */
  always: z.array(z.string().min(1)).default([]),
  /** How many tools are chosen for a session's first message. A later message brings up to half as many. */
  offer: z.int().min(0).max(100).default(20),
});
export type ToolSearchSettings = z.output<typeof policy>;

export const DEFAULTS = policy.parse({});

const toolSearch = z.union([z.literal(false), policy], 'expected false, or { threshold, always, offer }').optional();

export const options = { agent: { toolSearch } };

declare module '../../config/extension.ts' {
  interface AgentOptions {
    /** Past a threshold, the model is offered the tools that bear on its task, and a search. `false` offers all. */
    toolSearch: typeof toolSearch;
  }
}

declare module '../../activities/agents.ts' {
  interface AgentSettings {
    toolSearch?: ToolSearchSettings | false;
  }
}

export function matches(pattern: string, name: string): boolean {
  const pieces = pattern.split('*').map((piece) => piece.replace(/\W/g, '\\$&'));
  return new RegExp(`^${pieces.join('.*')}$`).test(name);
}

/** What a server offers is not known yet, so an agent that has one may name any tool. */
export function checkAlways(settings: Settings): void {
  for (const [agent, { tools, sources, ofFeatures }] of settings.agents) {
    if (!ofFeatures.toolSearch || sources.length > 0) continue;
    const all = [...tools, ...settings.extensions.flatMap((each) => each.tools?.(settings) ?? [])];
    const unknown = ofFeatures.toolSearch.always.find((each) => !all.some(({ spec }) => matches(each, spec.name)));
    if (unknown) throw invalidConfig(`agents.${agent}.toolSearch.always: the agent has no tool "${unknown}"`);
  }
}
