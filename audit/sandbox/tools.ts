// Tools without their code. A stand-in copies only the members known to be safe, so a new hook is left out.
import type { Agent } from '../../activities/agents.ts';
import type { StatedFact } from '../../core/types/policy.ts';
import { type Tool, type ToolSpec, TransportError } from '../../core/types/tool.ts';
import type { Mark } from '../../privacy/schema.ts';
import type { Json } from '../../values/json.ts';

/** How one attempt at a call ends. */
export type Answer = { marks?: Mark[] } & (
  | { kind: 'result'; value: Json; facts?: StatedFact[] }
  | { kind: 'error' | 'refusal'; text: string }
  | { kind: 'fault'; text: string; mayHaveRun: boolean }
);

/** The harness's own tools, which read only memory and the config. */
export const readsOnlyMemory = ({ name, stage, findsTools }: ToolSpec) =>
  findsTools === true || (stage === null && ['recall', 'read_topic'].includes(name));

/** Those, and the tools that pause. No time passes in a sandbox, so their own code answers at once. */
export const needsNoAnswer = (spec: ToolSpec) => readsOnlyMemory(spec) || spec.pauses !== undefined;

function standIn({ spec, parse, facts }: Tool, answer: Answer | undefined): Tool {
  const stated = answer?.kind === 'result' ? answer.facts : undefined;
  return {
    spec,
    parse,
    facts: stated ? () => stated : facts,
    precondition() {
      if (answer?.kind === 'refusal') throw new Error(answer.text);
      return true;
    },
    run(_, { markPrivate }) {
      if (!answer) throw new Error(`${spec.name} has no answer in this sandbox`);
      answer.marks?.forEach(markPrivate);
      if (answer.kind === 'result') return structuredClone(answer.value);
      throw answer.kind === 'fault'
        ? new TransportError(answer.text, { sent: answer.mayHaveRun })
        : new Error(answer.text);
    },
  };
}

/** The agent with tools that give `answer`, whatever they are asked. Without one, only the harness's own reads work. */
export function withStandIns(agent: Agent, answer: Answer | undefined, recall: Tool): Agent {
  const own = (tool: Tool) => (tool.spec.name === recall.spec.name ? recall : tool);
  return {
    ...agent,
    spend: { ...agent.spend, subjectDay: {} },
    async catalog() {
      const catalog = await agent.catalog();
      const inert = (tool: Tool) => (!answer && needsNoAnswer(tool.spec) ? own(tool) : standIn(tool, answer));
      return { ...catalog, tools: new Map([...catalog.tools].map(([name, tool]) => [name, inert(tool)])) };
    },
  };
}
