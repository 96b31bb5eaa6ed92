import type { LedgerEntry } from '../core/session/ledger.ts';
import { type Database, scopeTo, type TenantScope } from './database.ts';

/** Oldest first. */
async function readLedger(scope: TenantScope, key: string, since: string): Promise<Omit<LedgerEntry, 'key' | 'at'>[]> {
  return scope.query(
    'select id, amounts from bridle.ledger where tenant = $1 and key = $2 and at > $3::text::timestamptz order by at',
    [key, since],
  );
}

export async function countLedger(scope: TenantScope, key: string, since: string): Promise<number> {
  const [row] = await scope.query<{ count: number }>(
    'select count(*)::integer from bridle.ledger where tenant = $1 and key = $2 and at > $3::text::timestamptz',
    [key, since],
  );
  return row?.count ?? 0;
}

export function ledgerIn(database: Database) {
  return {
    read: (tenant: string, key: string, since: string) => readLedger(scopeTo(database, tenant), key, since),
    count: (tenant: string, key: string, since: string) => countLedger(scopeTo(database, tenant), key, since),
  };
}
