// Keeps an embedding model or an AWM server up to date with the memories, which are committed first.

import type { TenantScope } from '../store/database.ts';
import type { Memory } from './engine.ts';
import type { Outbound } from './outlet.ts';
import { CONTENT } from './rows.ts';
import { searchTextOf } from './terms.ts';

export interface Pending {
  id: string;
  scope: string;
  /** Absent if it is retracted or erased. */
  memory?: Memory;
  engram: string | null;
}

export interface Mirror {
  /** Changing the name makes every memory pending again. */
  name: string;
  batchSize: number;
  /** Gives the vector or the engram id to store for each memory. */
  send(tenant: string, batch: Pending[]): Promise<{ vector?: Int8Array; engram?: string }[]>;
}

export const outboundOf = (memory: Memory): Outbound => ({ text: searchTextOf(memory), private: memory.private });

const PAGE = 256;

/** Sends these memories, or else all, if they are pending. Yields how many each batch had. */
export async function* sendPending(store: TenantScope, mirror: Mirror, ids?: string[]): AsyncGenerator<number> {
  for (let after = ''; ; ) {
    const rows = await store.query<Pending & { status: string; content: string; revision: string }>(
      `select id, scope, status, engram, content, changed::text as revision from (
         select * from bridle.memory_index
         where tenant = $1 and id > $2 and synced_with <> $3 and ($4::text[] is null or id = any($4))
         order by id limit ${PAGE}
       ) indexed left join ${CONTENT} order by id`,
      [after, mirror.name, ids],
    );
    for (let start = 0; start < rows.length; start += mirror.batchSize) {
      const batch = rows.slice(start, start + mirror.batchSize);
      const answers = await mirror.send(
        store.tenant,
        batch.map((row) => ({ ...row, memory: row.status === 'active' ? JSON.parse(row.content) : undefined })),
      );
      const results = batch.map(({ id, revision }, index) => {
        const { vector, engram } = answers[index] ?? {};
        return { id, revision, engram, vector: vector && Buffer.from(vector).toString('base64') };
      });
      // A memory that has changed meanwhile stays pending. Its engram is kept, as that must be withdrawn in turn.
      await store.query(
        `update bridle.memory_index indexed set engram = given.engram, changed = pg_current_xact_id(),
           synced_with = case when changed::text = revision then $3 else synced_with end,
           vector = case when changed::text = revision then decode(given.vector, 'base64') else indexed.vector end
         from json_to_recordset($2::text::json) as given (id text, revision text, engram text, vector text)
         where tenant = $1 and indexed.id = any($4::text[]) and indexed.id = given.id`,
        [JSON.stringify(results), mirror.name, batch.map(({ id }) => id)],
      );
      yield batch.length;
    }
    const last = rows[PAGE - 1];
    if (!last) return;
    after = last.id;
  }
}
