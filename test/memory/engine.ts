import { afterAll } from 'vitest';
import { createOutlet } from '../../activities/memory-outlet.ts';
import { budgetPolicyOf } from '../../config/model-options.ts';
import type { MemoryEngine, MemoryItem, RecallRequest } from '../../memory/engine.ts';
import { openMemory } from '../../memory/index.ts';
import { memoryOptions } from '../../memory/options.ts';
import { createDetectors } from '../../models/detectors/detectors.ts';
import { createTerms } from '../../privacy/terms.ts';
import { scopeTo } from '../../store/database.ts';
import { migrate } from '../../store/migrations/index.ts';
import { newInstallation, openDatabase } from '../support/installation.ts';

export const SHARED = { key: 'shared' };
export const PERSON = { source: { type: 'api', name: 'ana' } } as const;

export function item(text: string, rest: Partial<MemoryItem> = {}): MemoryItem {
  return { scope: SHARED, class: 'working', kind: 'fact', text, source: { type: 'harness' }, ...rest };
}

function policyOf(tenant, { federal = false, sovereign = false, privacy = {}, budgets = {} }) {
  return {
    routing: { federal, sovereign, privacyMode: privacy.mode ?? 'auto' },
    detectors: createDetectors(tenant, 'light', [createTerms(privacy.terms ?? {}, 1000)]),
    spend: budgetPolicyOf(budgets),
  };
}

/** A database for the whole file. Each engine on it has caches of its own, as another process would. */
export async function useDatabase() {
  const installation = await newInstallation();
  const database = await openDatabase(installation);
  await migrate(database);
  afterAll(() => database.close().then(installation.remove));
  let tenants = 0;

  /** An engine that is bound to a tenant, by default a new one. */
  async function open(options = {}, tenant = `tenant${++tenants}`, config = {}) {
    const seen = { queries: 0, warnings: [] as string[], logged: [] };
    const query = (sql: string, params?: unknown[]) => {
      seen.queries += 1;
      return database.query<never>(sql, params);
    };
    const warn = (fields: object, message: string) => seen.warnings.push(message) && seen.logged.push(fields);
    const logger = { warn, error: console.error };
    const outlet = createOutlet({ scope: (name) => scopeTo(database, name) }, (name) => policyOf(name, config), logger);
    const engine: MemoryEngine = await openMemory(
      { ...database, query },
      'test',
      memoryOptions.parse(options),
      logger,
      outlet,
    );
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
      another: () => open(options, tenant, config),
    };
  }
  return { database, installation, open };
}
