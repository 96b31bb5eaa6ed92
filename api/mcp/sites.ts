import type { FastifyRequest } from 'fastify';
import { BridleError } from '../../values/errors.ts';

/** The hosts and origins that are allowed besides loopback. If `hosts` is null, any host is allowed. */
export interface Sites {
  hosts: string[] | null;
  origins: string[];
}

export const LOOPBACK: Sites = { hosts: [], origins: [] };

const isLoopback = (hostname = '') => ['localhost', '127.0.0.1', '[::1]'].includes(hostname);

/** Keeps out web pages, which can point a name of their own at this machine. */
export function requireKnownSite({ headers: { host, origin } }: FastifyRequest, { hosts, origins }: Sites): void {
  const hostname = URL.parse(`http://${host}`)?.hostname ?? '';
  if (hosts && !isLoopback(hostname) && !hosts.includes(hostname))
    throw new BridleError('forbidden', 'Host: this is neither loopback nor in mcp.hosts');
  if (origin !== undefined && !isLoopback(URL.parse(origin)?.hostname) && !origins.includes(origin))
    throw new BridleError('forbidden', 'Origin: pages of this origin may not use MCP here');
}
