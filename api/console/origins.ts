import type { FastifyRequest } from 'fastify';
import { BridleError } from '../../values/errors.ts';

const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

/**
 * Refuses a request for the console under another name than its own, which is how a rebound DNS name arrives, or from
 * a page of another origin. Gives the origin that the browser knows it by.
 */
export function ownOrigin(listed: string[], { headers: { host = '', origin } }: FastifyRequest): string {
  const addressed = LOOPBACK.test(host) ? `http://${host}` : listed.find((each) => new URL(each).host === host);
  if (!addressed)
    throw new BridleError('forbidden', 'Host: to serve the console under this name, add it to console.origins');
  if (origin === undefined || origin === addressed || listed.includes(origin)) return origin ?? addressed;
  throw new BridleError('forbidden', 'Origin: this page is not the console, and is not in console.origins');
}
