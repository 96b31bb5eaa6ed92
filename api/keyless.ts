// Limits, by address, the requests that have no valid credential. Many callers may share an address, so a credential
// that has worked here is never refused for what the others do.
import { normalizeIP } from '@fastify/rate-limit';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { sha256 } from '../values/digest.ts';
import { BridleError } from '../values/errors.ts';

const WINDOW_SECONDS = 10;

/** A health probe must not fail because of other callers, and answering a preflight is as cheap as refusing it. */
const isExempt = ({ method, is404, routeOptions }: FastifyRequest) =>
  !is404 && (method === 'OPTIONS' || ['/healthz', '/readyz', '/metrics'].includes(routeOptions.url ?? ''));

function credentialOf({ headers }: FastifyRequest): string {
  const csrf = headers['bridle-csrf'];
  return sha256(`${headers.authorization} ${csrf && `${csrf} ${headers.cookie} ${headers['bridle-key-id']}`}`);
}

/** Wraps the hook that authenticates. `app` must have the rate-limit plugin. */
export function limitKeyless(
  app: Pick<FastifyInstance, 'createRateLimit'>,
  perSecond: number,
  authenticate: (request: FastifyRequest) => Promise<void>,
): (request: FastifyRequest, reply: FastifyReply) => Promise<void> {
  const proven = new LRUCache<string, true>({ max: 50_000 });

  function allowance(what: string) {
    const count = app.createRateLimit({
      max: perSecond * WINDOW_SECONDS,
      timeWindow: WINDOW_SECONDS * 1000,
      keyGenerator: ({ ip = '' }) => normalizeIP(ip),
    });
    return async (request: FastifyRequest, reply: FastifyReply, { increment }: { increment: boolean }) => {
      const used = await count(request, { increment });
      if (used.isAllowed || !used.isExceeded) return;
      reply.header('retry-after', used.ttlInSeconds);
      throw new BridleError('rate_limited', `Too many ${what} have come from this address`);
    };
  }
  const open = allowance('requests with no key');
  const failures = allowance('keys that are not valid');

  return async (request, reply) => {
    if (request.is404 || request.routeOptions.config.access === 'public')
      return isExempt(request) ? undefined : open(request, reply, { increment: true });

    const credential = credentialOf(request);
    if (!proven.get(credential)) await failures(request, reply, { increment: false });
    try {
      await authenticate(request);
      proven.set(credential, true);
    } catch (error) {
      if (error instanceof BridleError && error.code === 'unauthenticated') {
        proven.delete(credential);
        await failures(request, reply, { increment: true });
      }
      throw error;
    }
  };
}
