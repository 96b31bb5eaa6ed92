// Ports that stay open while the apps behind them are replaced, so that no connection is refused or cut.
import { once } from 'node:events';
import { type RequestListener, Server } from 'node:http';
import { type AddressInfo, createServer, type Server as Listener, type ListenOptions, type Socket } from 'node:net';
import type { FastifyServerFactory } from 'fastify';

interface Port {
  listener: Listener;
  address: AddressInfo;
  /** The server that takes requests. */
  current?: AppServer;
  /** The one that will, after the hand-over. */
  next?: AppServer;
}

/** By host and port, as asked for and as bound. */
type Ports = Map<string, Port>;

export interface SharedPorts {
  serverFactory: FastifyServerFactory;
  /** Gives each port to the server that has listened on it since the last hand-over, and closes any that has none. */
  handOver(): void;
}

export function createSharedPorts(): SharedPorts {
  const ports: Ports = new Map();
  return {
    serverFactory: (handler, { keepAliveTimeout, requestTimeout }) =>
      Object.assign(new AppServer(ports, handler), { keepAliveTimeout, requestTimeout }),
    handOver() {
      for (const port of new Set(ports.values())) {
        port.current = port.next;
        port.next = undefined;
        closeIfUnused(ports, port);
      }
    },
  };
}

async function claim(ports: Ports, { host, port: asked }: ListenOptions): Promise<Port> {
  const known = ports.get(`${host} ${asked}`);
  if (known && !known.next) return known;
  // With the socket options of an HTTP server.
  const listener = createServer({ allowHalfOpen: true, noDelay: true });
  await once(listener.listen({ host, port: asked }), 'listening');
  const port: Port = { listener, address: listener.address() as AddressInfo };
  listener.on('connection', (socket) => (port.current ? port.current.emit('connection', socket) : socket.destroy()));
  if (!known) ports.set(`${host} ${asked}`, port);
  ports.set(`${host} ${port.address.port}`, port);
  return port;
}

function closeIfUnused(ports: Ports, port: Port): void {
  if (port.current || port.next) return;
  port.listener.close();
  for (const [key, each] of ports) if (each === port) ports.delete(key);
}

/** One app's HTTP server, which gets its connections from a shared port. */
class AppServer extends Server {
  readonly #ports: Ports;
  readonly #handler: RequestListener;
  readonly #sockets = new Set<Socket>();
  #port: Port | undefined;

  constructor(ports: Ports, handler: RequestListener) {
    super();
    this.#ports = ports;
    this.#handler = handler;
    this.on('connection', (socket) => this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket))));
    this.on('request', (request, response) => {
      const current = this.#port?.current;
      if (!current) return void request.socket.destroy();
      // This connection was kept alive across a hand-over. The client's next one belongs to the current server.
      if (current !== this) response.shouldKeepAlive = false;
      current.#handler(request, response);
    });
  }

  override listen(options: unknown): this {
    claim(this.#ports, options as ListenOptions).then(
      (port) => {
        port.next = this;
        this.#port = port;
        this.emit('listening');
      },
      (error) => this.emit('error', error),
    );
    return this;
  }

  override address(): AddressInfo | null {
    return this.#port?.address ?? null;
  }

  /** Gives up the port, and waits for this server's own connections. */
  override close(done?: () => void): this {
    const port = this.#port;
    if (port?.current === this) port.current = undefined;
    if (port?.next === this) port.next = undefined;
    if (port) closeIfUnused(this.#ports, port);
    this.closeIdleConnections();
    const closed = [...this.#sockets].map((socket) => new Promise((resolve) => socket.once('close', resolve)));
    void Promise.all(closed).then(() => super.close(() => done?.()));
    return this;
  }
}
