import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { PGlite } from '@electric-sql/pglite';
import type { Database } from './database.ts';

/** PGlite's own parameters include `-F`, which turns syncing to disk off. */
const startParams = PGlite.defaultStartParams.filter((param) => param !== '-F');

/** Opens, or creates, a PGlite database in `folder`. The caller makes sure that no other process has it open. */
export async function openPglite(folder: string): Promise<PGlite> {
  if (!existsSync(folder)) {
    // Built aside, so that a process killed during the first start leaves no half-made database behind.
    const draft = `${folder}.new`;
    await rm(draft, { recursive: true, force: true });
    await (await PGlite.create(draft)).close();
    await rename(draft, folder);
  }
  return PGlite.create(folder, { startParams });
}

export async function openEmbedded(folder: string): Promise<Database> {
  const pglite = await openPglite(folder);
  return {
    query: async <Row>(sql: string, params?: unknown[]) => (await pglite.query<Row>(sql, params)).rows,
    async script(sql) {
      await pglite.exec(sql);
    },
    // This process is the only writer, and it tells its own watchers.
    async listen() {},
    close: () => pglite.close(),
  };
}
