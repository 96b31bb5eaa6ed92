// The authorization code flow, with a person at a browser.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server as HttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { must } from '../../core/session/state.ts';
import type { LoginOptions } from '../../core/types/tool.ts';
import { BridleError } from '../../values/errors.ts';
import { isSecureUrl } from '../../values/secure-url.ts';
import { messageOf } from '../../values/text.ts';
import { abortable } from './abortable.ts';
import { fetchInTime } from './grant.ts';
import type { Server } from './options.ts';
import { type Account, configuredClient, type StoredLogin, slotOf } from './stored-login.ts';

const HOST = '127.0.0.1';

export async function logIn(server: Server, account: Account, options: LoginOptions): Promise<{ renews: boolean }> {
  const listener = createServer();
  try {
    await once(listener.listen(options.port, HOST), 'listening');
    const login = await authorize(server, account, listener, options);
    const slot = slotOf(account);
    await slot.exclusively(() => slot.write(login));
    return { renews: login.tokens.refresh_token !== undefined };
  } catch (error) {
    const cause = options.signal.aborted ? 'nobody finished it in time' : server.redact(messageOf(error));
    throw new BridleError('setup_failed', `The login to ${server.label} failed: ${cause}`);
  } finally {
    listener.close();
    listener.closeAllConnections();
  }
}

export async function logOut(account: Account): Promise<void> {
  const slot = slotOf(account);
  await slot.exclusively(slot.remove);
}

async function authorize(server: Server, { url, oauth }: Account, listener: HttpServer, options: LoginOptions) {
  const redirectUrl = `http://${HOST}:${(listener.address() as AddressInfo).port}/callback`;
  const state = randomUUID();
  const answer = answerTo(state, listener);
  const configured = configuredClient(oauth);
  const made: Partial<StoredLogin> = {};
  let verifier = '';
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadataUrl: oauth.clientMetadataUrl,
    clientMetadata: {
      client_name: 'Bridle',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    sdkLogger: {},
    state: () => state,
    clientInformation: () => configured ?? made.client,
    // With this left undefined, the SDK refuses any issuer but the configured one, and registers no client.
    saveClientInformation: configured ? undefined : (client) => void Object.assign(made, { client }),
    tokens: () => undefined,
    saveTokens: (tokens) => void Object.assign(made, { tokens }),
    discoveryState: () => made.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(made, { discovery }),
    saveResourceUrl: (resource) => void Object.assign(made, { resource }),
    codeVerifier: () => verifier,
    saveCodeVerifier(given) {
      verifier = given;
    },
    redirectToAuthorization({ href }) {
      if (!isSecureUrl(href)) throw new Error('its authorization server has no https:// address');
      options.onUrl(href);
    },
  };
  const { resourceMetadataUrl, scope } = await challengeOf(server, url);
  await auth(provider, { serverUrl: url, resourceMetadataUrl, scope: oauth.scope ?? scope, fetchFn: fetchInTime });
  const transport = new StreamableHTTPClientTransport(url, { authProvider: provider, fetch: fetchInTime });
  await transport.finishAuth(await abortable(answer, options.signal));
  return { ...made, discovery: must(made.discovery, 'discovery'), tokens: must(made.tokens, 'tokens') };
}

/** A server that refuses a request may say where its metadata is, and which scopes it wants. */
async function challengeOf({ endpoint }: Server, url: URL) {
  const own = 'headers' in endpoint ? endpoint.headers : {};
  const response = await fetchInTime(url, {
    method: 'POST',
    redirect: 'manual',
    headers: { ...own, 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' }),
  });
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

/** The query of the first request that carries `state`. Any page in the browser can send others. */
function answerTo(state: string, listener: HttpServer): Promise<URLSearchParams> {
  return new Promise((resolve) => {
    listener.on('request', (request, response) => {
      const query = URL.parse(request.url ?? '', `http://${HOST}`)?.searchParams;
      response.setHeader('content-type', 'text/plain');
      if (query?.get('state') === state) response.end('Go back to the terminal.', () => resolve(query));
      else response.writeHead(400).end('This is not the login that Bridle waits for.');
    });
  });
}
