import type pg from 'pg';
import { paginate, type SessionEvent } from '../../client/index.ts';
import type { Harness } from '../../index.ts';
import { isGold, type Task } from './gold.ts';

export interface Outcome {
  modelCalls: number;
  tokens: number;
  queries: number;
  failedQueries: number;
  /** The turn ended in a verified reply, and its last working query gave the gold rows. */
  right: boolean;
  /** What went wrong, if it is not right. */
  problem: string;
}

/** Asks one question in a new session. */
export async function ask(harness: Harness, agent: string, client: pg.Client, task: Task): Promise<Outcome> {
  const { sessions } = harness.clients.operator;
  const { id, usage, reply, turn } = await sessions.create({ agent, input: task.input, wait: true });
  const events: SessionEvent[] = [];
  for await (const event of paginate((cursor) => sessions.events(id, { cursor }))) events.push(event);
  await sessions.close(id);

  const queries = events.flatMap(({ type, data }) =>
    type === 'agent.tool_returned' && data.tool === 'sql_query' ? data : [],
  );
  const answer = queries.findLast(({ ok }) => ok);
  const problem =
    (!reply && `no reply (${turn?.failure ?? turn?.state})`) ||
    (!answer && (queries.at(-1)?.text ?? 'no query')) ||
    (answer && !(await isGold(client, task, JSON.parse(answer.text).rows)) && 'other rows than the gold ones') ||
    (reply?.problems.join(' ') ?? '');
  return {
    modelCalls: usage.modelCalls,
    tokens: usage.inputTokens + usage.outputTokens,
    queries: queries.length,
    failedQueries: queries.filter(({ ok }) => !ok).length,
    right: problem === '',
    problem,
  };
}
