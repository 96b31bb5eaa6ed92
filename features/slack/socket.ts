// One Socket Mode connection, kept open.
import { setTimeout as sleep } from 'node:timers/promises';
import { SocketModeClient } from '@slack/socket-mode';
import { ProxyAgent } from 'undici';
import type { Logger } from '../../core/logger.ts';
import { backoffMs } from '../../core/types/retry.ts';
import { proxyFor } from '../../models/proxy.ts';
import type { Workspace } from './options.ts';
import { clientOptionsOf, failureFields, UNLOGGED } from './sdk.ts';

const RETRY = { attempts: Number.POSITIVE_INFINITY, initialDelayMs: 1000, maxDelayMs: 60_000 };
/** Slack ends a sound connection after some hours, and one too many at once. */
const SOUND_AFTER_MS = 60_000;

/**
 * Acknowledges each interaction at once, as Slack waits only three seconds, and then hands it to `handle`. Gives the
 * function that disconnects, and waits for the interactions under way.
 */
export function listen(workspace: Workspace, logger: Logger, handle: (payload: unknown) => Promise<void>) {
  const stopping = new AbortController();
  const underWay = new Set<Promise<unknown>>();
  const proxy = proxyFor(new URL(workspace.apiUrl));
  const dispatcher = proxy ? new ProxyAgent(proxy) : undefined;
  let client: SocketModeClient | undefined;

  function receive({ ack, body }: { ack(): Promise<void>; body: unknown }): void {
    const handled = Promise.all([ack().catch(() => {}), handle(body)])
      .catch((error) => logger.warn(failureFields(error), 'Could not answer an interaction from Slack'))
      .finally(() => underWay.delete(handled));
    underWay.add(handled);
  }

  async function connectUntilClosed(): Promise<void> {
    // The SDK's own reconnection gives up on a network error, with a rejection that nobody can handle.
    const own = { autoReconnectEnabled: false, logger: UNLOGGED, clientOptions: clientOptionsOf(workspace) };
    client = new SocketModeClient({ ...own, appToken: workspace.appToken, dispatcher }).on('interactive', receive);
    const closed = new Promise((resolve) => client?.once('disconnected', resolve));
    await client.start();
    await closed;
  }

  async function stayConnected(): Promise<void> {
    for (let failures = 0; !stopping.signal.aborted; ) {
      const startedAt = Date.now();
      const failure = await connectUntilClosed().then(() => ({}), failureFields);
      failures = Date.now() - startedAt < SOUND_AFTER_MS ? failures + 1 : 0;
      if (failures === 0 || stopping.signal.aborted) continue;
      logger.warn(failure, 'Not connected to Slack, so this process takes no decisions from it');
      await sleep(backoffMs(RETRY, failures), undefined, { signal: stopping.signal }).catch(() => {});
    }
  }

  void stayConnected();
  return async () => {
    stopping.abort();
    await client?.disconnect();
    await Promise.all([...underWay, dispatcher?.destroy()]);
  };
}
