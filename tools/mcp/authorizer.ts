import {
  AuthorizationServerMismatchError,
  type AuthProvider,
  type FetchLike,
  OAuthClientFlowError,
  OAuthError,
} from '@modelcontextprotocol/client';
import { LRUCache } from 'lru-cache';
import { BridleError } from '../../values/errors.ts';
import { hider, type Redact } from '../secrets.ts';
import { clientCredentialsGrant } from './client-credentials.ts';
import { type Grant, NoToken } from './grant.ts';
import type { Endpoint } from './options.ts';
import { type Account, storedLoginGrant } from './stored-login.ts';

/** The error codes of RFC 6749 and RFC 8707 that a retry cannot fix. */
const REFUSALS =
  /^(invalid_(request|client|grant|scope|target)|unauthorized_client|unsupported_grant_type|access_denied)$/;

export interface Authorizer {
  provider: AuthProvider;
  /** The transport must send through this, as the SDK does not say which token a server has rejected. */
  watching(fetch: FetchLike): FetchLike;
  /** Takes the latest tokens out of a text. */
  hide: Redact;
}

export function authorizerFor(endpoint: Endpoint, account: Account | undefined): Authorizer | undefined {
  if (account) return authorizerOf(storedLoginGrant(account));
  if (!('url' in endpoint) || endpoint.oauth?.grant !== 'client_credentials') return undefined;
  return authorizerOf(clientCredentialsGrant(endpoint.url, endpoint.oauth));
}

/** Puts a grant behind the SDK's interface. Requests that are rejected together share one renewal. */
function authorizerOf(grant: Grant): Authorizer {
  const sentWith = new WeakMap<Response, string | undefined>();
  const latest = new LRUCache<string, true>({ max: 4 });
  const renewals = new Map<string | undefined, Promise<void>>();
  return {
    provider: {
      token: () => grant.token().catch(failed),
      onUnauthorized({ response }) {
        const rejected = sentWith.get(response);
        const renewal =
          renewals.get(rejected) ?? grant.renew(rejected, response).finally(() => renewals.delete(rejected));
        renewals.set(rejected, renewal);
        return renewal.catch(failed);
      },
    },
    watching: (fetch) => async (url, init) => {
      const token = new Headers(init?.headers).get('authorization')?.replace(/^Bearer /, '');
      if (token) latest.set(token, true);
      const response = await fetch(url, init);
      sentWith.set(response, token);
      return response;
    },
    hide: (text) => hider([...latest.keys()])(text),
  };
}

/** An authorization server's own words are left out, as they may quote what it was sent. */
function failed(error: unknown): never {
  if (error instanceof NoToken) throw error;
  if (error instanceof BridleError) throw new NoToken(`has a login that cannot be read. ${error.message}`);
  if (error instanceof AuthorizationServerMismatchError)
    throw new NoToken(
      `names ${JSON.stringify(error.currentIssuer)} as its authorization server, which is not oauth.issuer`,
    );
  if (error instanceof OAuthError && REFUSALS.test(error.code))
    throw new NoToken(`has no token: its authorization server answered ${error.code}`);
  if (error instanceof OAuthClientFlowError) throw new NoToken(`has no token: ${error.message}`);
  const kind = error instanceof OAuthError ? 'its authorization server failed' : 'none could be fetched';
  throw new NoToken(`has no token for now: ${kind}`, { passing: true });
}
