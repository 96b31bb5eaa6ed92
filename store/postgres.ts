import { once } from 'node:events';
import { setImmediate as afterReads, setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { errorFields, type Logger } from '../core/logger.ts';
import { BridleError, UnreachableError } from '../values/errors.ts';
import { tlsMend } from '../values/postgres-tls.ts';
import { messageOf } from '../values/text.ts';
import { type Database, DatabaseConnectionError, DISK_FULL } from './database.ts';

const RELISTEN_DELAY_MS = 1000;
/** A new connection costs a process on the server, and plans every statement of a commit again. */
const IDLE_MS = 300_000;
const PING_MS = 2000;
/** A server that takes longer than this to answer a ping is taken for lost. */
const SILENCE_MS = 5000;
const ECHO_MS = 10_000;

/** A connection exception, a full disk, too many connections, or a server that is shutting down or starting. */
const UNAVAILABLE = /^(08...|53[13]00|57P0[123])$/;
const NO_ROUTE = /^E(CONN\w+|(HOST|NET)(UNREACH|DOWN)|ADDRNOTAVAIL|NOTFOUND|AI_AGAIN|TIMEDOUT|PIPE|NOENT)$/;
/** SQL cannot ask for free space, and a small write may still fit. So a failed one counts for this long. */
const DISK_FULL_MS = 30_000;

/** The driver reports a lost connection and its own timeouts as plain errors, with no code. */
function classified(error: unknown): unknown {
  const isLost = error instanceof pg.DatabaseError ? UNAVAILABLE.test(error.code ?? '') : !(error instanceof TypeError);
  return isLost ? new DatabaseConnectionError(error) : error;
}

const causeOf = (error: unknown) => messageOf(error instanceof AggregateError ? error.errors[0] : error);

function connectFailure(error: unknown, variable: string): BridleError {
  const mend = tlsMend(error);
  const message = `Cannot use the PostgreSQL server in ${variable}: ${causeOf(error)}${mend ? `. ${mend}` : ''}`;
  const { code = '' } = error as { code?: string };
  const isDown =
    UNAVAILABLE.test(code) || NO_ROUTE.test(code) || /^Connection terminated|^timeout/.test(causeOf(error));
  return isDown && !mend ? new UnreachableError(message) : new BridleError('setup_failed', message);
}

interface Options {
  /** The name that errors give the URL. */
  variable?: string;
  poolSize?: number;
  /** For notifications, where `url` leads through a pooler that does not pass them. */
  listenUrl?: string;
}

export async function connectPostgres(
  url: string,
  logger: Logger,
  { variable = 'BRIDLE_DATABASE_URL', poolSize = 10, listenUrl = url }: Options = {},
): Promise<Database> {
  const settings = {
    connectionString: url,
    application_name: 'bridle',
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
  const pool = new pg.Pool({ ...settings, max: poolSize, idleTimeoutMillis: IDLE_MS });
  const lost = (error: unknown) => logger.warn(errorFields(error), 'Lost a PostgreSQL connection');
  pool.on('error', lost);
  const pooled = new Set<pg.PoolClient>();
  pool.on('connect', (client) => pooled.add(client)).on('remove', (client) => pooled.delete(client));
  try {
    await pool.query('select 1');
  } catch (error) {
    await pool.end();
    throw connectFailure(error, variable);
  }
  let closed = false;
  let fullUntil = 0;
  const query = (sql: string, params?: unknown[]) =>
    pool.query(sql, params).catch((error) => {
      if (error.code === DISK_FULL) fullUntil = Date.now() + DISK_FULL_MS;
      throw closed ? error : classified(error);
    });

  const listeners = new Set<pg.Client>();
  const cut = (client: pg.Client) => client.connection.stream.destroy();

  /**
   * Pings the server on the listening connection, and drops all connections if it is silent. A server that hangs or
   * fails over closes none itself, and a timeout on every query would also end those that are merely slow.
   */
  async function watch(client: pg.Client, command: string): Promise<void> {
    if (!(await answers(client, command))) {
      logger.warn({ silentMs: SILENCE_MS }, 'PostgreSQL does not answer, so its connections are dropped');
      for (const each of [client, ...pooled]) cut(each);
      throw new DatabaseConnectionError(new Error('The server does not answer'));
    }
    // The ping is another LISTEN, because `bridle db rebuild` recognises a running process by that statement.
    setTimeout(() => watch(client, command).catch(() => cut(client)), PING_MS).unref();
  }

  const listen = async (...[channel, onMessage, onGap]: Parameters<Database['listen']>): Promise<pg.Client> => {
    const client = new pg.Client({ ...settings, connectionString: listenUrl });
    listeners.add(client);
    client.on('error', lost);
    client.on('notification', ({ payload }) => payload && onMessage(payload));
    client.once('end', () => {
      listeners.delete(client);
      const again = () => closed || listen(channel, onMessage, onGap).then(onGap, () => {});
      setTimeout(again, RELISTEN_DELAY_MS).unref();
    });
    try {
      await client.connect();
      await watch(client, `listen ${client.escapeIdentifier(channel)}`);
      return client;
    } catch (error) {
      // A standby accepts the connection and refuses LISTEN. Ending the connection triggers the next try.
      cut(client);
      throw error;
    }
  };

  return {
    query: async <Row>(sql: string, params?: unknown[]) => (await query(sql, params)).rows as Row[],
    async script(sql) {
      await query(sql);
    },
    async listen(channel, onMessage, onGap) {
      // A transaction pooler accepts LISTEN and then passes nothing on, so an empty notification must come back.
      try {
        const client = await listen(channel, onMessage, onGap);
        const echo = once(client, 'notification', { signal: AbortSignal.timeout(ECHO_MS) });
        await Promise.all([echo, pool.query("select pg_notify($1, '')", [channel])]);
      } catch (error) {
        const cause = error instanceof Error && error.name === 'AbortError' ? 'none arrived' : causeOf(error);
        throw new BridleError(
          'setup_failed',
          `Cannot hear PostgreSQL's notifications: ${cause}. If ${variable} leads through a transaction pooler, ` +
            'BRIDLE_DATABASE_LISTEN_URL must lead straight to the same database.',
        );
      }
    },
    async exclusively(name, work) {
      const client = new pg.Client(settings).on('error', lost);
      await client.connect();
      try {
        // A transaction-level lock works through a pooler, and a session-level lock would not.
        await client.query(`begin; select pg_advisory_xact_lock(hashtext(${client.escapeLiteral(name)}))`);
        return await work();
      } finally {
        await client.end();
      }
    },
    async writeProblem() {
      if (Date.now() < fullUntil) return "PostgreSQL's disk is full";
      const [{ transaction_read_only: readOnly }] = (await query('show transaction_read_only')).rows;
      return readOnly === 'on'
        ? 'PostgreSQL is read-only, as a standby or a hosted server with a full disk is'
        : undefined;
    },
    connections: () => ({
      busy: pool.totalCount - pool.idleCount,
      idle: pool.idleCount,
      waiting: pool.waitingCount,
      max: pool.options.max,
    }),
    async close() {
      closed = true;
      await Promise.all([pool.end(), ...[...listeners].map((client) => client.end())]);
    },
  };
}

/** Whether the server answers in time. Pending reads go first, in case it was this process that stalled. */
function answers(client: pg.Client, command: string): Promise<boolean> {
  const silence = sleep(SILENCE_MS, undefined, { ref: false }).then(() => afterReads(false));
  return Promise.race([client.query(command).then(() => true), silence]);
}
