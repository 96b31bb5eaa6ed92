// Gives an agent that has too many tools a search, and a way to call what it finds.

import { z } from 'zod';
import type { Amendment } from '../../activities/extension.ts';
import { type AgentDescription, aliasOf } from '../../core/session/manifest.ts';
import { driverOf, type Rulebook } from '../../core/session/rulebook.ts';
import type { OfferedTool } from '../../core/types/model.ts';
import type { Tool, ToolSpec } from '../../core/types/tool.ts';
import { isTelling, wordsOf } from '../../memory/terms.ts';
import { tool } from '../../tools/tool.ts';
import { matches, type ToolSearchSettings } from './options.ts';
import { spaced } from './ranking.ts';
import { FIND, type Find } from './searcher.ts';

const SAMPLE_WORDS = 30;
const NONE_FOUND = "No tool matches. Try other words, in the language of the tools' names.";

/** The commonest words in the tools' names. They show the model what there is to find, and in which language. */
function sampleOf(tools: ToolSpec[]): string {
  const counts = new Map<string, number>();
  for (const { word } of tools.flatMap(({ name }) => wordsOf(spaced(name)).filter(isTelling)))
    if (/^\D{3}/.test(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const commonest = [...counts].sort(([, one], [, other]) => other - one).slice(0, SAMPLE_WORDS);
  return commonest.map(([word]) => word).join(', ');
}

function searchTool(name: string, searchable: ToolSpec[]): Tool {
  const made = tool({
    name,
    tier: 'read',
    description: `You have more tools than are listed. If none that you see fits, search for one before you say that you cannot help. Their names have words such as: ${sampleOf(searchable)}.`,
    input: z.object({
      query: z.string().min(1).max(2000).describe("What the tool should do, in the language of the tools' names"),
    }),
    async run({ query }, context) {
      const found = await (Reflect.get(context, FIND) as Find)(query);
      return found.length > 0 ? found : NONE_FOUND;
    },
  });
  return { ...made, spec: { ...made.spec, stage: null, findsTools: true } };
}

const relayTool = (name: string): OfferedTool => ({
  name,
  description: 'Call a tool that is not listed here, such as one that a message has described.',
  inputSchema: {
    type: 'object',
    properties: {
      name: { type: 'string', description: "The tool's name" },
      arguments: { type: 'object', additionalProperties: true, description: 'What its inputSchema asks for' },
    },
    required: ['name', 'arguments'],
  },
});

/** A request seldom has the words of the harness's own tools, or of those that lead to another agent. */
const isOrdinary = ({ stage, delegates, name }: ToolSpec) => stage !== null && !delegates && name !== 'delegate';

export function amendmentFor(rulebook: Rulebook, settings: ToolSearchSettings): Amendment {
  const { threshold, always, offer } = settings;
  const searchableIn = ({ tools }: AgentDescription) =>
    tools.filter((spec) => isOrdinary(spec) && !always.some((pattern) => matches(pattern, spec.name)));
  return {
    key: settings,
    apply(agent) {
      const searchable = searchableIn(agent);
      // An external loop can call only what is listed for it.
      if (
        agent.tools.filter(isOrdinary).length <= threshold ||
        searchable.length === 0 ||
        driverOf(rulebook, agent).loop
      )
        return agent;
      const free = (name: string): string => (agent.tools.some((spec) => spec.name === name) ? free(`${name}_`) : name);
      const { spec } = searchTool(free('find_tools'), searchable);
      return {
        ...agent,
        tools: [...agent.tools, spec],
        toolSearch: {
          search: spec.name,
          relay: relayTool(free('use_tool')),
          searchable: searchable.map(aliasOf),
          offer,
        },
      };
    },
    added: (agent) => (agent.toolSearch ? [searchTool(agent.toolSearch.search, searchableIn(agent))] : []),
  };
}
