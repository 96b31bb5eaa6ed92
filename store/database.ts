import { messageOf } from '../values/text.ts';

export const DISK_FULL = '53100';

/** The server cannot be reached, or has no room. A statement that was already sent may have been committed all the same. */
export class DatabaseConnectionError extends Error {
  override readonly name = 'DatabaseConnectionError';
  readonly code: unknown;

  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
    this.code = (cause as { code?: unknown }).code ?? 'connection_lost';
  }
}

/** One SQL dialect over a PostgreSQL server or the embedded one. */
export interface Database {
  query<Row>(sql: string, params?: unknown[]): Promise<Row[]>;
  /** Runs several statements as one transaction. */
  script(sql: string): Promise<void>;
  /** `onGap` is called after any period in which notifications may have been missed. */
  listen(channel: string, onMessage: (payload: string) => void, onGap: () => void): Promise<void>;
  /** Why it cannot be relied on to take writes, though it may answer reads. */
  writeProblem(): Promise<string | undefined>;
  /** Of a server's pool. `waiting` counts queries that have no connection yet. */
  connections?(): Record<'busy' | 'idle' | 'waiting' | 'max', number>;
  /** Runs `work` while no other process runs work of the same name. It holds a connection meanwhile. */
  exclusively<Result>(name: string, work: () => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** Queries within one tenant. `$1` is always the tenant, and PostgreSQL refuses a statement that ignores it. */
export interface TenantScope {
  readonly tenant: string;
  query<Row>(sql: string, params?: unknown[]): Promise<Row[]>;
}

export function scopeTo(database: Database, tenant: string): TenantScope {
  return { tenant, query: (sql, params = []) => database.query(sql, [tenant, ...params]) };
}

/** Turns a query for one row more than `limit` into a page. */
export function toPage<Row, Item>(
  rows: Row[],
  limit: number,
  cursorOf: (row: Row) => string,
  itemOf: (row: Row) => Item,
) {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(itemOf), next: last ? cursorOf(last) : null };
}
