// An agent whose message says how its run goes.
import { z } from 'zod';
import type { Client, ScheduledRun } from '../../client/index.ts';
import { TransportError, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { until } from '../support/waiting.ts';

/** For a schedule that only the test fires. */
export const RARELY = { cron: '0 12 29 2 *' };

const CALLS = {
  pay: { name: 'propose_pay', args: { args: {}, rationale: 'It is owed', evidence: ['e1'] } },
  sleep: { name: 'sleep', args: { when: '1h' } },
  break: { name: 'broken' },
  person: { name: 'escalate', args: { reason: 'It needs a person' } },
};

export function office() {
  const contexts: unknown[] = [];
  const model = scriptedModel(({ input, results }) => {
    const word = input.split(/\s/)[0];
    if (word === 'invent') return 'The total is 48,213.77.';
    if (word === 'date') return `This is the run of ${/\d{4}-\d\d-\d\d/.exec(input)}.`;
    if (word === 'overdo' && !results[0]) return { calls: [1, 2].map((page) => ({ name: 'peek', args: { page } })) };
    if (word === 'loop') return { calls: [{ name: 'missing' }] };
    return CALLS[word] && !results[0] ? { calls: [CALLS[word]] } : 'Thanks!';
  });
  const common = { description: 'A tool', input: z.object({}), audiences: ['operator', 'customer'] };
  const config = {
    models: { fetch: model },
    serves: ['operator', 'customer'],
    tools: [
      tool({
        ...common,
        name: 'peek',
        tier: 'read',
        input: z.object({ page: z.int() }),
        maxCallsPerTurn: 1,
        run: () => 'Empty',
      }),
      tool({ ...common, name: 'pay', tier: 'irreversible', run: (_, { context }) => contexts.push(context) && 'Paid' }),
      tool({
        ...common,
        name: 'broken',
        tier: 'read',
        retry: { attempts: 1 },
        run: () => Promise.reject(new TransportError('Down')),
      }),
    ],
  };
  return { model, contexts, config };
}

/** Waits until the schedule's runs, newest first, are in these states. */
export function reach(client: Client, name: string, ...states: ScheduledRun['state'][]): Promise<ScheduledRun[]> {
  return until(async () => {
    const { items } = await client.schedules.runs(name);
    const seen = items.map(({ state }) => state).join();
    if (seen !== states.join()) throw new Error(`The runs of ${name} are ${seen}`);
    return items;
  });
}

/** Runs a schedule that has not run yet, and gives the session. On a busy machine, the answer comes before that. */
export async function firstRun(schedules: Client['schedules'], name: string): Promise<string> {
  const { sessionId } = await schedules.run(name);
  return sessionId ?? until(async () => (await schedules.runs(name)).items[0]?.sessionId);
}
