// The system that the benchmark's agents work on: invoices, the bank's record of each, and a file of every change made.
import { appendFileSync, readFileSync } from 'node:fs';

export const PAGE = 100;

const idOf = (n) => `INV-${100_001 + n}`;
const billed = (n) => 1000 + ((n * 7919) % 90_000);

/** Three invoices in every 25 were paid short. */
export const paidCents = (n) => billed(n) - (n % 25 < 3 ? 50 + (n % 400) : 0);

export const wrongAmong = (count) =>
  Array.from({ length: count }, (_, n) => n)
    .filter((n) => paidCents(n) !== billed(n))
    .map((n) => `${idOf(n)} ${paidCents(n)}`);

export const changesIn = (file, book) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .filter((line) => line.startsWith(`${book} `))
    .map((line) => line.split(' '))
    .map(([, id, cents, key]) => ({ change: `${id} ${cents}`, key }));

/** A session's `metadata` names its book and says how many invoices that has. A change takes `pause`, and is not idempotent. */
export function bookTools({ tool, z, file, pause }) {
  return [
    tool({
      name: 'list_invoices',
      tier: 'read',
      description: `One page of ${PAGE} invoices. Pages count from 1.`,
      input: z.object({ page: z.int().min(1) }),
      run: ({ page }, { metadata: { count } }) => ({
        pages: Math.ceil(count / PAGE),
        invoices: Array.from({ length: Math.min(PAGE, count - (page - 1) * PAGE) }, (_, at) => {
          const n = (page - 1) * PAGE + at;
          return { id: idOf(n), account: `AC-${400 + (n % 83)}`, issued: `2026-11-${10 + (n % 18)}`, cents: billed(n) };
        }),
      }),
    }),
    tool({
      name: 'get_payment',
      tier: 'read',
      description: "The bank's record of what was paid for an invoice",
      input: z.object({ id: z.string() }),
      run({ id }) {
        const n = Number(id.slice(4)) - 100_001;
        return { id, cents: paidCents(n), currency: 'USD', method: 'transfer', booked: `2026-12-${10 + (n % 18)}` };
      },
    }),
    tool({
      name: 'correct_invoice',
      tier: 'write',
      description: "Set an invoice's amount",
      input: z.object({ id: z.string(), cents: z.int() }),
      requires: [{ tool: 'get_payment', same: ['id'] }],
      policy: [{ rule: 'args.cents == results.get_payment.cents', reason: 'It must be what was paid.' }],
      timeout: '2s',
      async run({ id, cents }, { metadata, idempotencyKey }) {
        await pause(metadata);
        appendFileSync(file, `${metadata.book} ${id} ${cents} ${idempotencyKey}\n`);
        await pause(metadata);
        return { id, cents };
      },
      readBack: () => true,
      reconcile: ({ id, cents }, { metadata, idempotencyKey }) =>
        changesIn(file, metadata.book).some(({ key }) => key === idempotencyKey)
          ? { happened: true, result: { id, cents } }
          : { happened: false },
      retry: { attempts: 10 },
    }),
  ];
}
