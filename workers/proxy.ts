// Sends this process's `fetch` and its connection to Temporal through the proxy that the environment names.
import type { ProxyConfig } from '@temporalio/worker';
import { BridleError } from '../values/errors.ts';

const VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'ALL_PROXY'].flatMap((name) => [name, name.toLowerCase()]);

/** Most processes have no proxy, and need not load its libraries. */
const loadRule = async () =>
  VARIABLES.some((name) => process.env[name]) ? (await import('../models/proxy.ts')).proxyFor : undefined;

/** `fetch` is global, so this covers everything that uses it, users' own tools included. */
export async function proxyFetch(): Promise<void> {
  const proxyFor = await loadRule();
  if (!proxyFor) return;
  const { Agent, Pool, ProxyAgent, setGlobalDispatcher } = await import('undici');
  const routing = new Agent({
    factory(origin, options) {
      const uri = proxyFor(new URL(origin));
      // Most proxies tunnel only to port 443, and want plain HTTP as it is.
      return uri ? new ProxyAgent({ uri, proxyTunnel: false }) : new Pool(origin, options);
    },
  });
  setGlobalDispatcher(routing);
}

/** As in gRPC's own clients, `HTTPS_PROXY` applies with or without TLS. */
export async function temporalProxy(address: string): Promise<ProxyConfig | undefined> {
  const target = `https://${address.replace(/^\w+:\/\//, '')}`;
  const found = URL.canParse(target) && (await loadRule())?.(new URL(target));
  if (!found) return undefined;
  const { protocol, hostname, port, username, password } = new URL(found);
  if (protocol !== 'http:') {
    throw new BridleError(
      'invalid_config',
      `Temporal needs an http:// proxy. Change HTTPS_PROXY, or add its host to NO_PROXY.`,
    );
  }
  return {
    type: 'http-connect',
    targetHost: `${hostname}:${port || 80}`,
    basicAuth: username
      ? { username: decodeURIComponent(username), password: decodeURIComponent(password) }
      : undefined,
  };
}
