// Three ways to put a question to the same model, with the same tools.
import type { Tool } from '../../index.ts';
import { createTestHarness } from '../../testing/index.ts';
import { MAX_CALLS, playBare } from '../model/bare.ts';
import { playInBridle } from '../model/bridle.ts';
import { measure, type Run } from '../model/run.ts';
import type { Ending } from '../model/task.ts';
import { bm25 } from '../recall/bm25.ts';
import type { Task, Workload } from './workload.ts';

const EXAMPLES_PASTED = 3;

export interface Outcome {
  isRight: boolean;
  calls: number;
  tokens: number;
  /** In Bridle: the harness ran a procedure by itself, and it found something. */
  wasSure?: boolean;
}

type Play = (task: Task) => Promise<Ending & Pick<Outcome, 'wasSure'> & { results: string[] }>;

async function askAll(run: Run, arm: 'bare' | 'bridle', name: string, tasks: Task[], play: Play): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const [index, task] of tasks.entries()) {
    const { problems, calls, tokens, wasSure } = await measure(run, arm, `${name}-${index + 1}`, async () => {
      const ending = await play(task);
      const { reply, results, failure } = ending;
      return { ...ending, problems: reply ? task.problemsOf(reply, results) : [`no reply (${failure})`] };
    });
    outcomes.push({ isRight: problems.length === 0, calls, tokens, wasSure });
  }
  return outcomes;
}

/** The most similar solved tasks by BM25, each with its calls' arguments. */
function pasting(taught: Task[]): (input: string) => string {
  const search = bm25({ items: taught.map(({ input }, index) => ({ ref: String(index), text: input })) });
  return (input) => {
    const examples = search(input, EXAMPLES_PASTED).map((ref) => taught[Number(ref)] as Task);
    const solved = examples.map(({ input, rounds }) => {
      const calls = rounds.flat().map(({ name, args }) => args.sql ?? `${name} ${JSON.stringify(args)}`);
      return `Question: ${input}\nSolved with: ${calls.join(', then ')}`;
    });
    return `Similar questions that were solved:\n\n${solved.join('\n\n')}\n\nQuestion: ${input}`;
  };
}

/** A plain tool loop whose first reply must be a call. */
export async function askBare(run: Run, workload: Workload, tasks: Task[], pastes: boolean): Promise<Outcome[]> {
  const { instructions, tools, close } = await workload.bare();
  const messageOf = pastes ? pasting(workload.taught) : (input: string) => input;
  return askAll(run, 'bare', `${workload.name}-${pastes ? 'pasted' : 'plain'}`, tasks, async ({ input }) => {
    const results: string[] = [];
    const noting = (tool: Tool): Tool => ({
      ...tool,
      async run(args, context) {
        const result = await tool.run(args, context);
        results.push(JSON.stringify(result));
        return result;
      },
    });
    const agent = { instructions, tools: tools.map(noting) };
    return { ...(await playBare(run.model, agent, { input: messageOf(input) }, { mustCall: true })), results };
  }).finally(close);
}

/** The agent learns nothing from these questions. `name` tells its traces apart. */
export async function askInBridle(
  run: Run,
  workload: Workload,
  tasks: Task[],
  env: Record<string, string>,
  name: string,
) {
  const { instructions } = workload;
  const limits = { modelCallsPerTurn: MAX_CALLS };
  const config = { instructions, tools: workload.tools(), models: { fetch: run.model }, learn: false, limits };
  const harness = await createTestHarness(config, { env });
  return askAll(run, 'bridle', `${workload.name}-${name}`, tasks, async (task) => {
    const { events, ...ending } = await playInBridle(harness, { name: 'default', audience: 'operator' }, task);
    const since = events.slice(events.findLastIndex(({ type }) => type === 'agent.context_primed'));
    const [primed] = since;
    const wasSure =
      primed?.type === 'agent.context_primed' && primed.data.memories.some(({ recipe }) => recipe?.values);
    const results = since.flatMap(({ type, data }) =>
      type === 'agent.tool_returned' && data.ok && data.source === 'tool' ? data.text : [],
    );
    return { ...ending, results, wasSure };
  }).finally(harness.close);
}
