// What `bridle mcp login` leaves in the vault, and how every process uses it.
import {
  type OAuthDiscoveryState,
  OAuthError,
  OAuthErrorCode,
  type OAuthTokens,
  refreshAuthorization,
  type StoredOAuthClientInformation,
} from '@modelcontextprotocol/client';
import type { Vault } from '../../core/types/tool.ts';
import { toJson } from '../../values/json.ts';
import { fetchInTime, type Grant, NoToken } from './grant.ts';
import type { AuthorizationCode } from './oauth-options.ts';

export interface Account {
  /** Its name in the vault. */
  key: string;
  name: string;
  url: URL;
  oauth: AuthorizationCode;
  vault(): Vault;
}

export interface StoredLogin {
  /** The discovery result from the login, kept so that the MCP server cannot send the refresh token elsewhere. */
  discovery: OAuthDiscoveryState;
  resource?: string;
  /** Set only if the login registered a client. A configured one is read from the config, as its secret may change. */
  client?: StoredOAuthClientInformation;
  tokens: OAuthTokens;
}

export function configuredClient({ clientId, clientSecret, issuer }: AuthorizationCode) {
  return clientId === undefined ? undefined : { client_id: clientId, client_secret: clientSecret, issuer };
}

export function slotOf({ key, vault }: Account) {
  return {
    read: async () => (await vault().read(key)) as StoredLogin | undefined,
    write: (login: StoredLogin) => vault().write(key, toJson(login)),
    remove: () => vault().remove(key),
    exclusively: (work: () => Promise<void>) => vault().exclusively(key, work),
  };
}

export function storedLoginGrant(account: Account): Grant {
  const slot = slotOf(account);
  const needsLogin = () => new NoToken(`needs a login: run \`bridle mcp login ${account.name}\``);

  async function refresh({ discovery, resource, client, tokens }: StoredLogin): Promise<OAuthTokens> {
    const clientInformation = configuredClient(account.oauth) ?? client;
    if (!tokens.refresh_token || !clientInformation) throw needsLogin();
    return refreshAuthorization(discovery.authorizationServerUrl, {
      metadata: discovery.authorizationServerMetadata,
      clientInformation,
      refreshToken: tokens.refresh_token,
      resource,
      fetchFn: fetchInTime,
    }).catch(async (error) => {
      if (!(error instanceof OAuthError && error.code === OAuthErrorCode.InvalidGrant)) throw error;
      await slot.remove();
      throw needsLogin();
    });
  }

  return {
    async token() {
      const login = await slot.read();
      if (!login) throw needsLogin();
      return login.tokens.access_token;
    },
    // Renewal is exclusive, because a refresh token may be single-use, and a second use may revoke the login.
    renew: (rejected) =>
      slot.exclusively(async () => {
        const login = await slot.read();
        if (!login) throw needsLogin();
        if (login.tokens.access_token === rejected) await slot.write({ ...login, tokens: await refresh(login) });
      }),
  };
}
