import type pg from 'pg';
import { paginate, type SessionEvent } from '../../client/index.ts';
import type { Harness } from '../../index.ts';
import type { Question } from './data.ts';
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

export interface Query {
  ok: boolean;
  /** Its result as JSON, or its error. */
  text: string;
}

export function queriesIn(events: SessionEvent[]): Query[] {
  return events.flatMap(({ type, data }) => (type === 'agent.tool_returned' && data.tool === 'sql_query' ? data : []));
}

/** Empty if the last working query gave the gold rows. */
export async function answerProblem(client: pg.Client, question: Question, queries: Query[]): Promise<string> {
  const answer = queries.findLast(({ ok }) => ok);
  if (!answer) return queries.at(-1)?.text ?? 'no query';
  return (await isGold(client, question, JSON.parse(answer.text).rows)) ? '' : 'other rows than the gold ones';
}

/** Asks one question in a new session. */
export async function ask(harness: Harness, agent: string, client: pg.Client, task: Task): Promise<Outcome> {
  const { sessions } = harness.clients.operator;
  const { id, usage, reply, turn } = await sessions.create({ agent, input: task.input, wait: true });
  const events: SessionEvent[] = [];
  for await (const event of paginate((cursor) => sessions.events(id, { cursor }))) events.push(event);
  await sessions.close(id);

  const queries = queriesIn(events);
  const problem =
    (!reply && `no reply (${turn?.failure ?? turn?.state})`) ||
    (await answerProblem(client, task, queries)) ||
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
