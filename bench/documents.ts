// Times reads over 100,000 documents whose words follow Zipf's law, as those of prose do.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DocumentFilter } from '../features/documents/port.ts';
import { tenantVersions } from '../features/documents/store/versions.ts';
import type { Database } from '../store/database.ts';
import { scopeTo } from '../store/database.ts';
import { openEmbedded } from '../store/embedded.ts';
import { migrate } from '../store/migrations/index.ts';
import { connectPostgres } from '../store/postgres.ts';
import { chooseDatabase } from './database.ts';
import { median, progress, type Row } from './report.ts';

const DOCUMENTS = 100_000;
const BATCH = 1000;
const TENANT = 'bench-documents';

const READS: Record<string, Omit<DocumentFilter, 'limit'>> = {
  'search, a word in nearly all': { query: 'w1' },
  'search, a word in 5%': { query: 'w100' },
  'search, a rare word': { query: 'w30000' },
  'search, three words, seldom together': { query: 'w2 w300 w9000' },
  'search, six common words and an absent one': { query: 'w1 w2 w3 w4 w5 w6 absent' },
  'latest changes': {},
};

export async function documents(options: { embedded?: boolean }): Promise<Row[]> {
  const { url, description, stop } = await chooseDatabase(options);
  const folder = await mkdtemp(join(tmpdir(), 'bridle-bench-'));
  const database = url ? await connectPostgres(url, console) : await openEmbedded(join(folder, 'database'));
  const scope = scopeTo(database, TENANT);
  try {
    await migrate(database);
    progress(`Writing ${DOCUMENTS} documents to ${description}`);
    await fill(database);
    // Either database does this by itself within a minute.
    await database.script('analyze bridle.document_index');
    const { find } = tenantVersions(scope, ['public', 'customer', 'tenant']);
    const rows: Row[] = [];
    for (const [name, filter] of Object.entries(READS)) {
      const times: number[] = [];
      while (times.length < 9) {
        const start = performance.now();
        await find({ ...filter, limit: 10 });
        times.push(performance.now() - start);
      }
      rows.push({ name, value: median(times), unit: 'ms' });
    }
    await scope.query('delete from bridle.knowledge where tenant = $1');
    return rows;
  } finally {
    await database.close();
    await stop?.();
    await rm(folder, { recursive: true, force: true });
  }
}

async function fill(database: Database): Promise<void> {
  const words = (count: number) =>
    `(select string_agg('w' || floor(50000 ^ random()), ' ') from generate_series(n, n + ${count - 1}))`;
  for (let first = 0; first < DOCUMENTS; first += BATCH) {
    await scopeTo(database, TENANT).query(
      `insert into bridle.knowledge (tenant, domain, key, content)
       select $1, 'document', 'd' || n, json_build_object(
         'kind', 'document', 'plane', 'tenant', 'title', ${words(4)},
         'claims', json_build_array(json_build_object('text', ${words(60)}, 'sources', '[]'::json))
       ) from generate_series($2::integer, $3) n`,
      [first, first + BATCH - 1],
    );
  }
}
