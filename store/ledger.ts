import type { LedgerEntry } from '../core/ledger.ts';
import type { TenantScope } from './database.ts';

/** Oldest first. */
export async function readLedger(
  scope: TenantScope,
  key: string,
  since: string,
): Promise<Omit<LedgerEntry, 'key' | 'at'>[]> {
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
