import type { Consolidation } from '../resources/memory.ts';
import type { TenantScope } from '../store/database.ts';
import type { createChanger } from './change.ts';
import { eraseWhere } from './rows.ts';
import { upkeepOf } from './upkeep.ts';

const BATCH = 500;

/** Does what is due in one tenant, a batch at a time, and yields the action taken on each memory. */
export async function* keepUp(
  store: TenantScope,
  change: ReturnType<typeof createChanger>,
  now: Date,
): AsyncGenerator<(keyof Consolidation)[]> {
  for (;;) {
    const due = await store.query<{ id: string; revision: string }>(
      `select id, changed::text as revision from bridle.memory_index
       where tenant = $1 and due_at <= $2 and status <> 'erased' order by due_at limit ${BATCH}`,
      [now],
    );
    if (due.length === 0) return;
    const upkeep = await change(store, async (draft) => {
      await draft.read(due.map(({ id }) => id));
      return due.flatMap((row) => {
        const memory = draft.get(row.id);
        const step = memory && upkeepOf(memory, now);
        if (step && step.action !== 'expired') draft.put(step.memory);
        return step ? { ...row, action: step.action } : [];
      });
    });
    const expiring = upkeep.filter(({ action }) => action === 'expired');
    // A memory that has been rewritten, or has helped, since it was read is left for the next round.
    const expired = await eraseWhere(store, 'id = any($2::text[]) and changed::text = any($3::text[])', [
      expiring.map(({ id }) => id),
      expiring.map(({ revision }) => revision),
    ]);
    yield upkeep.filter(({ id, action }) => action !== 'expired' || expired.includes(id)).map(({ action }) => action);
    if (due.length < BATCH) return;
  }
}

/** Drops the erasure marks that are older than any cached index. A mark stays until an AWM server has been told. */
export async function dropErasureMarks(store: TenantScope, now: Date): Promise<void> {
  await store.query(
    "delete from bridle.memory_index where tenant = $1 and due_at <= $2 and status = 'erased' and engram is null",
    [now],
  );
}
