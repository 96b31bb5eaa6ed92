// A real OpenID provider. It is `localhost`, and so another site than Bridle's 127.0.0.1.
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { createClient } from '../../client/index.ts';

const CLIENT = { clientId: 'console', clientSecret: 'se-cr_et+/=' };
const LOGIN_PAGE = '<form method="post"><label>User <input name="user"></label><button>Continue</button></form>';

export async function startIdentityProvider() {
  /** Claims by `sub`. Deleting an entry removes the person. */
  const people = new Map<string, object>();
  const state = { isDown: false, givesRefreshTokens: true, refreshes: 0, revocations: 0 };
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuer = `http://localhost:${server.address().port}`;

  /** Registers the console under these origins, and starts to answer. */
  function serve(...origins: string[]): void {
    const provider = new Provider(issuer, {
      clients: [
        {
          client_id: CLIENT.clientId,
          client_secret: CLIENT.clientSecret,
          token_endpoint_auth_method: 'client_secret_post',
          id_token_signed_response_alg: 'ES256',
          grant_types: ['authorization_code', 'refresh_token'],
          redirect_uris: origins.map((origin) => `${origin}/console/sso/corp`),
          post_logout_redirect_uris: origins.map((origin) => `${origin}/console/`),
        },
      ],
      jwks: { keys: [generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' })] },
      cookies: { keys: ['test'] },
      pkce: { required: () => true },
      // The tenant is in the ID token, and the rest only at the UserInfo endpoint.
      claims: { openid: ['sub', 'org'], email: ['email', 'email_verified'], profile: ['groups', 'skills'] },
      findAccount: (_, sub) => people.has(sub) && { accountId: sub, claims: () => ({ sub, ...people.get(sub) }) },
      issueRefreshToken: () => state.givesRefreshTokens,
      rotateRefreshToken: true,
      ttl: { AccessToken: 3600, IdToken: 3600, RefreshToken: 86_400, Grant: 86_400, Session: 86_400, Interaction: 600 },
      // The library's own pages load a font from the internet.
      renderError: (context, { error }) => void Object.assign(context, { body: error }),
      features: {
        devInteractions: { enabled: false },
        revocation: { enabled: true },
        rpInitiatedLogout: {
          logoutSource(context, form) {
            context.body = `<!doctype html>${form}<button form="op.logoutForm" name="logout" value="yes">Leave Corp</button>`;
          },
        },
      },
    });
    provider.on('refresh_token.consumed', () => state.refreshes++);
    provider.on('grant.revoked', () => state.revocations++);
    const answer = provider.callback();

    server.on('request', async (request, response) => {
      if (state.isDown) return response.writeHead(502).end();
      if (!request.url.startsWith('/interaction/')) return answer(request, response);
      const { prompt, session } = await provider.interactionDetails(request, response);
      const finish = (result: object) => provider.interactionFinished(request, response, result);
      if (prompt.name === 'consent') {
        const grant = new provider.Grant({ accountId: session.accountId, clientId: CLIENT.clientId });
        grant.addOIDCScope('openid profile email');
        return finish({ consent: { grantId: await grant.save() } });
      }
      if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(LOGIN_PAGE);
      const accountId = new URLSearchParams(await text(request)).get('user');
      return finish(people.has(accountId) ? { login: { accountId } } : { error: 'access_denied' });
    });
  }

  /** Does a browser's part at the provider. Gives the query that it is sent back with. */
  async function logIn(url: string, user: string): Promise<string> {
    const jar = new Map<string, string>();
    let at = new URL(url);
    while (at.origin === issuer) {
      const form = at.pathname.startsWith('/interaction/') && { method: 'POST', body: new URLSearchParams({ user }) };
      const headers = { cookie: [...jar.values()].join('; ') };
      const response = await fetch(at, { redirect: 'manual', headers, ...form });
      for (const [pair] of response.headers.getSetCookie().map((each) => each.split(';')))
        jar.set(pair.split('=')[0], pair);
      if (!response.headers.has('location')) throw new Error(await response.text());
      at = new URL(response.headers.get('location'), at);
    }
    return at.search;
  }

  /** Begins at one API process and ends at another, if they differ, under the same origin. */
  async function signIn(user: string, origin: string, [first, second] = [origin, origin]) {
    const post = (url: string, body: object) =>
      fetch(url, {
        method: 'POST',
        headers: { origin, 'content-type': 'application/json' },
        body: JSON.stringify(body),
      });
    const { url, secret } = await (await post(`${first}/v1/sso/attempts`, { provider: 'corp' })).json();
    const response = await post(`${second}/v1/sso/sign-in`, {
      provider: 'corp',
      secret,
      query: await logIn(url, user),
    });
    const body = await response.json();
    if (!response.ok) throw new Error(body.detail);
    const cookie = response.headers.get('set-cookie').split(';')[0];
    const credentials = { csrfToken: body.csrfToken, keyId: body.actors[0].keyId };
    const at = (url: string) => createClient({ url, signIn: credentials, headers: () => ({ cookie }) });
    return { ...body, cookie, credentials, at, client: at(second) };
  }

  return {
    people,
    state,
    serve,
    logIn,
    signIn,
    close: () => void server.close().closeAllConnections(),
    /** The config's `oidc`. */
    config: (signIn: object = {}, more: object = {}) => ({
      corp: {
        issuer,
        claims: { tenant: 'org', role: 'groups', expertise: 'skills' },
        roles: { approvers: 'reviewer', support: 'operator', it: 'admin' },
        signIn: { ...CLIENT, label: 'Corp', ...signIn },
        ...more,
      },
    }),
  };
}
