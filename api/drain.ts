import type { Socket } from 'node:net';
import type { App } from './context.ts';

const DRAIN_POLL_MS = 20;
const DRAIN_LIMIT_MS = 3000;

/** Closing a server ends only the connections that are idle at that instant. Keep-alive would hold the others open. */
export function drainOnClose(app: App): void {
  const { server } = app;
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));

  function closeIdle(): void {
    server.closeIdleConnections();
    // Node.js counts one that has never carried a request as busy. Browsers and `fetch` open those ahead of need.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }

  app.addHook('preClose', async () => {
    const poll = setInterval(closeIdle, DRAIN_POLL_MS).unref();
    const limit = setTimeout(() => server.closeAllConnections(), DRAIN_LIMIT_MS).unref();
    server.once('close', () => {
      clearInterval(poll);
      clearTimeout(limit);
    });
  });
}
