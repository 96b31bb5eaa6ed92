// What the console asks of an identity provider: OpenID Connect's code flow with PKCE, refresh and sign-out.
import { createHmac } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import * as openid from 'openid-client';
import { errorFields, type Logger } from '../../core/logger.ts';
import { must } from '../../core/session/state.ts';
import { BridleError } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import { claimAt, type OidcIssuer, type SignInOptions } from '../oidc.ts';
import { DISCOVERY_CACHE_MS, PROVIDER_TIMEOUT_MS } from '../oidc-keys.ts';

export type SsoIssuer = OidcIssuer & { signIn: SignInOptions };

type Tokens = openid.TokenEndpointResponse & openid.TokenEndpointResponseHelpers;

/** Where the provider sends the browser back to, and the secret that only the tab which set out has. */
export interface Attempt {
  redirectUri: string;
  secret: string;
}

const discovered = new LRUCache<SsoIssuer, openid.Configuration>({
  max: 1000,
  ttl: DISCOVERY_CACHE_MS,
  fetchMethod: discover,
});

async function discover({ issuer, clockTolerance, signIn }: SsoIssuer): Promise<openid.Configuration> {
  const { clientId, clientSecret } = signIn;
  const authenticate: openid.ClientAuth = (server, ...request) => {
    if (clientSecret === undefined) return openid.None()(server, ...request);
    const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (takesPost ? openid.ClientSecretPost : openid.ClientSecretBasic)(clientSecret)(server, ...request);
  };
  const url = new URL(issuer);
  // The config allows http:// only on loopback.
  const execute = [
    openid.enableNonRepudiationChecks,
    ...(url.protocol === 'http:' ? [openid.allowInsecureRequests] : []),
  ];
  const client = { [openid.clockTolerance]: clockTolerance / 1000 };
  return openid.discovery(url, clientId, client, authenticate, { execute, timeout: PROVIDER_TIMEOUT_MS / 1000 });
}

/** These follow from the attempt, so any process can finish it, and beginning one stores nothing. */
function checksOf({ redirectUri, secret }: Attempt) {
  const derive = (use: string) => createHmac('sha256', secret).update(`${use} ${redirectUri}`).digest('base64url');
  return { expectedState: derive('state'), expectedNonce: derive('nonce'), pkceCodeVerifier: derive('verifier') };
}

const INVALID_ANSWERS = [
  'OAUTH_INVALID_RESPONSE',
  'OAUTH_JWT_CLAIM_COMPARISON_FAILED',
  'OAUTH_JWT_TIMESTAMP_CHECK_FAILED',
];
/** These say nothing of the person. */
const NOT_REFUSALS = ['invalid_client', 'temporarily_unavailable', 'server_error'];

/** Each method throws `unauthenticated` if the provider says no, and `unavailable` if it cannot be asked. */
export function providerOf(name: string, issuer: SsoIssuer, logger: Logger) {
  const { label = name, scopes, parameters } = issuer.signIn;

  function failureOf(error: unknown): BridleError {
    if (error instanceof BridleError) return error;
    const refused = (why: string) => new BridleError('unauthenticated', `${label} refused the sign-in: ${why}`);
    if (error instanceof openid.AuthorizationResponseError) return refused(error.error_description ?? error.error);
    const answered = error instanceof openid.ResponseBodyError ? error : undefined;
    if (answered && [400, 403].includes(answered.status) && !NOT_REFUSALS.includes(answered.error))
      return refused(answered.error);

    // The library's own messages are fixed texts. Any other may quote a token.
    const own = error instanceof openid.ClientError ? error : undefined;
    const isInvalid = INVALID_ANSWERS.includes(own?.code ?? '');
    const cause = answered?.error ?? (isInvalid && own?.cause instanceof Error ? own.cause : own)?.message;
    logger.warn({ oidc: name, cause, ...errorFields(error) }, 'A request to an identity provider failed');
    return isInvalid
      ? new BridleError('unauthenticated', `The answer from ${label} is not valid for this sign-in`)
      : new BridleError(
          'unavailable',
          `Bridle cannot check your sign-in with ${label}. The server's log has the cause`,
        );
  }

  async function ask<Answer>(question: (server: openid.Configuration) => Answer | Promise<Answer>): Promise<Answer> {
    try {
      return await question(must(await discovered.fetch(issuer), 'provider'));
    } catch (error) {
      throw failureOf(error);
    }
  }

  return {
    signInUrl: (attempt: Attempt, askAgain: boolean) =>
      ask(async (server) => {
        const { expectedState, expectedNonce, pkceCodeVerifier } = checksOf(attempt);
        return openid.buildAuthorizationUrl(server, {
          ...parameters,
          ...(askAgain && { prompt: 'login' }),
          redirect_uri: attempt.redirectUri,
          scope: [...new Set(['openid', ...scopes])].join(' '),
          state: expectedState,
          nonce: expectedNonce,
          code_challenge: await openid.calculatePKCECodeChallenge(pkceCodeVerifier),
          code_challenge_method: 'S256',
        }).href;
      }),

    /** `query` is what the browser came back with. */
    redeem: (attempt: Attempt, query: string) =>
      ask((server) => {
        const url = Object.assign(new URL(attempt.redirectUri), { search: query });
        return openid.authorizationCodeGrant(server, url, checksOf(attempt));
      }),

    refresh: (refreshToken: string) => ask((server) => openid.refreshTokenGrant(server, refreshToken)),

    /** Those of the ID token. Some providers give the rest only at their UserInfo endpoint. */
    claimsOf: (tokens: Tokens, sub: string) =>
      ask(async (server) => {
        const given = { sub, ...tokens.claims() } as JsonObject;
        if (given.sub !== sub) throw new BridleError('unauthenticated', `${label} now names another person`);
        const isWhole = Object.values(issuer.claims).every((path) => !path || claimAt(given, path) !== undefined);
        if (isWhole || !server.serverMetadata().userinfo_endpoint) return given;
        return { ...(await openid.fetchUserInfo(server, tokens.access_token, sub)), ...given } as JsonObject;
      }),

    revoke: (refreshToken: string) =>
      ask(async (server) => {
        if (!server.serverMetadata().revocation_endpoint) return;
        await openid.tokenRevocation(server, refreshToken, { token_type_hint: 'refresh_token' });
      }),

    signOutUrl: (idToken: string, returnTo: string) =>
      ask((server) => {
        if (!server.serverMetadata().end_session_endpoint) return undefined;
        return openid.buildEndSessionUrl(server, { id_token_hint: idToken, post_logout_redirect_uri: returnTo }).href;
      }),
  };
}
