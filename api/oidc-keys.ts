// An issuer's signing keys.
import { createRemoteJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { errorFields, type Logger } from '../core/logger.ts';
import { must } from '../core/session/state.ts';
import { BridleError } from '../values/errors.ts';
import { isSecureUrl } from '../values/secure-url.ts';

export const PROVIDER_TIMEOUT_MS = 5000;
export const DISCOVERY_CACHE_MS = 3_600_000;

/** Nothing is fetched until a token needs it. A failure to get the keys says nothing of the token, and is a 503. */
export function keysOfIssuer(
  name: string,
  issuer: string,
  jwksUrl: string | undefined,
  logger: Logger,
): JWTVerifyGetKey {
  const keySets = new LRUCache<string, JWTVerifyGetKey>({
    max: 1,
    ttl: DISCOVERY_CACHE_MS,
    fetchMethod: async () =>
      createRemoteJWKSet(new URL(jwksUrl ?? (await discover(issuer))), { timeoutDuration: PROVIDER_TIMEOUT_MS }),
  });
  return async (header, token) => {
    try {
      return await must(await keySets.fetch(issuer), 'key set')(header, token);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys) throw error;
      const cause = error instanceof BadDiscovery ? error.message : undefined;
      logger.warn({ oidc: name, cause, ...errorFields(error) }, "Cannot get an OIDC issuer's keys");
      throw new BridleError('unavailable', "The token's issuer does not answer, so the token cannot be checked");
    }
  };
}

/** An error whose message is safe to log. A library's message may quote a token, or a URL with credentials. */
class BadDiscovery extends Error {}

async function discover(issuer: string): Promise<string> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const response = await fetch(url, { redirect: 'error', signal: AbortSignal.timeout(PROVIDER_TIMEOUT_MS) });
  const document = z
    .object({ issuer: z.literal(issuer), jwks_uri: z.string().refine(isSecureUrl) })
    .safeParse(await response.json().catch(() => null));
  if (document.success) return document.data.jwks_uri;
  throw new BadDiscovery(
    `Its discovery URL answered ${response.status}, without this exact issuer and an https:// jwks_uri`,
  );
}
