import { afterAll } from 'vitest';
import type { MemoryEngine, MemoryItem, RecallRequest } from '../../memory/engine.ts';
import { openMemory } from '../../memory/index.ts';
import { memoryOptions } from '../../memory/options.ts';
import { migrate } from '../../store/migrations/index.ts';
import { newInstallation, openDatabase } from '../support/installation.ts';

export const SHARED = { key: 'shared' };
export const PERSON = { source: { type: 'api', name: 'ana' } } as const;

export function item(text: string, rest: Partial<MemoryItem> = {}): MemoryItem {
  return { scope: SHARED, class: 'working', kind: 'fact', text, source: { type: 'harness' }, ...rest };
}

/** A database for the whole file. Each engine on it has caches of its own, as another process would. */
export async function useDatabase() {
  const installation = await newInstallation();
  const database = await openDatabase(installation);
  await migrate(database);
  afterAll(() => database.close().then(installation.remove));
  let tenants = 0;

  /** An engine that is bound to a tenant, by default a new one. */
  async function open(options = {}, tenant = `tenant${++tenants}`) {
    const seen = { queries: 0, warnings: [] as string[] };
    const query = (sql: string, params?: unknown[]) => {
      seen.queries += 1;
      return database.query<never>(sql, params);
    };
    const logger = { warn: (_: object, message: string) => seen.warnings.push(message), error: console.error };
    const engine: MemoryEngine = await openMemory({ ...database, query }, 'test', memoryOptions.parse(options), logger);
    const recall = (text: string, rest: Partial<RecallRequest> = {}) =>
      engine.recall(tenant, { query: text, scopes: [SHARED], planes: [], limit: 10, ...rest });
    return {
      engine,
      tenant,
      seen,
      recall,
      texts: async (text: string, rest?: Partial<RecallRequest>) =>
        (await recall(text, rest)).map((found) => found.text),
      ids: async (...items: MemoryItem[]) => (await engine.write(tenant, items)).map(({ id }) => id),
      outcomes: async (...items: MemoryItem[]) => (await engine.write(tenant, items)).map(({ outcome }) => outcome),
      get: (id: string) => engine.get(tenant, id),
      another: () => open(options, tenant),
    };
  }
  return { database, installation, open };
}
