import { backoffMs } from '../../core/types/retry.ts';
import { CredentialRejected, type ToolListing, TransportError } from '../../core/types/tool.ts';
import type { Bearer } from '../bearer.ts';
import { abortable } from './abortable.ts';
import { type Authorizer, authorizerFor } from './authorizer.ts';
import { catalogOf, type Send } from './catalog.ts';
import { type Call, Connection } from './connection.ts';
import { callFailure, isTimeout, listingProblem, refusesSession } from './failures.ts';
import type { Server } from './options.ts';
import type { ServerList } from './pages.ts';
import { unwrapResult } from './result.ts';
import type { Account } from './stored-login.ts';
import { UserConnections } from './user-connections.ts';

const REFRESH_BACKOFF = { attempts: Number.POSITIVE_INFINITY, initialDelayMs: 250, maxDelayMs: 30_000 };
/** The backoff starts over only after this long without trouble, as a server may crash after every start. */
const STEADY_MS = 10_000;
/** Not every server announces changes, so an older listing is read again. */
const MAX_LISTING_AGE_MS = 60_000;

/** Keeps a connection to one server and a listing of its tools, through restarts and outages, until it is closed. */
export class Link {
  readonly #server: Server;
  readonly #send: Send;
  readonly #authorizer: Authorizer | undefined;
  /** The current connection, and earlier ones that are finishing their calls. */
  readonly #connections = new Set<Connection>();
  readonly #users: UserConnections;
  #current: Connection | undefined;
  #catalog: ToolListing = { tools: [], problems: [] };
  #listing = this.#catalog;
  #failure: { problem: string; hangs: boolean } | undefined;
  #triedAt: number | undefined;
  #refreshing: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #setbacks = 0;
  #closed = false;

  /** The listed tools call `send`, since they may outlive this link. */
  constructor(server: Server, send: Send, account?: Account) {
    const authorizer = authorizerFor(server.endpoint, account);
    this.#authorizer = authorizer;
    this.#server = { ...server, redact: (text) => server.redact(authorizer?.hide(text) ?? text) };
    this.#send = send;
    this.#users = new UserConnections(this.#server);
  }

  async list(): Promise<ToolListing> {
    if (this.#triedAt === undefined) await this.#refresh();
    else if (Date.now() - this.#triedAt > MAX_LISTING_AGE_MS) void this.#refresh();
    return this.#listing;
  }

  async call(call: Call, mayResend = true): Promise<unknown> {
    const connection = await this.#connected(call.signal);
    const { hasSession } = connection;
    return connection.call(call).then(
      (result) => unwrapResult(result, this.#server.redact),
      (error: unknown) => {
        if (mayResend && hasSession && refusesSession(error)) {
          connection.retire();
          return this.call(call, false);
        }
        // The server may be gone, or may no longer have this tool.
        this.#refreshSoon();
        throw callFailure(this.#server, error);
      },
    );
  }

  /** Calls on the user's own connection, whatever the state of the one that lists. */
  callAs(bearer: Bearer, call: Call): Promise<unknown> {
    return this.#users.call(call, bearer).catch((error: unknown) => {
      if (!(error instanceof CredentialRejected)) this.#refreshSoon();
      throw error;
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await Promise.all([this.#users, ...this.#connections].map((each) => each.close()));
  }

  async #connected(signal: AbortSignal): Promise<Connection> {
    // A server that refuses quickly is tried again now. One that hangs is retried only in the background.
    if (!this.#current?.usable && !this.#failure?.hangs) await abortable(this.#refresh(), signal).catch(() => {});
    if (this.#current?.usable) return this.#current;
    throw new TransportError(this.#failure?.problem ?? `${this.#server.label} is not connected`, { sent: false });
  }

  /** Never rejects. Callers share a refresh that is under way. */
  #refresh(): Promise<void> {
    this.#refreshing ??= this.#load().finally(() => {
      this.#refreshing = undefined;
    });
    return this.#refreshing;
  }

  #refreshSoon(): void {
    if (this.#timer || this.#closed) return;
    if (!this.#failure && Date.now() - (this.#triedAt ?? 0) > STEADY_MS) this.#setbacks = 0;
    this.#timer = setTimeout(
      () => {
        this.#timer = undefined;
        // A refresh that is under way may have read the list before it changed.
        if (this.#refreshing) this.#refreshSoon();
        else void this.#refresh();
      },
      backoffMs(REFRESH_BACKOFF, ++this.#setbacks),
    ).unref();
  }

  async #load(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      const catalog = catalogOf(this.#server, await this.#readList(), this.#send);
      if (fingerprint(catalog) !== fingerprint(this.#catalog)) this.#catalog = catalog;
      this.#failure = undefined;
    } catch (error) {
      this.#current?.retire();
      this.#failure = { problem: listingProblem(this.#server, error), hangs: isTimeout(error) };
    }
    this.#triedAt = Date.now();
    if (!this.#current?.usable) this.#refreshSoon();
    const { tools, problems } = this.#catalog;
    const listing = { tools, problems: this.#failure ? [this.#failure.problem, ...problems] : problems };
    if (fingerprint(listing) !== fingerprint(this.#listing)) this.#listing = listing;
  }

  /** A connection that cannot list is replaced, and only the new one's failure is a problem. */
  async #readList(): Promise<ServerList> {
    const kept = this.#current;
    const list = kept?.usable ? await kept.listTools().catch(() => undefined) : undefined;
    if (list && kept?.usable) return list;
    kept?.retire();
    if (this.#closed) throw new Error('its connection is closed');
    const connection = new Connection(this.#server, this.#authorizer, {
      onStale: () => this.#refreshSoon(),
      onClosed: () => this.#connections.delete(connection),
    });
    this.#connections.add(connection);
    this.#current = connection;
    return connection.open();
  }
}

function fingerprint({ tools, problems }: ToolListing): string {
  return JSON.stringify([tools.map(({ spec }) => spec), problems]);
}
