import { type EmbeddedDatabase, openEmbeddedDatabase } from '../../index.ts';
import { HISTORY } from './history.ts';
import { SCHEMA } from './schema.ts';

/** The distributor's own database, filled the first time it is opened. It shares nothing with the harness's. */
export async function openProduceDatabase(folder: string): Promise<EmbeddedDatabase> {
  const database = await openEmbeddedDatabase(folder);
  const seeded = await database.query("select 1 from pg_tables where tablename = 'customers'");
  if (seeded.length === 0) await database.script(SCHEMA + HISTORY);
  return database;
}
