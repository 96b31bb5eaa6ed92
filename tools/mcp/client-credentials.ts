import {
  auth,
  ClientCredentialsProvider,
  extractWWWAuthenticateParams,
  PrivateKeyJwtProvider,
} from '@modelcontextprotocol/client';
import { fetchInTime, type Grant } from './grant.ts';
import type { ClientCredentials } from './oauth-options.ts';

/** Each process gets a token of its own, and keeps it in memory. */
export function clientCredentialsGrant(serverUrl: URL, settings: ClientCredentials): Grant {
  const { issuer: expectedIssuer, clientId, clientSecret = '', privateKey, algorithm } = settings;
  const client = { clientId, expectedIssuer, logger: {} };
  const provider = privateKey
    ? new PrivateKeyJwtProvider({ ...client, privateKey, algorithm })
    : new ClientCredentialsProvider({ ...client, clientSecret });
  return {
    token: async () => provider.tokens()?.access_token,
    async renew(rejected, challenge) {
      if (provider.tokens()?.access_token !== rejected) return;
      const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(challenge);
      await auth(provider, { serverUrl, resourceMetadataUrl, scope: settings.scope ?? scope, fetchFn: fetchInTime });
    },
  };
}
