// Which outgoing connections go through the proxy that the environment names.
import type { Agent } from 'node:http';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';

/** To a proxy, these would mean its own machine. */
const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** By `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. Undefined for a direct connection. */
export function proxyFor(url: URL): string | undefined {
  if (LOOPBACK.test(url.hostname)) return undefined;
  const proxy = getProxyForUrl(url.href.replace(/^ws/, 'http'));
  // `ALL_PROXY` often names a SOCKS proxy meant for some other program, which is ignored.
  return proxy.startsWith('http') ? proxy : undefined;
}

const agents = new Map<string, Agent>();

/** For `node:http` and `ws`. Undefined for a direct connection. */
export function agentFor(url: URL): Agent | undefined {
  const proxy = proxyFor(url);
  if (!proxy) return undefined;
  const key = `${url.protocol} ${proxy}`;
  const Proxied = url.protocol === 'http:' ? HttpProxyAgent : HttpsProxyAgent;
  const agent = agents.get(key) ?? new Proxied(proxy, { keepAlive: true });
  agents.set(key, agent);
  return agent;
}
