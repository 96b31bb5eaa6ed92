import type { Duplex } from 'node:stream';
import pg from 'pg';
import { DEFAULT_TENANT } from '../../core/types/identity.ts';
import { type ToolContext, TransportError } from '../../core/types/tool.ts';
import { tlsMend } from '../../values/postgres-tls.ts';
import { messageOf } from '../../values/text.ts';
import { kindOfError } from '../errors.ts';
import { redactor } from '../secrets.ts';
import { refuse, StatementError } from './errors.ts';
import { isPostgresUrl, type SqlSettings } from './options.ts';

const CONNECT_TIMEOUT_MS = 10_000;
/** A change that waits for a lock makes every later statement on that table wait behind it. */
const CHANGE_LOCK_TIMEOUT_MS = 2000;

export type Cell = string | null;

export interface Printed {
  fields: pg.FieldDef[];
  rows: Cell[][];
  /** Of the rows that the statement changed or returned. */
  count: number;
  /** The answer outgrew its budget, so the connection was cut and the transaction is lost. */
  cut: boolean;
}

type Caller = Pick<ToolContext, 'tenant' | 'audience' | 'subject' | 'signal'>;

export interface Transaction {
  readonly settings: SqlSettings;
  readonly context: Caller;
  readonly role: string | undefined;
  /** For the toolkit's own SQL. */
  ask<Row>(sql: string, values?: unknown[]): Promise<Row[]>;
  /** Runs one statement, and gives values as PostgreSQL prints them. Little more than `byteBudget` is ever received. */
  run(sql: string, byteBudget: number, values?: unknown[]): Promise<Printed>;
}

export type Ending = 'read' | 'rollback' | 'commit';

/** The connections of one `sqlTools`. */
export class Connections {
  readonly #settings: SqlSettings;
  readonly #pools = new Map<string, pg.Pool>();

  constructor(settings: SqlSettings) {
    this.#settings = settings;
  }

  /** Runs `work` as the session's role, subject and tenant, all of which end with the transaction. */
  async transact<T>(context: Caller, ending: Ending, work: (transaction: Transaction) => Promise<T>): Promise<T> {
    const settings = this.#settings;
    const { tenant, audience, signal } = context;
    const url = await urlFor(settings, tenant);
    const role = typeof settings.role === 'function' ? await settings.role({ tenant, audience }) : settings.role;
    const client = await this.#connect(url);
    const socket: Duplex = client.connection.stream;
    const cut = () => socket.destroy();
    signal.addEventListener('abort', cut);
    let committing = false;

    const guarded = async <Result>(pending: Promise<Result>): Promise<Result> => {
      try {
        return await pending;
      } catch (error) {
        const isAnswer =
          error instanceof pg.DatabaseError && error.severity !== 'FATAL' && kindOfError(error) !== 'transport';
        if (isAnswer) throw error;
        cut();
        // Until COMMIT is sent, losing the connection undoes everything.
        throw new TransportError(`Lost the database connection: ${causeOf(error, url)}`, { sent: committing });
      }
    };
    const transaction: Transaction = {
      settings,
      context,
      role,
      ask: async (sql, values) => (await guarded(client.query(sql, values))).rows,
      run: (sql, byteBudget, values) => guarded(runWithin(client, sql, byteBudget, values)),
    };

    let committed = false;
    try {
      signal.throwIfAborted();
      await transaction.ask(ending === 'read' ? 'begin read only' : 'begin');
      await assume(transaction, ending);
      const result = await work(transaction);
      if (ending === 'commit') {
        committing = true;
        await transaction.ask('commit');
        committed = true;
      }
      return result;
    } catch (error) {
      throw error instanceof pg.DatabaseError ? new StatementError(`The database says: ${error.message}`) : error;
    } finally {
      if (!committed && !socket.destroyed) await client.query('rollback').catch(cut);
      signal.removeEventListener('abort', cut);
      client.release(socket.destroyed);
    }
  }

  async close(): Promise<void> {
    const pools = [...this.#pools.values()];
    this.#pools.clear();
    await Promise.all(pools.map((pool) => pool.end()));
  }

  async #connect(url: string): Promise<pg.PoolClient & pg.Client> {
    try {
      return (await (this.#pools.get(url) ?? this.#openPool(url)).connect()) as pg.PoolClient & pg.Client;
    } catch (error) {
      throw new TransportError(`Cannot connect to the database: ${causeOf(error, url)}`, { sent: false });
    }
  }

  #openPool(url: string): pg.Pool {
    const pool = new pg.Pool({
      connectionString: url,
      application_name: 'bridle-sql',
      max: this.#settings.maxConnections,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      allowExitOnIdle: true,
    });
    // A lost connection fails its query, and the pool drops it. Without a listener, the event would end the process.
    pool.on('error', () => {});
    pool.on('connect', (client) => client.on('error', () => {}));
    pool.on('remove', () => {
      if (pool.totalCount + pool.waitingCount === 0 && this.#pools.get(url) === pool) this.#pools.delete(url);
    });
    this.#pools.set(url, pool);
    return pool;
  }
}

async function urlFor({ url, tenants }: SqlSettings, tenant: string): Promise<string> {
  const served = tenants ?? (typeof url === 'string' ? [DEFAULT_TENANT] : undefined);
  if (Array.isArray(served) && !served.includes(tenant)) {
    refuse(`this database is not for the tenant "${tenant}". Its owner can change that with the option "tenants".`);
  }
  let found: unknown;
  try {
    found = typeof url === 'string' ? url : await url(tenant);
  } catch {
    // The error's message is dropped, as it may quote a secret that is not known here.
    throw new TransportError('The function given as "url" threw an error', { sent: false });
  }
  return isPostgresUrl(found) ? found : refuse(`the tenant "${tenant}" has no PostgreSQL URL.`);
}

async function assume({ ask, settings, context, role }: Transaction, ending: Ending): Promise<void> {
  const local = {
    'bridle.tenant': context.tenant,
    'bridle.subject': context.subject?.id ?? '',
    statement_timeout: settings.timeout,
    idle_in_transaction_session_timeout: settings.timeout + CONNECT_TIMEOUT_MS,
    // The server must split the text into tokens as the parser did.
    standard_conforming_strings: 'on',
    client_encoding: 'UTF8',
    ...(ending !== 'read' && { lock_timeout: CHANGE_LOCK_TIMEOUT_MS }),
    ...(role !== undefined && { role }),
  };
  await ask('select pg_catalog.set_config(key, value, true) from pg_catalog.json_each_text($1)', [local]);
}

const AS_PRINTED = { getTypeParser: () => (text: string) => text };

/** Counts at the socket, because one value or one error message can be larger than a JavaScript string. */
function runWithin(client: pg.Client, text: string, byteBudget: number, values: unknown[] = []): Promise<Printed> {
  const socket: Duplex = client.connection.stream;
  const printed: Printed = { fields: [], rows: [], count: 0, cut: false };
  let received = 0;
  const meter = (chunk: Buffer) => {
    received += chunk.length;
    if (received <= byteBudget) return;
    printed.cut = true;
    socket.destroy();
  };
  socket.on('data', meter);
  // The extended protocol takes one statement, whatever the text holds.
  const config = { text, values, rowMode: 'array', queryMode: 'extended', types: AS_PRINTED };
  return new Promise<Printed>((resolve, reject) => {
    const query = new pg.Query(config);
    query.on('row', (row, result) => {
      printed.fields = result?.fields ?? [];
      printed.rows.push(row);
    });
    query.on('end', ({ rowCount }) => resolve({ ...printed, count: rowCount ?? 0 }));
    query.on('error', (error) => (printed.cut ? resolve(printed) : reject(error)));
    client.query(query);
  }).finally(() => socket.off('data', meter));
}

/** A system error gives only its code: with a badly escaped URL, the host in its message is part of the password. */
function causeOf(error: unknown, url: string): string {
  const { code } = error as { code?: string };
  const cause = code && !(error instanceof pg.DatabaseError) ? code : redactor([url])(messageOf(error));
  return [cause, tlsMend(error)].filter(Boolean).join('. ');
}
