import { InsufficientScopeError, UnsupportedProtocolVersionError } from '@modelcontextprotocol/client';
import { CredentialRejected, ToolRefusal, TransportError } from '../../core/types/tool.ts';
import { sha256 } from '../../values/digest.ts';
import type { Bearer } from '../bearer.ts';
import { hider } from '../secrets.ts';
import { abortable } from './abortable.ts';
import { type Call, Connection } from './connection.ts';
import { callFailure, explain, hasStatus, refusesSession } from './failures.ts';
import type { Server } from './options.ts';
import { unwrapResult } from './result.ts';

const BOUNDS = { max: 100, idleMs: 5 * 60_000 };

interface Kept {
  /** The hash of the token. */
  key: string;
  connection: Connection;
  opened: Promise<void>;
  idle: NodeJS.Timeout;
}

/** A connection for each token in recent use. None is shared, as a server may bind a session to its first caller. */
export class UserConnections {
  readonly #server: Server;
  readonly #bounds: typeof BOUNDS;
  /** The least recently used comes first. */
  readonly #kept = new Map<string, Kept>();
  /** Those that are kept, and dropped ones that are finishing their calls. */
  readonly #connections = new Set<Connection>();
  #closed = false;

  constructor(server: Server, bounds = BOUNDS) {
    this.#server = server;
    this.#bounds = bounds;
  }

  async call(call: Call, bearer: Bearer, mayResend = true): Promise<unknown> {
    const server = asUser(this.#server, bearer);
    if (this.#closed)
      throw new TransportError(`${server.label} was not called: its connection is closed`, { sent: false });
    const kept = this.#take(server, sha256(bearer.token));
    const { connection, opened, idle } = kept;
    return connection.keepingOpen(async () => {
      await abortable(opened, call.signal).catch((error: unknown) => {
        throw refusalOf(server, bearer, error) ?? new TransportError(explain(server, error), { sent: false });
      });
      const { hasSession } = connection;
      return connection
        .call(call)
        .finally(() => idle.refresh())
        .then(
          (result) => unwrapResult(result, server.redact),
          (error: unknown) => {
            if (hasStatus(error, 400, 401, 404) || error instanceof UnsupportedProtocolVersionError) this.#drop(kept);
            if (mayResend && hasSession && refusesSession(error)) return this.call(call, bearer, false);
            throw refusalOf(server, bearer, error) ?? callFailure(server, error);
          },
        );
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const kept of this.#kept.values()) this.#drop(kept);
    await Promise.all([...this.#connections].map((connection) => connection.close()));
  }

  #take(server: Server, key: string): Kept {
    const kept = this.#kept.get(key) ?? this.#open(server, key);
    this.#kept.delete(key);
    this.#kept.set(key, kept);
    kept.idle.refresh();
    const [oldest] = this.#kept.values();
    if (oldest && this.#kept.size > this.#bounds.max) this.#drop(oldest);
    return kept;
  }

  #open(server: Server, key: string): Kept {
    const connection = new Connection(server, undefined, {
      onStale() {},
      onClosed: () => this.#connections.delete(connection),
    });
    this.#connections.add(connection);
    const drop = () => this.#drop(kept);
    const kept = { key, connection, opened: connection.connect(), idle: setTimeout(drop, this.#bounds.idleMs).unref() };
    kept.opened.catch(drop);
    return kept;
  }

  #drop(kept: Kept): void {
    clearTimeout(kept.idle);
    if (this.#kept.get(kept.key) === kept) this.#kept.delete(kept.key);
    kept.connection.retire();
  }
}

/** The user's token takes the place of the server's own authorization. Its other headers stay. */
function asUser(server: Server, { token }: Bearer): Server {
  const { endpoint, redact } = server;
  if (!('url' in endpoint)) throw new Error(`${server.label} cannot take a credential`);
  const headers = { ...endpoint.headers, authorization: `Bearer ${token}` };
  const hide = hider([token]);
  return { ...server, endpoint: { ...endpoint, headers, oauth: undefined }, redact: (text) => redact(hide(text)) };
}

/**
 * The SDK fails a request with a status only if that answers the handshake or the request's own POST, so the call has
 * not run. A 401 while it resumes a broken stream comes as a lost answer instead.
 */
function refusalOf({ label, redact }: Server, { name }: Bearer, error: unknown): Error | undefined {
  if (hasStatus(error, 401)) return new CredentialRejected(name);
  if (hasStatus(error, 403)) return new ToolRefusal(`${label} answered HTTP 403`);
  if (!(error instanceof InsufficientScopeError)) return undefined;
  const scope = redact(error.requiredScope ?? 'it does not say which');
  return new ToolRefusal(`${label} needs a wider scope in the credential "${name}": ${scope}`);
}
