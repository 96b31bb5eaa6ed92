// A scripted teacher works through tasks in ordinary sessions. It knows each task's calls, and nothing of memory.
import { isDeepStrictEqual } from 'node:util';
import { createTestHarness, type ScriptedReply, type ScriptedRequest, scriptedModel } from '../../testing/index.ts';
import { resultValue, stringsIn } from '../../values/json.ts';
import { progress } from '../report.ts';
import type { Task, Workload } from './workload.ts';

/** One lesson in ten is wrong: the teacher makes the calls of a task that is taught later. */
const WRONG_EVERY = 10;

function nextMove({ rounds }: Task, { messages, results }: ScriptedRequest): ScriptedReply {
  const made = messages
    .flatMap((message) => (message.role === 'assistant' ? message.parts : []))
    .filter((part) => part.type === 'call');
  const isMade = ({ name, args }: Task['rounds'][number][number]) =>
    made.some((call) => call.name === name && isDeepStrictEqual(resultValue(call.arguments), args));
  const due = rounds.find((round) => !round.every(isMade));
  return due ? { calls: due } : replyFrom(results);
}

function replyFrom(results: ScriptedRequest['results']): string {
  const { text = '', label } = results.at(-1) ?? {};
  const [first = 'None'] = stringsIn(resultValue(text.replace(/^\[e\d+\] /, ''))).slice(-1);
  return `${first} [${label}]`;
}

/** With `misleads`, some lessons are wrong, and each answer that is wrong gets a thumbs down. */
export async function teach(workload: Workload, tasks: Task[], env: Record<string, string>, misleads = false) {
  let [task, lesson] = [tasks[0], tasks[0]] as [Task, Task];
  const model = scriptedModel((request) => {
    model.requests.length = 0;
    const results = request.results.flatMap(({ text, isError }) => (isError ? [] : text.replace(/^\[e\d+\] /, '')));
    // A procedure that the harness has run may have found the answer with other calls.
    const isAnswered =
      lesson === task && results.length > 0 && task.problemsOf(results.join(' '), results).length === 0;
    return isAnswered ? replyFrom(request.results) : nextMove(lesson, request);
  });
  const config = { instructions: workload.instructions, tools: workload.tools(), models: { fetch: model } };
  const harness = await createTestHarness(config, { env });
  try {
    const { sessions } = harness.clients.operator;
    for (const [index, each] of tasks.entries()) {
      const isWrong = misleads && index % WRONG_EVERY === WRONG_EVERY - 1;
      [task, lesson] = [each, isWrong ? (tasks[(index + 37) % tasks.length] as Task) : each];
      const { id, reply } = await sessions.create({ input: task.input, wait: true });
      if (isWrong && reply) await sessions.rate(id, { rating: 'down' });
      await sessions.close(id);
    }
    progress(`${workload.name}: taught ${tasks.length} tasks`);
  } finally {
    await harness.close();
  }
}
