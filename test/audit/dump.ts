// A database as JSON: its schema's version, and the rows of each table.
import type { Database } from '../../store/database.ts';
import { migrate } from '../../store/migrations/index.ts';

export interface Dump {
  version: number;
  tables: Record<string, object[]>;
}

/** Identity columns are left out, and their order is kept. */
export async function dump(database: Database): Promise<Dump> {
  const [{ version }] = await database.query('select max(version) as version from bridle.migrations');
  const found = await database.query(
    `select table_name as name, max(column_name) filter (where is_identity = 'YES') as identity
     from information_schema.columns where table_schema = 'bridle' and table_name <> 'migrations' group by 1 order by 1`,
  );
  const tables = {};
  for (const { name, identity } of found) {
    const rows = await database.query(
      `select to_json(t) as row from bridle.${name} t order by ${identity ?? 't::text'}`,
    );
    if (rows.length > 0) tables[name] = rows.map(({ row }) => ({ ...row, ...(identity && { [identity]: undefined }) }));
  }
  return { version, tables };
}

/** Leaves the schema at the dump's version, so that opening it runs the later migrations. */
export async function restore(database: Database, { version, tables }: Dump): Promise<void> {
  await migrate(database, version);
  await database.script('delete from bridle.knowledge');
  // An index of documents refers to it.
  for (const name of new Set(['knowledge', ...Object.keys(tables)])) {
    const columns = Object.keys(tables[name][0]).join();
    await database.query(
      `insert into bridle.${name} (${columns})
       select ${columns} from json_populate_recordset(null::bridle.${name}, $1::text::json) on conflict do nothing`,
      [JSON.stringify(tables[name])],
    );
  }
}
