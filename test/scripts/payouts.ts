// A desk whose scripts make batches.
import { z } from 'zod';
import { type Config, ToolRefusal, tool } from '../../index.ts';
import { until } from '../support/waiting.ts';
import { useScripts } from './support.ts';

const reviewer = (id: string, ...expertise: string[]) => ({ tenant: 'default', id, role: 'reviewer', expertise });

/** `count` payments of 10.10 to 10.50 EUR. The third is far too large, and the fifth repeats the fourth. */
export const payments = (count: number, name = 'pay') => `
  const rows = Array.from({ length: ${count} }, (_, n) => ({ to: 'ACC-' + n, amount: (101 + (n % 5)) / 10, currency: 'EUR' }));
  if (rows.length > 4) [rows[2].amount, rows[4]] = [9000, rows[3]];
  const outcomes = await Promise.allSettled(rows.map((row) => ${name}(row)));
  return outcomes.flatMap(({ reason }) => reason?.message ?? []).slice(0, 5);`;

/** Two rows at once, and a third when `release` is called. */
export const GROWING = `
  const later = hold({}).then(() => pay({ to: 'late', amount: 500, currency: 'EUR' }));
  await Promise.allSettled([pay({ to: 'a', amount: 1, currency: 'EUR' }), pay({ to: 'b', amount: 2, currency: 'EUR' }), later]);`;

export async function usePayouts(more: Config = {}) {
  const paid: { to: string; amount: number }[] = [];
  const holds: (() => void)[] = [];
  const payment = {
    tier: 'irreversible',
    description: 'Pay an account',
    input: z.object({ to: z.string(), amount: z.number(), currency: z.string() }),
    dryRun: ({ to }) => `It would pay ${to}`,
    run(args) {
      if (args.to === 'ACC-6') throw new ToolRefusal('The account is closed');
      paid.push(args);
      return { receipt: args.to };
    },
    undo: () => 'Taken back',
  } as const;
  const tools = [
    tool({ ...payment, name: 'pay' }),
    tool({ ...payment, name: 'wire', review: { quorum: 2, expertise: ['finance'] } }),
    tool({ ...payment, name: 'rush', review: { expiresAfter: '1s' } }),
    tool({
      name: 'hold',
      tier: 'read',
      description: 'Wait',
      input: z.object({}),
      lane: 'queued',
      run: () => new Promise((resolve) => holds.push(() => resolve('Go on'))),
    }),
    tool({ name: 'look', tier: 'read', description: 'Look', input: z.object({ n: z.int() }), run: ({ n }) => n }),
  ];
  const actors = [reviewer('ada', 'finance'), reviewer('bo', 'finance')];
  const limits = { writesPerTurn: 2000, toolCallsPerTurn: 20_000 };
  const { bridle, job, outcome } = await useScripts({ tools, limits, ...more }, { actors });

  const release = async () => (await until(() => holds.shift()))();

  /** Waits until the script's batch has `size` rows. */
  async function batchOf(code: string, size: number) {
    const input = job(code, { says: 'Pay the suppliers.' });
    const sessionId = await bridle.begin(input);
    const { id } = await until(async () => {
      const [batch] = (await bridle.reviewer.batches.list({ sessionId })).items;
      return batch?.size === size && batch;
    });
    return { ...(await bridle.reviewer.batches.get(id)), input };
  }
  return { bridle, job, outcome, tools, paid, release, batchOf };
}

export const quoted = (rows: { id: string; digest: string }[]) => rows.map(({ id, digest }) => ({ id, digest }));
