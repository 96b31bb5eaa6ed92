import { join } from 'node:path';
import { z } from 'zod';
import { type Config, type Harness, tool } from '../../index.ts';
import { openEmbedded } from '../../store/embedded.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { scriptedModel } from '../../testing/index.ts';

export const SIZE = 10_000;
export const SMALL_QUEUE = 20;
/** The tenant whose queue is long. The default tenant's is short. */
export const BUSY = 'bench-console';

const ROUNDS_PER_TURN = 5;
const input = z.object({ orderId: z.string() });

const model = scriptedModel(({ input: asked, results }) => {
  // It keeps every request, each with the whole transcript.
  model.requests.length = 0;
  const args = { orderId: `${asked}-${results.length}` };
  if (asked === 'refund')
    return { calls: [{ name: 'propose_refund', args: { args, rationale: 'It is owed.', evidence: ['e1'] } }] };
  return results.length < ROUNDS_PER_TURN
    ? { calls: [{ name: 'get_order', args }] }
    : `It has shipped [${results[0]?.label}].`;
});

export const config: Config = {
  models: { fetch: model },
  learn: false,
  tenants: { [BUSY]: {} },
  tools: [
    tool({
      name: 'get_order',
      tier: 'read',
      description: 'Look up an order',
      input,
      run: (args) => ({ ...args, status: 'shipped' }),
    }),
    tool({ name: 'refund', tier: 'irreversible', description: 'Refund an order', input, run: () => 'Refunded' }),
  ],
};

/** A real session, run turn by turn until it has this many events. */
export async function sessionOf({ clients: { operator } }: Harness, events: number): Promise<string> {
  let session = await operator.sessions.create();
  while (session.seq < events) {
    await operator.sessions.send(session.id, { input: `order${session.seq}`, wait: true });
    session = await operator.sessions.get(session.id);
  }
  return session.id;
}

/** Copies the row of one real proposal until its tenant's queue has `length` items. No harness may be running. */
export async function fillQueues(
  url: string | undefined,
  home: string,
  queues: { proposalId: string; length: number }[],
) {
  const database = url ? await connectPostgres(url, console) : await openEmbedded(join(home, 'database'));
  for (const { proposalId, length } of queues) {
    await database.query(
      `insert into bridle.review_items (id, tenant, session_id, kind, status, tool, item)
       select id || '_' || n, tenant, session_id, kind, status, tool, jsonb_set(item::jsonb, '{id}', to_jsonb(id || '_' || n))::json
       from bridle.review_items, generate_series(2, $2::integer) n where id = $1`,
      [proposalId, length],
    );
  }
  // Either database does this by itself within a minute.
  await database.script('analyze');
  await database.close();
}
