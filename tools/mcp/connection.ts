import { createRequire } from 'node:module';
import {
  type CallToolResult,
  Client,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { JsonObject } from '../../values/json.ts';
import { abortable } from './abortable.ts';
import type { Authorizer } from './authorizer.ts';
import type { Server } from './options.ts';
import { readAllPages, type ServerList } from './pages.ts';
import { passToolsUnchecked, transportTo } from './transport.ts';

const { version } = createRequire(import.meta.url)('bridle-harness/package.json') as { version: string };

/** The SDK always sets a timer of its own. It runs this much longer than ours, so that ours decides. */
const SDK_TIMER_MARGIN_MS = 1000;
/** How long to wait for a step that the connection can do without. */
const OPTIONAL_STEP_MS = 2000;

const page = z.object({ entries: z.array(z.unknown()), nextCursor: z.string().nullish() });

export interface Call {
  /** The server's own name for the tool. */
  name: string;
  inputSchema: JsonObject;
  args: JsonObject;
  idempotencyKey: string;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface ConnectionEvents {
  /** The tools changed, or the means of hearing so was lost. */
  onStale(): void;
  onClosed(): void;
}

/** One client on one transport, in whichever protocol revision the server speaks. It never reconnects or resends. */
export class Connection {
  readonly #timeoutMs: number;
  readonly #events: ConnectionEvents;
  readonly #transport: Transport;
  readonly #client: Client;
  #state: 'opening' | 'open' | 'retired' = 'opening';
  #subscribed = false;
  #callsInFlight = 0;
  #connecting: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  constructor({ endpoint, connectTimeoutMs }: Server, authorizer: Authorizer | undefined, events: ConnectionEvents) {
    this.#timeoutMs = connectTimeoutMs;
    this.#events = events;
    this.#transport = transportTo(endpoint, authorizer);
    // Some stdio servers of 2025 ignore the probe for a newer revision, and need time left for their own handshake.
    const probe = 'command' in endpoint ? { timeoutMs: connectTimeoutMs / 2 } : {};
    this.#client = new Client(
      { name: 'bridle', version },
      // Fulfilling a request for input would send the call again.
      { versionNegotiation: { mode: 'auto', probe }, inputRequired: { autoFulfill: false }, logger: {} },
    );
    this.#client.setNotificationHandler('notifications/tools/list_changed', events.onStale);
    this.#client.onclose = () => {
      if (this.usable) events.onStale();
      this.retire();
    };
  }

  get usable(): boolean {
    return this.#state === 'open';
  }

  get hasSession(): boolean {
    return this.#transport.sessionId !== undefined;
  }

  /** Enough for calls, if the tools are known already. */
  async connect(deadline = AbortSignal.timeout(this.#timeoutMs)): Promise<void> {
    this.#connecting = this.#client.connect(this.#transport, { timeout: this.#timeoutMs + SDK_TIMER_MARGIN_MS });
    await abortable(this.#connecting, deadline);
  }

  /** Connects and lists the tools, within one deadline. */
  async open(): Promise<ServerList> {
    const deadline = AbortSignal.timeout(this.#timeoutMs);
    await this.connect(deadline);
    passToolsUnchecked(this.#transport);
    const list = await this.listTools(deadline);
    if (this.#state === 'opening') this.#state = 'open';
    return list;
  }

  /** Always asks the server: the SDK's own listing is cached, and loses every page if the cursors loop. */
  async listTools(signal = AbortSignal.timeout(this.#timeoutMs)): Promise<ServerList> {
    if (!this.#client.getServerCapabilities()?.tools) return { entries: [] };
    await optional(this.#subscribe(), Math.min(OPTIONAL_STEP_MS, this.#timeoutMs / 4));
    const options = { signal, timeout: this.#timeoutMs + SDK_TIMER_MARGIN_MS };
    return readAllPages((cursor) => this.#client.request({ method: 'tools/list', params: { cursor } }, page, options));
  }

  call({ name, inputSchema, args, idempotencyKey, timeoutMs, signal }: Call): Promise<CallToolResult> {
    return this.keepingOpen(() =>
      this.#client.callTool(
        { name, arguments: args, _meta: { 'bridle/idempotencyKey': idempotencyKey } },
        {
          signal,
          timeout: timeoutMs + SDK_TIMER_MARGIN_MS,
          // Given a definition, the SDK does not resend after a header mismatch. The output schema is left out, as
          // failing it would report a call that took effect as one that did not.
          toolDefinition: { name, inputSchema: { ...inputSchema, type: 'object' } },
        },
      ),
    );
  }

  /** Counts `work` as a call in flight, which `retire` waits for. */
  async keepingOpen<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#callsInFlight++;
    try {
      return await work();
    } finally {
      this.#callsInFlight--;
      if (this.#state === 'retired') this.retire();
    }
  }

  /** Takes no more calls, and closes once those in flight have ended. */
  retire(): void {
    this.#state = 'retired';
    if (this.#callsInFlight === 0) void this.close();
  }

  close(): Promise<void> {
    this.#state = 'retired';
    // Deferred, because closing the transport calls back into this method.
    this.#closing ??= Promise.resolve().then(() => this.#release());
    return this.#closing;
  }

  async #release(): Promise<void> {
    if (this.#transport instanceof StreamableHTTPClientTransport) await optional(this.#transport.terminateSession());
    await this.#transport.close();
    // An unfinished handshake still has to end the process that it started for its probe.
    if (this.#connecting) await optional(this.#connecting);
    this.#events.onClosed();
  }

  /** Since 2026-07-28 a server announces changes only on a stream that the client asks for. */
  async #subscribe(): Promise<void> {
    const offered =
      this.#client.getProtocolEra() === 'modern' && this.#client.getServerCapabilities()?.tools?.listChanged;
    if (!offered || this.#subscribed) return;
    const { closed } = await this.#client.listen({ toolsListChanged: true }, { timeout: this.#timeoutMs });
    this.#subscribed = true;
    void closed.then(() => {
      this.#subscribed = false;
      if (this.#state !== 'retired') this.#events.onStale();
    });
  }
}

function optional(step: Promise<void>, ms = OPTIONAL_STEP_MS): Promise<void> {
  return abortable(step, AbortSignal.timeout(Math.ceil(ms))).catch(() => {});
}
